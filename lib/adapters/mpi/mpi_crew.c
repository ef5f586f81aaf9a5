#include "adapters/mpi/mpi_crew.h"

#include <mpi.h>
#include <sched.h>

enum {
    POLLS_BEFORE_YIELDING = 100
};

static MPI_Comm crew_comm;

static bool send_to(const struct crew *crew, uint32_t to, const void *data, size_t size)
{
    (void)crew;
    return PMPI_Send(data, (int)size, MPI_BYTE, (int)to, 0, crew_comm) == MPI_SUCCESS;
}

static bool receive_from(const struct crew *crew, uint32_t from, void *data, size_t size)
{
    (void)crew;
    MPI_Request request;
    int result = PMPI_Irecv(data, (int)size, MPI_BYTE, (int)from, 0, crew_comm, &request);

    /* Some MPIs spin without yielding, which starves the ranks at work where cores are shared. */
    for (int done = 0, polls = 0; result == MPI_SUCCESS && !done;) {
        result = PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (!done && (polls += polls < POLLS_BEFORE_YIELDING) == POLLS_BEFORE_YIELDING)
            sched_yield();
    }
    return result == MPI_SUCCESS;
}

struct crew mpi_crew_create(void)
{
    int rank = 0;
    int size = 1;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    PMPI_Comm_dup(MPI_COMM_WORLD, &crew_comm);
    PMPI_Comm_set_errhandler(crew_comm, MPI_ERRORS_RETURN);
    return (struct crew){(uint32_t)rank, (uint32_t)size, send_to, receive_from};
}

void mpi_crew_destroy(void)
{
    PMPI_Comm_free(&crew_comm);
}
