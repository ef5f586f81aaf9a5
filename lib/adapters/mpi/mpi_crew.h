/* A crew of all the ranks of an MPI job. Its messages never meet the program's, and its errors
 * never reach the program's handler. */
#ifndef PAPITRACE_ADAPTERS_MPI_MPI_CREW_H
#define PAPITRACE_ADAPTERS_MPI_MPI_CREW_H

#include "job/crew.h"

/* Collective. All ranks, on a copy of the world that keeps our messages apart from the program's.
 */
struct crew mpi_crew_create(void);
void mpi_crew_destroy(void);

#endif
