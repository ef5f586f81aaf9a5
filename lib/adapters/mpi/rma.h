/* One-sided communication. An operation completes in the call that synchronises it, or with its
 * request. `request` points to the call's argument, or is NULL. */
#ifndef PAPITRACE_ADAPTERS_MPI_RMA_H
#define PAPITRACE_ADAPTERS_MPI_RMA_H

#include "adapters/mpi/arguments.h"

#include <limits.h>

#define RMA_EVERY_TARGET INT_MAX

enum rma_epoch {
    RMA_ACCESS,
    RMA_EXPOSURE
};

void rma_window_made(struct call *call, MPI_Comm comm, MPI_Win win);
void rma_window_named(MPI_Win win, const char *name, size_t length);
void rma_window_about_to_be_freed(struct call *call, MPI_Win win);
void rma_window_freed(struct call *call);

void rma_transfer(struct call *call, enum record_kind kind, MPI_Win win, int target, int64_t count,
                  MPI_Datatype type, const void *request);
void rma_atomic(struct call *call, enum atomic_operation operation, MPI_Win win, int target,
                struct blocks sent, struct blocks received, const void *request);

void rma_fenced(struct call *call, MPI_Win win);
void rma_epoch_opened(struct call *call, MPI_Win win, MPI_Group group, enum rma_epoch epoch);
void rma_epoch_closed(struct call *call, MPI_Win win, enum rma_epoch epoch);
void rma_locked(struct call *call, MPI_Win win, int target, int kind);
void rma_unlocked(struct call *call, MPI_Win win, int target);
void rma_flushed(struct call *call, MPI_Win win, int target);
void rma_memory_synchronized(struct call *call, MPI_Win win);

#endif
