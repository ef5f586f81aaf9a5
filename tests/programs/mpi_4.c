/* Calls that MPI 4 added, for two ranks. */
#include "mpi_cases.h"

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
static MPI_Request request;

static void more_than_an_int_counts(void)
{
#if MPI_VERSION >= 4
    const MPI_Count count = (1LL << 31) + 8;
    char *data = calloc((size_t)count, 1);
    CHECK(data);
    if (rank == 0) {
        MPI_Send_c(data, count, MPI_BYTE, 1, 0, WORLD);
    } else {
        MPI_Recv_c(data, count, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        delivered(0, 0, count);
    }
    free(data);
#endif
}

static void duplicate(void)
{
    MPI_Comm copy;
    MPI_Comm_idup_with_info(WORLD, MPI_INFO_NULL, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    pass_around(copy, 0);
}

static void exchange(void)
{
    int peer = -1;
    MPI_Isendrecv(&rank, 1, MPI_INT, 1 - rank, 0, &peer, 1, MPI_INT, 1 - rank, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(peer == 1 - rank);
}

static void partitions(void)
{
    int parts[2] = {rank, rank};
    if (rank == 0)
        MPI_Psend_init(parts, 2, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(parts, 2, 1, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    if (rank == 0)
        MPI_Pready_range(0, 1, request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    CHECK(parts[0] == 0 && parts[1] == 0);
}

const struct mpi_case cases[] = {{"huge", more_than_an_int_counts},
                                 {"duplicate", duplicate},
                                 {"exchange", exchange},
                                 {"partitions", partitions},
                                 {0}};
#endif
