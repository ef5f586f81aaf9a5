dnl Sets WARNING_CFLAGS.
AC_DEFUN([PAPITRACE_WARNINGS], [
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wformat=2 -Wvla"
AS_IF([test "x$GCC" != xyes], [WARNING_CFLAGS=])
AS_IF([test "x$enable_werror" = xyes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])
])

dnl PAPITRACE_TRY_LINK(CPPFLAGS, LIBS, PROLOGUE, BODY, IF-LINKED, IF-NOT)
AC_DEFUN([PAPITRACE_TRY_LINK], [
papitrace_saved_cppflags=$CPPFLAGS
papitrace_saved_libs=$LIBS
CPPFLAGS="$1 $CPPFLAGS"
LIBS="$2 $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[$3]], [[$4]])], [papitrace_linked=yes], [papitrace_linked=no])
CPPFLAGS=$papitrace_saved_cppflags
LIBS=$papitrace_saved_libs
AS_IF([test $papitrace_linked = yes], [$5], [$6])
])

dnl Sets JUMP_PADDING_CFLAGS. From Skylake to Cascade Lake, a jump that touches a 32-byte boundary is
dnl decoded anew each time, and the hot path is dense with jumps. Clang and GCC spell the flag apart.
AC_DEFUN([PAPITRACE_JUMP_PADDING], [
AC_MSG_CHECKING([for a flag that keeps jumps off 32-byte boundaries])
JUMP_PADDING_CFLAGS=
for flag in -mbranches-within-32B-boundaries -Wa,-mbranches-within-32B-boundaries; do
    PAPITRACE_TRY_LINK([-Werror $flag], [], [], [], [JUMP_PADDING_CFLAGS=$flag; break], [])
done
AC_MSG_RESULT([${JUMP_PADDING_CFLAGS:-none}])
AC_SUBST([JUMP_PADDING_CFLAGS])
])

dnl PAPITRACE_ADD_RUN_PATHS(VARIABLE): makes each -L in it a run path too, so that a dependency in
dnl a prefix of its own is found without LD_LIBRARY_PATH.
AC_DEFUN([PAPITRACE_ADD_RUN_PATHS], [
for flag in $$1; do
    AS_CASE([$flag],
        [-L/usr/lib|-L/usr/lib64|-L/usr/lib/*-linux-gnu|-L/usr/lib/*-linux-gnu/*], [],
        [-L/*], [$1="$$1 -Wl,-rpath,${flag@%:@-L}"])
done
])

dnl PAPITRACE_LOCATE_LIBRARY(NAME, FLAGS, VARIABLE): the path, by its soname, of the shared library
dnl that -lNAME would pick; empty if there is none.
AC_DEFUN([PAPITRACE_LOCATE_LIBRARY], [
$3=
echo 'int main(void) { return 0; }' > conftest.c
library=`$CC $CFLAGS $2 $LDFLAGS conftest.c -o conftest -Wl,--trace -l$1 2>/dev/null |
    sed -n "s|^\(.*(\)\{0,1\}\(/.*/lib$1\.so\))\{0,1\}\$|\2|p" | sed 1q`
rm -f conftest conftest.c
AS_IF([test -n "$library"], [
    soname=`$OBJDUMP -p "$library" | sed -n 's/^ *SONAME *//p'`
    directory=`dirname "$library"`
    dnl The linker's name may be a link from another folder.
    test -e "$directory/$soname" || directory=`dirname "$(readlink -f "$library")"`
    $3=`cd "$directory" && pwd -P`/${soname:-lib$1.so}
])
])

dnl Only the module needs a Fortran compiler; the Fortran entry points are written in C.
AC_DEFUN([PAPITRACE_CHECK_FORTRAN], [
fortran_summary="no (install gfortran, or set FC)"
AS_IF([test -n "$FC" && test "$FC" != no], [
    AC_LANG_PUSH([Fortran])
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM([], [])], [fortran_summary=$FC], [FC=])
    AC_LANG_POP([Fortran])
], [FC=])
AM_CONDITIONAL([HAVE_FORTRAN], [test -n "$FC"])
])

dnl libtool makes only the shared library; lib/local.mk says how the static one is made.
AC_DEFUN([PAPITRACE_LIBRARY_KINDS], [
AM_CONDITIONAL([ENABLE_SHARED], [test "x$enable_shared" = xyes])
AM_CONDITIONAL([ENABLE_STATIC], [test "x$enable_static" = xyes])
AC_SUBST([enable_shared])
AC_SUBST([enable_static])
AS_CASE([$enable_shared,$enable_static],
    [yes,yes], [kinds_summary="shared and static"],
    [yes,*], [kinds_summary=shared],
    [kinds_summary="static, so papitrace run will not work"])
dnl -u takes the library in even where MPI or PAPI, named before it, has answered every call.
AC_SUBST([STATIC_LIBS], [`echo -Wl,-u,papitrace_init $OTF2_LIBS $MPI_LIBS $LIBS`])

AS_IF([test "x$enable_static" = xyes], [
    AC_CHECK_TOOL([OBJCOPY], [objcopy], [no])
    AS_IF([test "$OBJCOPY" = no],
        [AC_MSG_ERROR([the static library needs objcopy. Install binutils, or use --disable-static])])
    for flag in $CFLAGS; do
        AS_CASE([$flag], [-flto*], [PARTIAL_LINK_FLAGS=$flag])
    done
    AS_IF([test -n "$PARTIAL_LINK_FLAGS"], [
        PAPITRACE_TRY_LINK([-flinker-output=exec], [], [], [],
            [PARTIAL_LINK_FLAGS="$PARTIAL_LINK_FLAGS -flinker-output=nolto-rel"], [])])
])
AC_SUBST([PARTIAL_LINK_FLAGS])
])
