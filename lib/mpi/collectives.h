/* Collective communication. */
#ifndef PAPITRACE_MPI_COLLECTIVES_H
#define PAPITRACE_MPI_COLLECTIVES_H

#include "mpi/call.h"

void collective_barrier(struct call *call, MPI_Comm comm);
void collective_bcast(struct call *call, int count, MPI_Datatype type, int root, MPI_Comm comm);
void collective_allreduce(struct call *call, const void *sendbuf, int count, MPI_Datatype type,
                          MPI_Comm comm);

#endif
