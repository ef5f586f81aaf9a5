#include "mpi/collectives.h"

#include "mpi/arguments.h"
#include "mpi/comms.h"

static void write_collective(struct call *call, const struct comm *comm, enum collective operation,
                             int root, uint64_t sent, uint64_t received)
{
    EVENT_AT_ENTRY(call, RECORD_COLLECTIVE_BEGIN, comm->id);
    EVENT_AT_RETURN(call, RECORD_COLLECTIVE_END, comm->id, operation, (uint64_t)(root + 1), sent,
                    received);
}

void collective_barrier(struct call *call, MPI_Comm comm)
{
    const struct comm *known = comm_for_events(call, comm);
    if (known)
        write_collective(call, known, COLLECTIVE_BARRIER, -1, 0, 0);
}

void collective_bcast(struct call *call, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    const struct comm *known = comm_for_events(call, comm);
    if (!known)
        return;
    uint64_t block = bytes_of(count, type);
    write_collective(call, known, COLLECTIVE_BCAST, root,
                     known->rank == root ? block * (uint64_t)known->size : 0, block);
}

void collective_allreduce(struct call *call, const void *sendbuf, int count, MPI_Datatype type,
                          MPI_Comm comm)
{
    const struct comm *known = comm_for_events(call, comm);
    if (!known)
        return;
    uint64_t bytes = bytes_of(count, type) * (uint64_t)(known->size - (sendbuf == MPI_IN_PLACE));
    write_collective(call, known, COLLECTIVE_ALLREDUCE, -1, bytes, bytes);
}
