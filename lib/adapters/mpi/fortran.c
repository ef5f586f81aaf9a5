#include "adapters/mpi/fortran.h"

#include "adapters/mpi_entry/loaded.h"

#ifdef OPEN_MPI
static _Atomic(const void *) in_place;

/* MPI_IN_PLACE is a common block. A plugin that brings its own MPI has its own too, so only the
 * bindings know which one counts. */
static void find_in_place(void)
{
    static const char *const spellings[] = {"mpi_fortran_in_place_", "mpi_fortran_in_place__",
                                            "mpi_fortran_in_place", "MPI_FORTRAN_IN_PLACE"};
    for (size_t i = 0; !in_place && i < COUNT_OF(spellings); i++)
        in_place = loaded_import(loaded_routine("mpi_allreduce_"), spellings[i]);
}

bool fortran_is_in_place(const void *buffer)
{
    static atomic_bool has_looked;
    if (unlikely(!has_looked)) {
        find_in_place();
        has_looked = true;
    }
    return buffer && buffer == in_place;
}
#else
/* In this family, the routines that take a buffer reach the C wrappers. */
bool fortran_is_in_place(const void *buffer)
{
    (void)buffer;
    return false;
}
#endif

fortran_routine fortran_resolve(struct fortran_symbol *symbol)
{
    fortran_routine address = (fortran_routine)loaded_routine(symbol->name);
    atomic_store(&symbol->address, address);
    return address;
}

bool fortran_is_ignored_status(const void *status)
{
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 30200000
    if (status == MPI_F08_STATUS_IGNORE || status == MPI_F08_STATUSES_IGNORE)
        return true;
#endif
    return status == MPI_F_STATUS_IGNORE || status == MPI_F_STATUSES_IGNORE;
}

#ifdef OPEN_MPI
int fortran_first_index(enum language language)
{
    return language != LANGUAGE_C;
}
#else
/* Some releases of MPICH's mpi_f08 count from 0, against the standard, so ask it once. */
int fortran_first_index(enum language language)
{
    static struct fortran_symbol waitany = {.name = "mpi_waitany_f08_"};
    static atomic_int known = -1;
    if (language != LANGUAGE_FORTRAN_2008)
        return language != LANGUAGE_C;
    if (known < 0) {
        MPI_Request request = MPI_REQUEST_NULL;
        PMPI_Irecv(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, &request);
        MPI_Fint count = 1;
        MPI_Fint handle = PMPI_Request_c2f(request);
        MPI_Fint index = 1;
        MPI_Fint error;
        MPI_Status status;
        ((void (*)(void *, void *, void *, void *, void *))fortran_next(&waitany))(
            &count, &handle, &index, &status, &error);
        known = index != 0;
    }
    return known;
}
#endif
