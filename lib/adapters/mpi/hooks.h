/* Everything that the code in calls.txt may use. */
#ifndef PAPITRACE_ADAPTERS_MPI_HOOKS_H
#define PAPITRACE_ADAPTERS_MPI_HOOKS_H

#include "adapters/mpi/arguments.h"
#include "adapters/mpi/awaiting.h"
#include "adapters/mpi/collectives.h"
#include "adapters/mpi/comms.h"
#include "adapters/mpi/completion.h"
#include "adapters/mpi/io.h"
#include "adapters/mpi/lifecycle.h"
#include "adapters/mpi/messages.h"
#include "adapters/mpi/rma.h"

#endif
