/* Point-to-point communication. `request` points to the call's own argument. */
#ifndef PAPITRACE_ADAPTERS_MPI_MESSAGES_H
#define PAPITRACE_ADAPTERS_MPI_MESSAGES_H

#include "adapters/mpi/call.h"

void message_sent(struct call *call, int64_t count, MPI_Datatype type, int dest, int tag,
                  MPI_Comm comm);
void message_received(struct call *call, MPI_Comm comm, const void *status);
void message_send_requested(struct call *call, int64_t count, MPI_Datatype type, int dest, int tag,
                            MPI_Comm comm, const void *request, bool persistent);
void message_receive_requested(struct call *call, int source, int tag, MPI_Comm comm,
                               const void *request, bool persistent);

/* Exchanges and partitioned transfers, whose one request stands for several messages. */
void message_of_unrecorded_kind(const struct call *call, const void *request);

/* A matched probe fixes which message is received, so it is recorded as posting that receive. */
void message_matched(struct call *call, int source, int tag, MPI_Comm comm, MPI_Message message);
void message_remember(struct call *call, MPI_Message message);
void message_match_received(struct call *call, const void *status);
void message_match_requested(struct call *call, const void *request);

#endif
