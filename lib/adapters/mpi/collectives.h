/* Collective communication. `request` points to the call's argument, or is NULL if it blocks.
 *
 * Bytes are counted as if each block went straight to its peer. That includes a rank's block for
 * itself, unless the call works in place. */
#ifndef PAPITRACE_ADAPTERS_MPI_COLLECTIVES_H
#define PAPITRACE_ADAPTERS_MPI_COLLECTIVES_H

#include "adapters/mpi/arguments.h"

void collective_barrier(struct call *call, MPI_Comm comm, const void *request);
void collective_from_root(struct call *call, enum collective operation, struct blocks sent,
                          const void *recvbuf, struct blocks received, int root, MPI_Comm comm,
                          const void *request);
void collective_to_root(struct call *call, enum collective operation, const void *sendbuf,
                        struct blocks sent, struct blocks received, int root, MPI_Comm comm,
                        const void *request);
void collective_among_all(struct call *call, enum collective operation, const void *sendbuf,
                          struct blocks sent, struct blocks received, MPI_Comm comm,
                          const void *request);
void collective_reduce_scatter(struct call *call, enum collective operation, const void *sendbuf,
                               struct blocks blocks, MPI_Comm comm, const void *request);
void collective_prefix(struct call *call, enum collective operation, const void *sendbuf,
                       int64_t count, MPI_Datatype type, MPI_Comm comm, const void *request);
void collective_among_neighbors(struct call *call, enum collective operation, struct blocks sent,
                                struct blocks received, MPI_Comm comm, const void *request);

#endif
