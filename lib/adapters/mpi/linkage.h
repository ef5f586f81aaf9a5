/* Finds out when the program was linked so that its MPI calls cannot be traced, and says so. */
#ifndef PAPITRACE_ADAPTERS_MPI_LINKAGE_H
#define PAPITRACE_ADAPTERS_MPI_LINKAGE_H

#include <stdbool.h>

/* If the program uses another MPI than ours, whose handles would crash our wrappers, sends all its
 * calls straight there and returns true. */
bool linkage_yield_to_other_mpi(void);

/* Sends the calls of libraries that were loaded before us to our wrappers. True if MPI is running
 * already, so that tracing has to start at its next call. */
bool linkage_attach_late(void);

#endif
