#include "mpi/messages.h"

#include "mpi/arguments.h"
#include "mpi/comms.h"

void message_sent(struct call *call, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm)
{
    const struct comm *known = dest == MPI_PROC_NULL ? NULL : comm_for_events(call, comm);
    if (known)
        EVENT_AT_ENTRY(call, RECORD_SEND, known->id, (uint32_t)dest, (uint32_t)tag,
                       bytes_of(count, type));
}

void message_received(struct call *call, MPI_Comm comm, const MPI_Status *status)
{
    const struct comm *known =
        status->MPI_SOURCE == MPI_PROC_NULL ? NULL : comm_for_events(call, comm);
    if (known)
        EVENT_AT_RETURN(call, RECORD_RECEIVE, known->id, (uint32_t)status->MPI_SOURCE,
                        (uint32_t)status->MPI_TAG, bytes_in_status(status));
}
