/* The communicators that the trace knows. */
#ifndef PAPITRACE_MPI_COMMS_H
#define PAPITRACE_MPI_COMMS_H

#include "mpi/call.h"

struct comm {
    uint32_t id;
    int rank;
    int size;
};

void comms_start(void);

/* The communicator for a call's events; NULL if the call is to have none. */
const struct comm *comm_for_events(const struct call *call, MPI_Comm handle);

#endif
