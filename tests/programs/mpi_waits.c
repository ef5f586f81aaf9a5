/* Three ranks, and one region for each way to wait. What arranges their order goes through PMPI,
 * and so is not in the trace. */
#include <papitrace.h>

#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum {
    CUE = 99
};

static int rank, value, results[4];
static MPI_Request cue = MPI_REQUEST_NULL;

/* Call it right before the call that is to wait. A synchronous send ends only once the waiter has
 * entered MPI again, so the late rank is known to come later. */
static void order(int waiter, int late)
{
    static int count;
    char flag[32];
    snprintf(flag, sizeof flag, "waiting-%d", count++);
    if (rank == waiter) {
        PMPI_Irecv(NULL, 0, MPI_INT, late, CUE, WORLD, &cue);
        fclose(fopen(flag, "we"));
    } else if (rank == late) {
        while (access(flag, F_OK) != 0)
            usleep(1000);
        PMPI_Ssend(NULL, 0, MPI_INT, waiter, CUE, WORLD);
        usleep(5000);
    }
}

/* Rank 2 is the last of all. */
static void order_all(void)
{
    order(1, 2);
    order(0, 2);
}

static void late_receiver(void)
{
    order(0, 1);
    if (rank == 0)
        MPI_Ssend(&value, 1, MPI_INT, 1, 0, WORLD);
    if (rank == 1)
        MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void iallreduce(void)
{
    MPI_Request request;
    if (rank < 2)
        MPI_Iallreduce(&value, results, 1, MPI_INT, MPI_SUM, WORLD, &request);
    order_all();
    if (rank == 2)
        MPI_Iallreduce(&value, results, 1, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void wrong_order(void)
{
    if (rank == 1)
        MPI_Send(&value, 1, MPI_INT, 0, 0, WORLD);
    PMPI_Barrier(WORLD);
    order(0, 2);
    if (rank == 2)
        MPI_Send(&value, 1, MPI_INT, 0, 0, WORLD);
    for (int source = 2; rank == 0 && source > 0; source--)
        MPI_Recv(&value, 1, MPI_INT, source, 0, WORLD, MPI_STATUS_IGNORE);
}

static void split(void)
{
    MPI_Comm alone;
    order_all();
    MPI_Comm_split(WORLD, rank, 0, &alone);
}

static void fence(void)
{
    MPI_Win window;
    int *memory;
    MPI_Win_allocate(sizeof *memory, 1, MPI_INFO_NULL, WORLD, &memory, &window);
    order_all();
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

/* In these two, rank 2 is the last, but the waiter does not need it. */
static void scan(void)
{
    order(1, 0);
    usleep(rank == 2 ? 20000 : 0);
    MPI_Scan(&value, results, 1, MPI_INT, MPI_SUM, WORLD);
}

static void neighbours(void)
{
    MPI_Comm line;
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
    order(0, 1);
    usleep(rank == 2 ? 20000 : 0);
    MPI_Neighbor_allgather(&value, 1, MPI_INT, results, 1, MPI_INT, line);
}

/* A pause outlasts the polls before it, however long a busy machine has made those. */
static void poll_in_rounds(int polls_before_pause)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Irecv(&value, 1, MPI_INT, 1, 0, WORLD, &request);
    order(0, 1);
    if (rank == 1)
        MPI_Send(&value, 1, MPI_INT, 0, 0, WORLD);
    for (int is_done = rank > 0; !is_done;) {
        double start = MPI_Wtime();
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
        for (int i = 1; i < polls_before_pause; i++)
            MPI_Iprobe(2, 0, WORLD, &(int){0}, MPI_STATUS_IGNORE);
        if (polls_before_pause > 0)
            usleep(500 + (useconds_t)(1e6 * (MPI_Wtime() - start)));
    }
}

static void polling(void)
{
    poll_in_rounds(0);
}

static void working(void)
{
    poll_in_rounds(100);
}

static void run(const char *name, void (*body)(void))
{
    papitrace_region_begin(name);
    body();
    papitrace_region_end(name);
    PMPI_Wait(&cue, MPI_STATUS_IGNORE);
    PMPI_Barrier(WORLD);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    run("late receiver", late_receiver);
    run("iallreduce", iallreduce);
    run("wrong order", wrong_order);
    run("split", split);
    run("fence", fence);
    run("scan", scan);
    run("neighbours", neighbours);
    run("working", working);

    /* Losing the CPU between two polls looks like work, and may spoil a round. */
    for (int round = 0; round < 10; round++)
        run("polling", polling);
    return MPI_Finalize();
}
