#include "adapters/mpi/fortran.h"

#include "base/text.h"
#include "job/notice.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>

static void *find_in_configured_libraries(const char *name, int mode)
{
    void *address = NULL;
    char path[PATH_MAX];
    for (const char *list = MPI_FORTRAN_LIBRARIES;
         !address && text_next_item(&list, path, sizeof path);) {
        void *library = dlopen(path, RTLD_LAZY | mode);
        address = library ? dlsym(library, name) : NULL;
    }
    return address;
}

fortran_routine fortran_resolve(struct fortran_symbol *symbol)
{
    int saved_errno = errno;
    void *address = dlsym(RTLD_NEXT, symbol->name);
    if (!address) /* a plugin has them in a scope of its own, where they must stay */
        address = find_in_configured_libraries(symbol->name, RTLD_NOLOAD);
    if (!address) /* a linker drops them when our wrappers seem to provide all that is used */
        address = find_in_configured_libraries(symbol->name, RTLD_GLOBAL);
    if (!address) {
        /* Without us the program would not have linked; there is nothing to call. */
        say("MPI's Fortran routine %s is not loaded. Link with the MPI's Fortran compiler, and "
            "add -Wl,--no-as-needed",
            symbol->name);
        abort();
    }
    atomic_store(&symbol->address, (fortran_routine)address);
    errno = saved_errno;
    return (fortran_routine)address;
}

#ifdef OPEN_MPI
/* One common block, under whichever name the Fortran compiler gives it. */
extern int mpi_fortran_in_place_ __attribute__((weak));
extern int mpi_fortran_in_place__ __attribute__((weak));
extern int mpi_fortran_in_place __attribute__((weak));
extern int MPI_FORTRAN_IN_PLACE __attribute__((weak));
#endif

bool fortran_is_in_place(const void *buffer)
{
#ifdef OPEN_MPI
    return buffer && (buffer == &mpi_fortran_in_place_ || buffer == &mpi_fortran_in_place__ ||
                      buffer == &mpi_fortran_in_place || buffer == &MPI_FORTRAN_IN_PLACE);
#else
    (void)buffer;
    return false;
#endif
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
