/* Requests and communicators whose handles behave in unusual ways. */
#include "mpi_cases.h"

#include <pthread.h>

static char data[100000];

/* The sends are too long to end before they are received, so each start finds the last one busy. */
static void buffered_restarts(void)
{
    static char attached[4 * sizeof data];
    MPI_Request request;
    if (rank == 0) {
        MPI_Buffer_attach(attached, sizeof attached);
        MPI_Bsend_init(data, sizeof data, MPI_BYTE, 1, 1, WORLD, &request);
        for (int i = 0; i < 3; i++) {
            MPI_Start(&request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        MPI_Request_free(&request);
    }
    MPI_Barrier(WORLD);
    for (int i = 0; rank == 1 && i < 3; i++) {
        MPI_Recv(data, sizeof data, MPI_BYTE, 0, 1, WORLD, MPI_STATUS_IGNORE);
        delivered(0, 1, sizeof data);
    }
    if (rank == 0)
        MPI_Buffer_detach(&(void *){NULL}, &(int){0});
}

static void ended_polls(void)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL};
    int flag;
    MPI_Recv_init(data, 1, MPI_BYTE, 1 - rank, 0, WORLD, &requests[1]);
    for (int i = 0; i < 1000; i++) {
        MPI_Test(&requests[i % 2], &flag, MPI_STATUS_IGNORE);
        MPI_Testall(2, requests, &flag, MPI_STATUSES_IGNORE);
        MPI_Request_get_status(requests[0], &flag, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&requests[1]);
}

/* Tags 1 and 3 are too long for their receives. */
static void partial_failures(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (rank == 0) {
        MPI_Send(data, 1, MPI_BYTE, 1, 0, WORLD);
        MPI_Send(data, 8, MPI_BYTE, 1, 1, WORLD);
        MPI_Recv(data, 1, MPI_BYTE, 1, 2, WORLD, MPI_STATUS_IGNORE);
        MPI_Send(data, 8, MPI_BYTE, 1, 3, WORLD);
        return;
    }
    MPI_Request requests[2];
    MPI_Probe(0, 1, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(data, 1, MPI_BYTE, 0, 0, WORLD, &requests[0]);
    MPI_Irecv(data + 1, 1, MPI_BYTE, 0, 1, WORLD, &requests[1]);
    CHECK(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE) != MPI_SUCCESS);
    CHECK(MPI_Sendrecv(data, 1, MPI_BYTE, 0, 2, data + 1, 1, MPI_BYTE, 0, 3, WORLD,
                       MPI_STATUS_IGNORE) != MPI_SUCCESS);
}

struct side {
    int tag;
    MPI_Comm local, bridge;
};

static void *connect_often(void *opaque)
{
    const struct side *side = opaque;
    for (int i = 0; i < 30; i++) {
        MPI_Comm between;
        char arrived[30];
        MPI_Intercomm_create(side->local, 0, side->bridge, 1 - rank, side->tag, &between);
        MPI_Sendrecv(data, i, MPI_BYTE, 0, side->tag, arrived, i, MPI_BYTE, 0, side->tag, between,
                     MPI_STATUS_IGNORE);
        delivered(1 - rank, side->tag, i);
        MPI_Comm_free(&between);
    }
    return NULL;
}

static void threads_connect(void)
{
    struct side sides[2] = {{.tag = 1}, {.tag = 2}};
    pthread_t thread;
    for (int i = 0; i < 2; i++) {
        MPI_Comm_dup(MPI_COMM_SELF, &sides[i].local);
        MPI_Comm_dup(WORLD, &sides[i].bridge);
    }
    pthread_create(&thread, NULL, connect_often, &sides[1]);
    connect_often(&sides[0]);
    pthread_join(thread, NULL);
}

const struct mpi_case cases[] = {{"buffered_restarts", buffered_restarts},
                                 {"ended_polls", ended_polls},
                                 {"partial_failures", partial_failures},
                                 {"threads_connect", threads_connect},
                                 {0}};
