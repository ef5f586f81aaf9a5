AC_PREREQ([2.69])
AC_INIT([papitrace], [0.1.0])
AC_CONFIG_SRCDIR([include/papitrace.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AS_CASE([$srcdir$PWD$prefix$exec_prefix$libdir], [*" "*],
    [AC_MSG_ERROR([libtool cannot build or install under a path with a space. Use another folder or prefix, or a symbolic link to it])])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability tar-ustar])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_FC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AR_FLAGS=cr
LT_INIT([pic-only])
PKG_PROG_PKG_CONFIG

AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([dlmopen], [dl], [],
    [AC_MSG_ERROR([dlmopen is missing: papitrace needs Linux with the GNU C library])])
AC_CHECK_FUNCS([strerrordesc_np])

PAPITRACE_WARNINGS
PAPITRACE_JUMP_PADDING
PAPITRACE_CHECK_FORTRAN
PAPITRACE_FIND_PAPI
PAPITRACE_FIND_OTF2
PAPITRACE_FIND_LIBDW
PAPITRACE_FIND_MICROHTTPD
PAPITRACE_FIND_MPI
PAPITRACE_LIBRARY_KINDS
PAPITRACE_FIND_PYTHON
PAPITRACE_FIND_PYTHON_PACKAGE
PAPITRACE_FIND_TEST_TOOLS

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile tests/build.json])
AC_OUTPUT

AS_ECHO(["
papitrace $PACKAGE_VERSION is ready to build:
  Prefix          $prefix
  Compiler        $CC $CFLAGS
  Libraries       $kinds_summary
  PAPI            $papi_library
  libpfm4         $pfm_library
  OTF2            $otf2_summary
  libdw           $libdw_summary
  libmicrohttpd   $microhttpd_summary
  MPI             $mpi_summary
  Fortran module  $fortran_summary
  Python package  $python_summary
  Unit tests      $check_summary
  Scenario tests  $scenario_summary
Next: make && make install"])
