/* Reads the arguments of a call. */
#ifndef PAPITRACE_MPI_ARGUMENTS_H
#define PAPITRACE_MPI_ARGUMENTS_H

#include "mpi/call.h"

/* The type is not looked at for an empty buffer, where it may be invalid. */
static inline uint64_t bytes_of(int64_t count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0)
        PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

/* Asking in bytes needs no datatype, which the program may have freed by now. */
static inline uint64_t bytes_in_status(const MPI_Status *status)
{
    MPI_Count bytes = 0;
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
}

static inline void *status_to_fill(struct call *call, void *status)
{
    return status == MPI_STATUS_IGNORE ? &call->status : status;
}

#endif
