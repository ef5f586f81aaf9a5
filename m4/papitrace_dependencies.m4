dnl PAPI and libpfm4 are loaded at run time (lib/counters/libraries.h says why), so this finds
dnl their headers and where their shared libraries are.
AC_DEFUN([PAPITRACE_FIND_PAPI], [
AC_ARG_WITH([papi], [AS_HELP_STRING([--with-papi=PREFIX], [where PAPI is installed])])
papi_search=
AS_CASE([$with_papi],
    [no], [AC_MSG_ERROR([PAPI is required. PAPITRACE_EVENTS=none runs without counters])],
    [yes|""], [
        PAPI_CPPFLAGS=`$PKG_CONFIG --cflags-only-I papi 2>/dev/null | sed 's/-I/-isystem /g'`
        papi_search=`$PKG_CONFIG --libs-only-L papi 2>/dev/null`],
    [/usr|/usr/], [],
    [
        AS_IF([test ! -f "$with_papi/include/papi.h"],
            [AC_MSG_ERROR([$with_papi/include/papi.h does not exist. Give --with-papi the prefix of a PAPI installation, or leave it out and install libpapi-dev])])
        with_papi=`cd "$with_papi" && pwd`
        PAPI_CPPFLAGS="-isystem $with_papi/include"
        papi_search="-L$with_papi/lib -L$with_papi/lib64"])
AC_SUBST([PAPI_CPPFLAGS])

AC_MSG_CHECKING([for PAPI])
PAPITRACE_LOCATE_LIBRARY([papi], [$papi_search], [papi_library])
PAPITRACE_TRY_LINK([$PAPI_CPPFLAGS], [], [#include <papi.h>], [return PAPI_OK;], [], [papi_library=])
AC_MSG_RESULT([${papi_library:-no}])
AS_IF([test -z "$papi_library"],
    [AC_MSG_ERROR([PAPI's header or shared library is missing. Install libpapi-dev (Debian) or papi-devel (Fedora), or use --with-papi=PREFIX])])
PAPITRACE_TRY_LINK([$PAPI_CPPFLAGS], [], [#include <papi.h>
    #if PAPI_VERSION < PAPI_VERSION_NUMBER(5, 7, 0, 0)
    #error too old
    #endif], [], [],
    [AC_MSG_ERROR([this PAPI is older than 5.7. Install a newer one, and name it with --with-papi=PREFIX])])

AC_MSG_CHECKING([for libpfm4])
PAPITRACE_LOCATE_LIBRARY([pfm], [$papi_search], [pfm_library])
PAPITRACE_TRY_LINK([$PAPI_CPPFLAGS], [], [#include <perfmon/pfmlib_perf_event.h>],
    [return PFM_SUCCESS;], [], [pfm_library=])
AC_MSG_RESULT([${pfm_library:-no}])
AS_IF([test -z "$pfm_library"],
    [AC_MSG_ERROR([libpfm4's header or shared library is missing. Install libpfm4-dev (Debian) or libpfm-devel (Fedora)])])

AC_SUBST([PAPI_LIBDIR], [${papi_library%/*}])
AC_DEFINE_UNQUOTED([PAPI_DIRECTORY], ["$PAPI_LIBDIR"], [Where PAPI's library is.])
AC_DEFINE_UNQUOTED([PAPI_SONAME], ["${papi_library@%:@@%:@*/}"], [The name of PAPI's library.])
AC_DEFINE_UNQUOTED([PFM_DIRECTORY], ["${pfm_library%/*}"], [Where libpfm4 is.])
AC_DEFINE_UNQUOTED([PFM_SONAME], ["${pfm_library@%:@@%:@*/}"], [The name of libpfm4's library.])
])

AC_DEFUN([PAPITRACE_FIND_OTF2], [
AC_ARG_WITH([otf2], [AS_HELP_STRING([--with-otf2=PREFIX], [where OTF2 3 is installed])])
otf2_pkg_config=${PKG_CONFIG:-false}
otf2_config=otf2-config
otf2_cppflags= otf2_search=
AS_CASE([$with_otf2],
    [no], [AC_MSG_ERROR([OTF2 is required, since it writes the trace])],
    [yes|""], [],
    [
        with_otf2=${with_otf2%/}
        otf2_folders=`AS_ECHO([$with_otf2/lib/pkgconfig $with_otf2/lib64/pkgconfig $with_otf2/lib/$host_cpu-*/pkgconfig]) | tr ' ' :`
        otf2_pkg_config="env PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR=$otf2_folders $otf2_pkg_config"
        otf2_config=$with_otf2/bin/otf2-config
        AS_IF([test "$with_otf2" != /usr],
            [otf2_cppflags=-I$with_otf2/include otf2_search="-L$with_otf2/lib -L$with_otf2/lib64"])])

dnl Each way is tried in turn, as the pkg-config that is first on PATH may belong to another prefix.
AC_MSG_CHECKING([for OTF2 3])
otf2_summary=
for otf2_way in pkg-config otf2-config -lotf2 -lopen-trace-format2; do
    AS_CASE([$otf2_way],
        [pkg-config], [
            OTF2_CPPFLAGS=`$otf2_pkg_config --cflags otf2 2>/dev/null` &&
                OTF2_LIBS=`$otf2_pkg_config --libs otf2` || continue],
        [otf2-config], [
            OTF2_CPPFLAGS=`$otf2_config --cflags 2>/dev/null` || continue
            OTF2_LIBS="`$otf2_config --ldflags` `$otf2_config --libs`"],
        [
            AS_CASE([$with_otf2], [yes|""], [], [test -f "$with_otf2/include/otf2/otf2.h" || continue])
            OTF2_CPPFLAGS=$otf2_cppflags OTF2_LIBS="$otf2_search $otf2_way -lm"])
    PAPITRACE_ADD_RUN_PATHS([OTF2_LIBS])
    PAPITRACE_TRY_LINK([$OTF2_CPPFLAGS], [$OTF2_LIBS], [#include <otf2/otf2.h>],
        [return OTF2_EvtWriter_NonBlockingCollectiveRequest(0, 0, 0, 0);],
        [otf2_summary="through $otf2_way"; break], [])
done
AC_MSG_RESULT([${otf2_summary:-no}])
AS_IF([test -z "$otf2_summary"],
    [AC_MSG_ERROR([OTF2 3.0 or newer is missing${with_otf2:+ from $with_otf2}, or $CC cannot link it (see config.log). Install libopen-trace-format2-dev (Debian) or otf2-devel (Fedora), or use --with-otf2=PREFIX])])
AC_SUBST([OTF2_CPPFLAGS])
AC_SUBST([OTF2_LIBS])
])

dnl libdw is loaded at run time too, and only by a program that has functions or constructs to name.
AC_DEFUN([PAPITRACE_FIND_LIBDW], [
AC_ARG_WITH([libdw], [AS_HELP_STRING([--without-libdw], [name functions without files and lines])])
libdw_summary="no (--without-libdw)"
AS_IF([test "x$with_libdw" != xno], [
    AC_MSG_CHECKING([for libdw])
    PAPITRACE_LOCATE_LIBRARY([dw], [], [dw_library])
    PAPITRACE_TRY_LINK([], [-ldw], [#include <dwarf.h>
        #include <elfutils/libdw.h>], [return dwarf_get_units(0, 0, 0, 0, 0, 0, 0);], [], [dw_library=])
    AC_MSG_RESULT([${dw_library:-no}])
    libdw_remedy="install libdw-dev (Debian) or elfutils-devel (Fedora)"
    libdw_summary=${dw_library:-"no, so functions will have no files and lines: $libdw_remedy"}
    AS_IF([test -n "$dw_library"], [
        AC_DEFINE_UNQUOTED([LIBDW_DIRECTORY], ["${dw_library%/*}"], [Where libdw is.])
        AC_DEFINE_UNQUOTED([LIBDW_SONAME], ["${dw_library@%:@@%:@*/}"], [The name of libdw's library.])
    ], [test "x$with_libdw" = xyes], [AC_MSG_ERROR([libdw is missing: $libdw_remedy])])
])
AC_SUBST([LIBDW], [$dw_library])
])

dnl The command loads it only for view --serve.
AC_DEFUN([PAPITRACE_FIND_MICROHTTPD], [
AC_ARG_WITH([microhttpd], [AS_HELP_STRING([--without-microhttpd], [leave out view --serve])])
microhttpd_summary="no (--without-microhttpd)"
AS_IF([test "x$with_microhttpd" != xno], [
    AC_MSG_CHECKING([for libmicrohttpd])
    PAPITRACE_LOCATE_LIBRARY([microhttpd], [], [http_library])
    PAPITRACE_TRY_LINK([], [-lmicrohttpd], [#include <microhttpd.h>],
        [enum MHD_Result result = MHD_queue_response(0, 0, 0); return result;], [], [http_library=])
    AC_MSG_RESULT([${http_library:-no}])
    http_remedy="install libmicrohttpd-dev (Debian) or libmicrohttpd-devel (Fedora), 0.9.71 or newer"
    microhttpd_summary=${http_library:-"no, so view has no --serve: $http_remedy"}
    AS_IF([test -n "$http_library"], [
        AC_DEFINE_UNQUOTED([MICROHTTPD_DIRECTORY], ["${http_library%/*}"], [Where libmicrohttpd is.])
        AC_DEFINE_UNQUOTED([MICROHTTPD_SONAME], ["${http_library@%:@@%:@*/}"], [Its library's name.])
    ], [test "x$with_microhttpd" = xyes], [AC_MSG_ERROR([libmicrohttpd is missing: $http_remedy])])
])
AC_SUBST([MICROHTTPD], [$http_library])
])

dnl A release tarball has the generated MPI wrappers; only a git checkout needs Python for them.
AC_DEFUN([PAPITRACE_FIND_PYTHON], [
AC_ARG_VAR([PYTHON], [Python 3.8 or newer])
AC_PATH_PROGS([PYTHON], [python3 python], [false])
AS_IF([test $have_mpi = yes && test "$PYTHON" = false && test ! -f "$srcdir/lib/adapters/mpi/call_list.h"],
    [AC_MSG_ERROR([Python generates the MPI wrappers. Install python3, or build from a release tarball])])
])

AC_DEFUN([PAPITRACE_FIND_PYTHON_PACKAGE], [
AC_ARG_WITH([python], [AS_HELP_STRING([--without-python], [leave out the Python package])])
python_summary="no (--without-python)"
AS_IF([test "x$with_python" != xno && test "x$enable_shared" != xyes], [
    python_summary="no (it needs the shared library)"
    AS_IF([test "x$with_python" = xyes], [AC_MSG_ERROR([the Python package needs --enable-shared])])
], [test "x$with_python" != xno], [
    ask_python() { "$PYTHON" -c "import sys, sysconfig; assert sys.version_info >= (3, 9); print($[]1)" 2>/dev/null; }
    PYTHON_INCLUDE=`ask_python 'sysconfig.get_path("include")'`
    PYTHON_SUFFIX=`ask_python 'sysconfig.get_config_var("EXT_SUFFIX")'`
    python_version=`ask_python 'sysconfig.get_python_version()'`
    python_summary="no (install python3-dev, or set PYTHON to version 3.9 or newer)"
    AS_IF([test -f "$PYTHON_INCLUDE/Python.h"], [PACKAGE_PYTHON=$PYTHON python_summary=$PYTHON],
        [test "x$with_python" = xyes], [AC_MSG_ERROR([the Python package cannot be built: $python_summary])])
])
AC_SUBST([packagedir], ['${prefix}'/lib/python$python_version/site-packages/papitrace])
AC_SUBST([PACKAGE_PYTHON])
AC_SUBST([PYTHON_INCLUDE])
AC_SUBST([PYTHON_SUFFIX])
AM_CONDITIONAL([HAVE_PYTHON], [test -n "$PACKAGE_PYTHON"])
])

AC_DEFUN([PAPITRACE_FIND_TEST_TOOLS], [
PKG_CHECK_MODULES([CHECK], [check], [check_summary=yes], [check_summary="no (install check)"])
AM_CONDITIONAL([HAVE_CHECK], [test "$check_summary" = yes])

AC_ARG_VAR([EMULATOR], [a command that runs cross-compiled programs, for the tests])

dnl A distribution's Python modules belong to its own interpreter, which may not be first on PATH.
AC_ARG_VAR([TEST_PYTHON], [a Python that has pytest and otf2, for the scenario tests])
AC_MSG_CHECKING([for a Python with pytest and otf2])
for candidate in "$TEST_PYTHON" "$PYTHON" /usr/bin/python3 ""; do
    AS_IF([test -n "$candidate" && "$candidate" -c 'import otf2, pytest' 2>/dev/null], [break])
done
TEST_PYTHON=$candidate
scenario_summary=${TEST_PYTHON:-"no (install python3-otf2 and python3-pytest)"}
AC_MSG_RESULT([$scenario_summary])
])
