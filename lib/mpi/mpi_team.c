#include "mpi/mpi_team.h"

#include <mpi.h>

static MPI_Comm team_comm;

static bool send_to(const struct team *team, uint32_t to, const void *data, size_t size)
{
    (void)team;
    return PMPI_Send(data, (int)size, MPI_BYTE, (int)to, 0, team_comm) == MPI_SUCCESS;
}

static bool receive_from(const struct team *team, uint32_t from, void *data, size_t size)
{
    (void)team;
    return PMPI_Recv(data, (int)size, MPI_BYTE, (int)from, 0, team_comm, MPI_STATUS_IGNORE) ==
           MPI_SUCCESS;
}

struct team mpi_team_create(void)
{
    int rank = 0;
    int size = 1;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    PMPI_Comm_dup(MPI_COMM_WORLD, &team_comm);
    PMPI_Comm_set_errhandler(team_comm, MPI_ERRORS_RETURN);
    return (struct team){(uint32_t)rank, (uint32_t)size, send_to, receive_from};
}

void mpi_team_destroy(void)
{
    PMPI_Comm_free(&team_comm);
}
