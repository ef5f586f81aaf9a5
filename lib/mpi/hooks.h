/* Everything that the code in calls.txt may use. */
#ifndef PAPITRACE_MPI_HOOKS_H
#define PAPITRACE_MPI_HOOKS_H

#include "mpi/arguments.h"
#include "mpi/collectives.h"
#include "mpi/comms.h"
#include "mpi/completion.h"
#include "mpi/io.h"
#include "mpi/lifecycle.h"
#include "mpi/messages.h"
#include "mpi/rma.h"
#include "record/finish.h"

#endif
