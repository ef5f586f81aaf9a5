#ifndef PAPITRACE_MPI_MPI_TEAM_H
#define PAPITRACE_MPI_MPI_TEAM_H

#include "base/team.h"

/* Collective. All ranks, on a copy of the world that keeps our messages apart from the program's.
 */
struct team mpi_team_create(void);
void mpi_team_destroy(void);

#endif
