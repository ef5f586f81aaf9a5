/* Point-to-point communication. */
#ifndef PAPITRACE_MPI_MESSAGES_H
#define PAPITRACE_MPI_MESSAGES_H

#include "mpi/call.h"

void message_sent(struct call *call, int count, MPI_Datatype type, int dest, int tag,
                  MPI_Comm comm);
void message_received(struct call *call, MPI_Comm comm, const MPI_Status *status);

#endif
