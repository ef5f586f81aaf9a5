/* The start and end of MPI, where the ranks join into a crew and later write the archive. */
#ifndef PAPITRACE_ADAPTERS_MPI_LIFECYCLE_H
#define PAPITRACE_ADAPTERS_MPI_LIFECYCLE_H

#include "adapters/mpi/call.h"

/* call_begin, for the calls that start MPI. */
bool lifecycle_begin(struct call *call, enum call_id id, enum language language);

void lifecycle_started(void);
void lifecycle_finalizing(struct call *call);

#endif
