/* messages | messages requests|testany|waitany OUTSTANDING
 *
 * Does the same work through PMPI and through the wrappers, in short alternating slices, and prints
 * the nanoseconds for each. */
#include "timing.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef WITH_CALIPER
#include <caliper/cali.h>
#endif

enum {
    SLICES = 40,
    SLICE_SIZE = 10000
};

static const struct calls {
    int (*send)(const void *, int, MPI_Datatype, int, int, MPI_Comm);
    int (*receive)(void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Status *);
    int (*post)(void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
    int (*wait)(MPI_Request *, MPI_Status *);
    int (*test_any)(int, MPI_Request *, int *, int *, MPI_Status *);
    int (*wait_any)(int, MPI_Request *, int *, MPI_Status *);
} routes[2] = {{PMPI_Send, PMPI_Recv, PMPI_Irecv, PMPI_Wait, PMPI_Testany, PMPI_Waitany},
               {MPI_Send, MPI_Recv, MPI_Irecv, MPI_Wait, MPI_Testany, MPI_Waitany}};

static int rank;
static double payload;
static int outstanding;
static MPI_Request *requests; /* has room for one more */

static void ping_pong(const struct calls *calls)
{
    if (rank == 0)
        calls->send(&payload, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    calls->receive(&payload, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        calls->send(&payload, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
}

/* The outstanding requests are on another communicator, so MPI's own matching does not slow. */
static void complete_a_request(const struct calls *calls)
{
    MPI_Request request;
    calls->post(&payload, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &request);
    PMPI_Send(&(double){0}, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF);
    calls->wait(&request, MPI_STATUS_IGNORE);
}

static void test_in_vain(const struct calls *calls)
{
    int which;
    int found;
    calls->test_any(outstanding, requests, &which, &found, MPI_STATUS_IGNORE);
}

static void wait_for_the_last(const struct calls *calls)
{
    int which;
    calls->post(&payload, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests[outstanding]);
    PMPI_Send(&(double){0}, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF);
    calls->wait_any(outstanding + 1, requests, &which, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
#ifdef WITH_CALIPER
    cali_init();
#endif
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    outstanding = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    requests = calloc((size_t)outstanding + 1, sizeof(MPI_Request));
    for (int i = 0; i < outstanding; i++)
        MPI_Irecv(NULL, 0, MPI_BYTE, rank, 1, MPI_COMM_WORLD, &requests[i]);

    void (*work)(const struct calls *) = outstanding ? complete_a_request : ping_pong;
    if (outstanding && strcmp(argv[1], "testany") == 0)
        work = test_in_vain;
    if (outstanding && strcmp(argv[1], "waitany") == 0)
        work = wait_for_the_last;
    double results[2] = {0};
    for (int turn = -2; turn < 2 * SLICES; turn++) {
        double start = now_ns();
        for (int i = 0; i < SLICE_SIZE; i++)
            work(&routes[turn & 1]);
        results[turn & 1] += turn < 0 ? 0 : (now_ns() - start) / (SLICES * SLICE_SIZE);
    }

    for (int i = 0; i < outstanding; i++) {
        MPI_Send(NULL, 0, MPI_BYTE, rank, 1, MPI_COMM_WORLD);
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    }
    free(requests);
    if (rank == 0)
        printf("%f %f\n", results[0], results[1]);
    return MPI_Finalize();
}
