/* The Fortran entry points, and what is peculiar to each MPI's Fortran bindings.
 *
 * A wrapper forwards to the MPI's own routine of the same name, found at run time, so the library
 * needs neither those bindings nor a Fortran runtime unless the program does. */
#ifndef PAPITRACE_ADAPTERS_MPI_FORTRAN_H
#define PAPITRACE_ADAPTERS_MPI_FORTRAN_H

#include "adapters/mpi/call.h"

// NOLINTNEXTLINE(misc-redundant-expression): they are the same type in most MPIs
_Static_assert(sizeof(MPI_Fint) == sizeof(int), "Fortran's INTEGER arrays are read as int arrays");

#define FORTRAN_STATUS_SIZE (sizeof(MPI_Status) / sizeof(MPI_Fint))

typedef void (*fortran_routine)(void);

struct fortran_symbol {
    const char *name;
    _Atomic(fortran_routine) address;
};

fortran_routine fortran_resolve(struct fortran_symbol *symbol);

static inline fortran_routine fortran_next(struct fortran_symbol *symbol)
{
    fortran_routine address = atomic_load_explicit(&symbol->address, memory_order_relaxed);
    return likely(address) ? address : fortran_resolve(symbol);
}

bool fortran_is_in_place(const void *buffer);
bool fortran_is_ignored_status(const void *status);

/* What MPI_Waitany and its kin call the first request. */
int fortran_first_index(enum language language);

/* With mpi_f08 the error argument is optional. */
#define FORTRAN_ENTRY(symbol, stem, language, parameters, ...)                                     \
    EXPORTED void symbol parameters                                                                \
    {                                                                                              \
        static struct fortran_symbol next = {.name = #symbol};                                     \
        WRAPPER_NOTES_CALLER(in_fortran);                                                          \
        MPI_Fint unwanted_error;                                                                   \
        error = error ? error : &unwanted_error;                                                   \
        stem##_wrapped(&next, language, __VA_ARGS__);                                              \
    }

#define FORTRAN_2008_ENTRY(stem, ...)                                                              \
    FORTRAN_ENTRY(stem##_f08_, stem, LANGUAGE_FORTRAN_2008, __VA_ARGS__)

/* The plain lower-case name is left alone: C programs have their own mpi_init and the like. */
#ifdef OPEN_MPI
#define FORTRAN_ALIAS(symbol, stem, parameters)                                                    \
    EXPORTED void symbol parameters __attribute__((alias(#stem "_")));
#define FORTRAN_ENTRIES(stem, upper_case, parameters, ...)                                         \
    FORTRAN_ENTRY(stem##_, stem, LANGUAGE_FORTRAN, parameters, __VA_ARGS__)                        \
    FORTRAN_ALIAS(stem##__, stem, parameters)                                                      \
    FORTRAN_ALIAS(upper_case, stem, parameters)
#define FORTRAN_C_POINTER_ENTRY(stem, ...)                                                         \
    FORTRAN_ENTRY(stem##_cptr_, stem, LANGUAGE_FORTRAN, __VA_ARGS__)
#define FORTRAN_START_ENTRY(...)
#else
/* In MPICH, mpif.h, "use mpi" and the mpi_f08 routines that take a buffer reach the C wrappers. */
#define FORTRAN_ENTRIES(...)
#define FORTRAN_C_POINTER_ENTRY(...)
/* Without this, a linker would see no use for the library in a Fortran program, and drop it. */
#define FORTRAN_START_ENTRY(stem, ...) FORTRAN_ENTRY(stem##_, stem, LANGUAGE_FORTRAN, __VA_ARGS__)
#endif

#endif
