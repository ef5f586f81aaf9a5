dnl PAPITRACE_PROBE_MPI(WRAPPER, IF-IT-WORKS, IF-NOT): afterwards, mpi_fact KEY gives what was found.
AC_DEFUN([PAPITRACE_PROBE_MPI], [
AS_IF([mpi_facts=`CC="$CC $CPPFLAGS" LDFLAGS="$LDFLAGS" OBJDUMP="$OBJDUMP" \
    "$srcdir/lib/adapters/mpi/probe" "$1" 2>&AS_MESSAGE_LOG_FD`], [$2], [$3])
])

dnl MPICC's is the MPI of the static library, the examples and the tests. The shared library gets an
dnl adapter for that one and for each of the others.
AC_DEFUN([PAPITRACE_FIND_MPI], [
AC_ARG_VAR([MPICC], [MPI's C compiler wrapper])
AC_ARG_VAR([MPIFC], [MPI's Fortran compiler wrapper, for the tests])
AC_ARG_VAR([MPIEXEC], [MPI's launcher, for the tests and benchmarks])
AC_ARG_WITH([mpi], [AS_HELP_STRING([--with-mpi@<:@=PREFIX@:>@],
    [require MPI; --without-mpi builds for serial and threaded programs only])])
AC_ARG_WITH([other-mpis], [AS_HELP_STRING([--with-other-mpis=LIST],
    [also trace these MPIs, each a prefix or an mpicc; --without-other-mpis ignores those on PATH])])
AS_CASE([$with_mpi], [yes|no|""], [], [MPICC=${MPICC:-$with_mpi/bin/mpicc}])
AS_IF([test -n "$MPICC" && test "x$with_mpi" != xno], [with_mpi=yes])
mpi_fact() { AS_ECHO(["$mpi_facts"]) | sed -n "s/^$[]1=//p"; }

given_mpis=
AS_CASE([$with_other_mpis], [yes|no|""], [], [
    for wrapper in `AS_ECHO(["$with_other_mpis"]) | tr ',:;' '   '`; do
        AS_IF([test -d "$wrapper"], [wrapper=$wrapper/bin/mpicc])
        AS_CASE([$wrapper], [/*], [], [*/*], [wrapper=$PWD/$wrapper])
        given_mpis="$given_mpis $wrapper"
    done])
found_mpis=
AS_IF([test "x$with_other_mpis" != xno && test "x$cross_compiling" != xyes], [
    for folder in `AS_ECHO(["$PATH"]) | tr : ' '`; do
        for wrapper in mpicc mpicc.openmpi mpicc.mpich; do
            test -x "$folder/$wrapper" && found_mpis="$found_mpis $folder/$wrapper"
        done
    done])

have_mpi=no
mpi_summary="no (--without-mpi)"
mpi_remedy="install libopenmpi-dev or libmpich-dev (Debian), or set MPICC"
AS_IF([test "x$with_mpi" != xno], [
    AS_IF([test -z "$MPICC" && ! command -v mpicc >/dev/null], [
        for MPICC in $given_mpis $found_mpis ""; do break; done])
    MPICC=${MPICC:-mpicc}
    AC_MSG_CHECKING([for MPI 3 through $MPICC])
    PAPITRACE_PROBE_MPI([$MPICC], [have_mpi=yes], [])
    AC_MSG_RESULT([$have_mpi])
    AS_IF([test $have_mpi = no && test "x$with_mpi" = xyes],
        [AC_MSG_ERROR([$MPICC does not give a working MPI 3: $mpi_remedy])])
    mpi_summary="no, so MPI calls will not be traced: $mpi_remedy"
])

dnl An MPI's tools sit side by side, and share a suffix: mpicc.mpich, mpiexec.mpich.
AS_IF([test $have_mpi = yes], [
    MPIEXEC=${MPIEXEC:-`AS_ECHO(["$MPICC"]) | sed 's|mpicc\(@<:@^/@:>@*\)$|mpiexec\1|'`}
    MPIFC=${MPIFC:-`AS_ECHO(["$MPICC"]) | sed 's|mpicc\(@<:@^/@:>@*\)$|mpif90\1|'`}
    MPI_CPPFLAGS=`mpi_fact MPI_CPPFLAGS`
    MPI_FEATURES=`mpi_fact MPI_FEATURES`
    MPI_LIBS=`mpi_fact MPI_LIBS`
    mpi_summary=`mpi_fact MPI_NAME`
    MPI_ADAPTERS=`command -v "$MPICC"`
    AC_DEFINE([HAVE_MPI], [1], [Define if MPI calls are traced.])
    AC_DEFINE_UNQUOTED([DEFAULT_MPI_NAME], ["$mpi_summary"], [The MPI of MPICC.])
    AC_DEFINE_UNQUOTED([DEFAULT_MPI_FAMILY], ["`mpi_fact MPI_FAMILY`"], [Its family.])
    AS_IF([test "x$enable_shared" = xyes], [PAPITRACE_FIND_OTHER_MPIS])
], [MPICC= MPIFC= MPIEXEC=])
AC_SUBST([MPI_ADAPTERS])
AC_SUBST([MPI_CPPFLAGS])
AC_SUBST([MPI_FEATURES])
AC_SUBST([MPI_LIBS])
AM_CONDITIONAL([HAVE_MPI], [test $have_mpi = yes])
])

AC_DEFUN([PAPITRACE_FIND_OTHER_MPIS], [
for wrapper in $given_mpis $found_mpis; do
    PAPITRACE_PROBE_MPI([$wrapper], [
        name=`mpi_fact MPI_NAME`
        AS_CASE([" $mpi_summary "], [*" $name "*], [],
            [mpi_summary="$mpi_summary $name" MPI_ADAPTERS="$MPI_ADAPTERS $wrapper"])
    ], [
        AS_CASE(["$given_mpis "], [*" $wrapper "*],
            [AC_MSG_ERROR([$wrapper does not give a working MPI 3. Give --with-other-mpis the prefix or the mpicc of each MPI])])
    ])
done
])
