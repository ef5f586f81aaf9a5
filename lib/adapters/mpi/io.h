/* MPI-IO. A transfer gets events only on a file that was opened on a known communicator, and
 * papitrace does no I/O of its own on it. `flags` are of enum io_flag. */
#ifndef PAPITRACE_ADAPTERS_MPI_IO_H
#define PAPITRACE_ADAPTERS_MPI_IO_H

#include "adapters/mpi/arguments.h"

void io_opened(struct call *call, MPI_Comm comm, const char *name, size_t length, int mode,
               MPI_File file);
void io_about_to_close(struct call *call, MPI_File file);
void io_closed(struct call *call);
void io_deleted(struct call *call, const char *name, size_t length);
void io_sought(struct call *call, MPI_File file, MPI_Offset offset, int whence, bool shared);

/* A blocking transfer; `status` may be NULL. */
void io_done(struct call *call, MPI_File file, unsigned flags, struct blocks data,
             const void *status);

/* A transfer that ends with its request, or without one in io_split_ended. */
void io_issued(struct call *call, MPI_File file, unsigned flags, struct blocks data,
               const void *request);
void io_split_ended(struct call *call, MPI_File file, const void *status);

#endif
