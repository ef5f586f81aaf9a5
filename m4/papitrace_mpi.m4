dnl The library is compiled with $CC, and takes MPI's flags from what its wrapper would run.
AC_DEFUN([PAPITRACE_FIND_MPI], [
AC_ARG_VAR([MPICC], [MPI's C compiler wrapper])
AC_ARG_VAR([MPIFC], [MPI's Fortran compiler wrapper, for the tests])
AC_ARG_VAR([MPIEXEC], [MPI's launcher, for the tests and benchmarks])
AC_ARG_WITH([mpi], [AS_HELP_STRING([--with-mpi@<:@=PREFIX@:>@],
    [require MPI; --without-mpi builds for serial and threaded programs only])])
AS_CASE([$with_mpi], [yes|no|""], [], [MPICC=${MPICC:-$with_mpi/bin/mpicc}])
AS_IF([test -n "$MPICC" && test "x$with_mpi" != xno], [with_mpi=yes])

have_mpi=no
mpi_summary="no (--without-mpi)"
AS_IF([test "x$with_mpi" != xno], [
    MPICC=${MPICC:-mpicc}
    AC_MSG_CHECKING([for MPI 3 through $MPICC])
    for flag in `$MPICC -show 2>/dev/null || $MPICC --showme 2>/dev/null`; do
        flag=`AS_ECHO(["$flag"]) | tr -d '"'`
        AS_CASE([$flag],
            [-I/usr/include], [],
            [-I*], [MPI_CPPFLAGS="$MPI_CPPFLAGS -isystem ${flag@%:@-I}"],
            [-L*|-l*|-pthread], [MPI_LIBS="$MPI_LIBS $flag"])
    done
    PAPITRACE_ADD_RUN_PATHS([MPI_LIBS])
    PAPITRACE_TRY_LINK([$MPI_CPPFLAGS], [$MPI_LIBS], [#include <mpi.h>],
        [MPI_Request request; return PMPI_Ibarrier(MPI_COMM_WORLD, &request);], [have_mpi=yes], [])
    AC_MSG_RESULT([$have_mpi])

    mpi_remedy="install libopenmpi-dev or libmpich-dev (Debian), or set MPICC"
    AS_IF([test $have_mpi = yes], [mpi_summary=$MPICC],
        [test "x$with_mpi" = xyes], [AC_MSG_ERROR([$MPICC does not give a working MPI 3: $mpi_remedy])],
        [mpi_summary="no, so MPI calls will not be traced: $mpi_remedy"])
])

dnl An MPI's tools sit side by side, and share a suffix: mpicc.mpich, mpiexec.mpich.
AS_IF([test $have_mpi = yes], [
    MPIEXEC=${MPIEXEC:-`AS_ECHO(["$MPICC"]) | sed 's|mpicc\(@<:@^/@:>@*\)$|mpiexec\1|'`}
    MPIFC=${MPIFC:-`AS_ECHO(["$MPICC"]) | sed 's|mpicc\(@<:@^/@:>@*\)$|mpif90\1|'`}
    PAPITRACE_FIND_MPI_FORTRAN
    PAPITRACE_FIND_MPI_4
    AC_DEFINE([HAVE_MPI], [1], [Define if MPI calls are traced.])
], [MPICC= MPIFC= MPIEXEC= MPI_CPPFLAGS= MPI_LIBS=])
AC_SUBST([MPI_CPPFLAGS])
AC_SUBST([MPI_LIBS])
AM_CONDITIONAL([HAVE_MPI], [test $have_mpi = yes])
])

dnl MPIs take up the standard piece by piece, whatever MPI_VERSION says, so this tries each piece.
AC_DEFUN([PAPITRACE_FIND_MPI_4], [
AC_MSG_CHECKING([for MPI 4])
PAPITRACE_TRY_LINK([$MPI_CPPFLAGS], [$MPI_LIBS], [#include <mpi.h>
    int MPI_Psend_init(const void *, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info,
                       MPI_Request *);],
    [void *volatile used = PMPI_Gatherv_init;
     used = PMPI_Psend_init, used = PMPI_Isendrecv, used = PMPI_Comm_idup_with_info;
     used = PMPI_Session_init;
     return !used;],
    [AC_DEFINE([HAVE_MPI_4], [1], [Define if the calls of MPI 4 are traced.])], [])
AC_MSG_RESULT([$papitrace_linked])

AC_MSG_CHECKING([for MPI's large counts])
PAPITRACE_TRY_LINK([$MPI_CPPFLAGS], [$MPI_LIBS], [#include <mpi.h>],
    [void *volatile used = PMPI_Send_c;
     used = PMPI_Put_c, used = PMPI_File_read_c, used = PMPI_Gatherv_init_c, used = PMPI_Isendrecv_c;
     return !used;],
    [AC_DEFINE([HAVE_MPI_LARGE_COUNTS], [1], [Define if calls such as MPI_Send_c are traced.])], [])
AC_MSG_RESULT([$papitrace_linked])
])

dnl The wrappers load these themselves if the program's linker has dropped them.
AC_DEFUN([PAPITRACE_FIND_MPI_FORTRAN], [
dnl Another MPI's may be installed too, and must never be taken.
AS_CASE([" $MPI_LIBS "], [*" -lmpich "*], [fortran_names=mpichfort], [fortran_names=mpifort])
PAPITRACE_TRY_LINK([$MPI_CPPFLAGS], [$MPI_LIBS], [#include <mpi.h>], [return OPEN_MPI;],
    [fortran_names="mpi_mpifh mpi_usempif08"], [])
fortran_libraries=
for fortran_name in $fortran_names; do
    PAPITRACE_LOCATE_LIBRARY([${fortran_name}], [$MPI_LIBS], [fortran_library])
    fortran_libraries="$fortran_libraries$fortran_library,"
done
AC_DEFINE_UNQUOTED([MPI_FORTRAN_LIBRARIES], ["$fortran_libraries"], [MPI's Fortran libraries.])
])
