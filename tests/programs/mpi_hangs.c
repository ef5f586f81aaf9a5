/* Jobs of four ranks that never end, each for another reason. */
#include "mpi_cases.h"

#include <papitrace.h>
#include <unistd.h>

static int value;

static MPI_Comm named(MPI_Comm comm, const char *name)
{
    MPI_Comm_set_name(comm, name);
    return comm;
}

/* Its ranks run backwards, so a peer shows whether it was turned into a world rank. */
static MPI_Comm reversed(void)
{
    MPI_Comm comm;
    MPI_Comm_split(WORLD, 0, -rank, &comm);
    return named(comm, "reversed");
}

static void cycle(void)
{
    MPI_Comm comm = reversed();
    papitrace_region_begin("solve");
    if (rank == 3)
        MPI_Barrier(WORLD);
    else
        MPI_Recv(&value, 1, MPI_INT, size - 1 - (rank + 1) % 3, 7, comm, MPI_STATUS_IGNORE);
}

static void wrong_tag(void)
{
    MPI_Request requests[2];
    int values[2];
    if (rank == 0) {
        MPI_Irecv(&values[0], 1, MPI_INT, 1, 7, WORLD, &requests[0]);
        MPI_Irecv(&values[1], 1, MPI_INT, 2, 7, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    if (rank == 1 || rank == 2)
        MPI_Send(&value, 1, MPI_INT, 0, rank == 1 ? 7 : 8, WORLD);
    MPI_Barrier(WORLD);
}

static void wrong_comm(void)
{
    MPI_Comm comm = reversed();
    if (rank == 0)
        MPI_Recv(&value, 1, MPI_INT, 1, 7, WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Send(&value, 1, MPI_INT, size - 1, 7, comm);
}

static void collectives(void)
{
    MPI_Comm comm = reversed();
    MPI_Barrier(comm);
    if (rank < 2)
        MPI_Barrier(comm);
    else
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, WORLD);
}

static void two_faults(void)
{
    MPI_Comm comm = reversed();
    if (rank == 0)
        MPI_Recv(&value, 1, MPI_INT, 1, 7, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(rank == 3 ? comm : WORLD);
}

static void skipped_collective(void)
{
    if (rank > 0)
        MPI_Barrier(WORLD);
}

static void computing(void)
{
    MPI_Request request;
    if (rank == 2) {
        papitrace_region_begin("<slow>\033[2J");
        pause();
    }
    MPI_Ibarrier(WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void polling(void)
{
    MPI_Request requests[2];
    int values[2];
    for (int i = 0; i < 2; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, rank ^ 1, 10 + i, WORLD, &requests[i]);
    for (int done = 0; !done; usleep(1000)) {
        MPI_Test(&requests[0], &done, MPI_STATUS_IGNORE);
        MPI_Test(&requests[1], &done, MPI_STATUS_IGNORE);
        MPI_Iprobe(rank ^ 1, MPI_ANY_TAG, WORLD, &done, MPI_STATUS_IGNORE);
    }
}

static void sends(void)
{
    MPI_Ssend(&value, 1, MPI_INT, rank ^ 1, 3, WORLD);
}

static void many_requests(void)
{
    enum {
        COUNT = 100
    };
    MPI_Request requests[COUNT];
    static int values[COUNT];
    for (int i = 0; i < COUNT; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, rank ^ 1, i, WORLD, &requests[i]);
    MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
}

static int never_queried(void *state, MPI_Status *status)
{
    (void)state, (void)status;
    return MPI_ERR_OTHER;
}

static int never_freed(void *state)
{
    (void)state;
    return MPI_ERR_OTHER;
}

static int never_cancelled(void *state, int is_complete)
{
    (void)state, (void)is_complete;
    return MPI_ERR_OTHER;
}

/* Rank 0 could be freed by the program's own request, so this is no deadlock. */
static void way_out(void)
{
    MPI_Request requests[2];
    if (rank == 0) {
        MPI_Irecv(&value, 1, MPI_INT, 1, 7, WORLD, &requests[0]);
        MPI_Grequest_start(never_queried, never_freed, never_cancelled, NULL, &requests[1]);
        MPI_Waitany(2, requests, &value, MPI_STATUS_IGNORE);
    }
    MPI_Recv(&value, 1, MPI_INT, 0, 7, WORLD, MPI_STATUS_IGNORE);
}

/* The message with the wrong tag was recycled long before the job hangs. */
static void wrong_tag_long_ago(void)
{
    if (rank == 1)
        MPI_Send(&value, 1, MPI_INT, 0, 8, WORLD);
    MPI_Barrier(WORLD);
    for (int i = 0; i < 300000; i++) {
        papitrace_region_begin("work");
        papitrace_region_end("work");
    }
    if (rank == 0)
        MPI_Recv(&value, 1, MPI_INT, 1, 7, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
}

const struct mpi_case cases[] = {{"cycle", cycle},
                                 {"wrong_tag", wrong_tag},
                                 {"wrong_comm", wrong_comm},
                                 {"collectives", collectives},
                                 {"skipped_collective", skipped_collective},
                                 {"two_faults", two_faults},
                                 {"computing", computing},
                                 {"polling", polling},
                                 {"sends", sends},
                                 {"many_requests", many_requests},
                                 {"way_out", way_out},
                                 {"wrong_tag_long_ago", wrong_tag_long_ago},
                                 {0}};
