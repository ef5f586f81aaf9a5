/* Reads the arguments of a call, whichever language made it. */
#ifndef PAPITRACE_ADAPTERS_MPI_ARGUMENTS_H
#define PAPITRACE_ADAPTERS_MPI_ARGUMENTS_H

#include "adapters/mpi/call.h"
#include "adapters/mpi/fortran.h"

/* A handle is a pointer in some MPIs and an integer in others. */
#define KEY_OF(handle) ((uint64_t)(uintptr_t)(handle))

/* How much goes to, or comes from, each peer. */
struct blocks {
    int64_t count;
    const void *counts;
    MPI_Datatype type;
    const void *types;
    bool has_large_counts;
};

#define ARE_LARGE(counts) _Generic(counts, const MPI_Count * : true, default : false)
#define SAME(count, type) ((struct blocks){count, NULL, type, NULL, false})
#define EACH(counts, type) ((struct blocks){0, counts, type, NULL, ARE_LARGE(counts)})
#define TYPED(counts, types)                                                                       \
    ((struct blocks){0, counts, MPI_DATATYPE_NULL, types, ARE_LARGE(counts)})

/* The type is not looked at for an empty buffer, where it may be invalid. */
static inline uint64_t bytes_of(int64_t count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0)
        PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

uint64_t block_bytes(const struct call *call, struct blocks blocks, int peer);
uint64_t blocks_total(const struct call *call, struct blocks blocks, int peers);

/* Asking in bytes needs no datatype, which the program may have freed by now. This delays the
 * answer to every message, so it takes the shortest way that the MPI offers. */
static inline uint64_t bytes_in_status(const MPI_Status *status)
{
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION <= 5
    return status->_ucount;
#else
    int few = MPI_UNDEFINED;
    PMPI_Get_count(status, MPI_BYTE, &few);
    MPI_Count bytes = few;
    if (few == MPI_UNDEFINED)
        PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
#endif
}

static inline bool is_in_place(const struct call *call, const void *buffer)
{
    return call->language == LANGUAGE_C ? buffer == MPI_IN_PLACE : fortran_is_in_place(buffer);
}

static inline bool is_ignored(const struct call *call, const void *statuses)
{
    if (likely(call->language == LANGUAGE_C))
        return statuses == MPI_STATUS_IGNORE;
    return fortran_is_ignored_status(statuses);
}

static inline void *status_to_fill(struct call *call, void *status)
{
    return is_ignored(call, status) ? call->few_statuses : status;
}

/* A Fortran status is as large as a C one in Open MPI and MPICH. */
static inline const MPI_Status *status_at(const struct call *call, const void *statuses, int index,
                                          MPI_Status *converted)
{
    if (likely(call->language == LANGUAGE_C))
        return (const MPI_Status *)statuses + index;
    PMPI_Status_f2c((const MPI_Fint *)statuses + (size_t)index * FORTRAN_STATUS_SIZE, converted);
    return converted;
}

static inline MPI_Request request_at(const struct call *call, const void *requests, int index)
{
    if (likely(call->language == LANGUAGE_C))
        return ((const MPI_Request *)requests)[index];
    return PMPI_Request_f2c(((const MPI_Fint *)requests)[index]);
}

/* Copies a C string, whose `length` is SIZE_MAX, or a Fortran one without its padding. */
void copy_text(char *out, size_t size, const char *text, size_t length);

#endif
