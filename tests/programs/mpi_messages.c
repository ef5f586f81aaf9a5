/* Point-to-point scenarios for two ranks, in which rank 0 mostly sends. */
#include "mpi_cases.h"

#include <papitrace.h>
#include <pthread.h>
#include <unistd.h>

static char data[1 << 20];
static char space[16][1 << 16];

static void arrived(const MPI_Status *status)
{
    int bytes;
    MPI_Get_count(status, MPI_BYTE, &bytes);
    delivered(status->MPI_SOURCE, status->MPI_TAG, bytes);
}

static void post_receives(int count, MPI_Request *requests)
{
    for (int i = 0; rank == 1 && i < count; i++)
        MPI_Irecv(space[i], sizeof space[i], MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD,
                  &requests[i]);
    MPI_Barrier(WORLD);
}

static void finish_receives(int count, MPI_Request *requests)
{
    MPI_Status statuses[16];
    MPI_Waitall(count, requests, statuses);
    for (int i = 0; i < count; i++)
        arrived(&statuses[i]);
}

static void modes(void)
{
    MPI_Request requests[8];
    MPI_Buffer_attach(data, sizeof data);
    post_receives(8, requests);
    if (rank == 0) {
        MPI_Send(space, 1, MPI_INT, 1, 0, WORLD);
        MPI_Bsend(space, 2, MPI_INT, 1, 1, WORLD);
        MPI_Ssend(space, 3, MPI_INT, 1, 2, WORLD);
        MPI_Rsend(space, 4, MPI_INT, 1, 3, WORLD);
        MPI_Isend(space, 5, MPI_INT, 1, 4, WORLD, &requests[0]);
        MPI_Ibsend(space, 6, MPI_INT, 1, 5, WORLD, &requests[1]);
        MPI_Issend(space, 7, MPI_INT, 1, 6, WORLD, &requests[2]);
        MPI_Irsend(space, 8000, MPI_INT, 1, 7, WORLD, &requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    } else {
        finish_receives(8, requests);
    }
    MPI_Sendrecv_replace(space, 9, MPI_BYTE, 1 - rank, 8, 1 - rank, 8, WORLD, MPI_STATUS_IGNORE);
    delivered(1 - rank, 8, 9);
    void *address;
    int length;
    MPI_Buffer_detach(&address, &length);
}

/* Ends some of the requests with one of the eight Wait and Test forms, and says how many. */
static int complete_some(int form, int count, MPI_Request *requests, int finished)
{
    int flag = 1;
    int done = 1;
    int which[40];
    if (form == 0)
        MPI_Wait(&requests[finished], MPI_STATUS_IGNORE);
    if (form == 1)
        MPI_Test(&requests[finished], &flag, MPI_STATUS_IGNORE);
    if (form == 2)
        MPI_Waitany(count, requests, which, MPI_STATUS_IGNORE);
    if (form == 3)
        MPI_Testany(count, requests, which, &flag, MPI_STATUS_IGNORE);
    if (form == 4)
        MPI_Waitsome(count, requests, &done, which, MPI_STATUSES_IGNORE);
    if (form == 5)
        MPI_Testsome(count, requests, &done, which, MPI_STATUSES_IGNORE);
    if (form == 6)
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    if (form == 7)
        MPI_Testall(count, requests, &flag, MPI_STATUSES_IGNORE);
    return !flag ? 0 : form >= 6 ? count : done;
}

static void completions(void)
{
    for (int tag = 0; tag < 16; tag++) {
        MPI_Request requests[40];
        int count = tag < 8 ? 4 : 40;
        for (int i = 0; i < count; i += 2) {
            MPI_Irecv(&space[0][i * 64], 128, MPI_BYTE, 1 - rank, tag, WORLD, &requests[i]);
            MPI_Isend(data, i, MPI_BYTE, 1 - rank, tag, WORLD, &requests[i + 1]);
            delivered(1 - rank, tag, i);
        }
        for (int finished = 0; finished < count;)
            finished += complete_some(tag % 8, count, requests, finished);
        complete_some(tag % 8, count, requests, 0);
    }
}

static void persistent(void)
{
    MPI_Request requests[5];
    MPI_Buffer_attach(data, sizeof data);
    for (int tag = 0; rank == 1 && tag < 4; tag++)
        MPI_Recv_init(space[tag], 100, MPI_BYTE, 0, tag, WORLD, &requests[tag]);
    if (rank == 0) {
        MPI_Send_init(space, 10, MPI_BYTE, 1, 0, WORLD, &requests[0]);
        MPI_Bsend_init(space, 11, MPI_BYTE, 1, 1, WORLD, &requests[1]);
        MPI_Ssend_init(space, 12, MPI_BYTE, 1, 2, WORLD, &requests[2]);
        MPI_Rsend_init(space, 13, MPI_BYTE, 1, 3, WORLD, &requests[3]);
    }
    MPI_Send_init(space, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[4]);
    for (int round = 0; round < 3; round++) {
        if (rank == 1)
            MPI_Startall(5, requests);
        MPI_Barrier(WORLD);
        for (int i = 0; rank == 0 && i < 5; i++)
            MPI_Start(&requests[i]);
        MPI_Waitall(5, requests, MPI_STATUSES_IGNORE);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        for (int tag = 0; rank == 1 && tag < 4; tag++)
            delivered(0, tag, 10 + tag);
    }
    for (int i = 0; i < 5; i++)
        MPI_Request_free(&requests[i]);
}

static void cancel_and_free(void)
{
    MPI_Request request;
    MPI_Status status;
    int cancelled = 0;
    MPI_Irecv(space, 1, MPI_BYTE, 1 - rank, 99, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(cancelled);

    MPI_Isend(data, 60000, MPI_BYTE, 1 - rank, 1, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Irecv(space, 60000, MPI_BYTE, 1 - rank, 1, WORLD, &request);
    for (int complete = 0; !complete;)
        MPI_Request_get_status(request, &complete, &status);
    MPI_Request_free(&request);
    arrived(&status);
    MPI_Barrier(WORLD);
}

/* The messages differ in size, and are received in another order than they were matched. */
static void matched_probes(void)
{
    MPI_Message messages[3];
    MPI_Request request;
    for (int bytes = 1; rank == 0 && bytes <= 3; bytes++)
        MPI_Send(data, bytes, MPI_BYTE, 1, 5, WORLD);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &messages[2], MPI_STATUS_IGNORE);
    MPI_Mrecv(space, 1, MPI_BYTE, &messages[2], MPI_STATUS_IGNORE);
    if (rank == 0)
        return;
    MPI_Probe(0, 5, WORLD, MPI_STATUS_IGNORE);
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &messages[0], MPI_STATUS_IGNORE);
    for (int found = 0; !found;)
        MPI_Improbe(0, 5, WORLD, &found, &messages[1], MPI_STATUS_IGNORE);
    MPI_Recv(space, 9, MPI_BYTE, 0, 5, WORLD, MPI_STATUS_IGNORE);
    MPI_Imrecv(space, 9, MPI_BYTE, &messages[1], &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Mrecv(space, 9, MPI_BYTE, &messages[0], MPI_STATUS_IGNORE);
    for (int bytes = 1; bytes <= 3; bytes++)
        delivered(0, 5, bytes);
}

static void null_peers(void)
{
    MPI_Request requests[4];
    MPI_Send(data, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(space, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(space, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Isend(data, 1, MPI_BYTE, 1 - rank, 0, WORLD, &requests[1]);
    MPI_Isend(data, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[2]);
    MPI_Ibarrier(MPI_COMM_SELF, &requests[3]);
    MPI_Recv(space, 1, MPI_BYTE, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
    for (int i = 3; i >= 0; i--)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    delivered(1 - rank, 0, 1);
    pass_around(MPI_COMM_SELF, 1);
}

/* The receive gets only part of an element, of a type that is freed before it completes. */
static void datatypes(void)
{
    MPI_Datatype strided;
    MPI_Request requests[2];
    MPI_Type_vector(5, 2, 7, MPI_DOUBLE, &strided);
    MPI_Type_commit(&strided);
    MPI_Irecv(space, 3, strided, 1 - rank, 0, WORLD, &requests[0]);
    if (rank == 0)
        MPI_Isend(data, 2, strided, 1, 0, WORLD, &requests[1]);
    else
        MPI_Isend(data, 13, MPI_DOUBLE, 0, 0, WORLD, &requests[1]);
    MPI_Type_free(&strided);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    delivered(1 - rank, 0, rank == 0 ? 104 : 160);
}

static void huge(void)
{
    const int mebibytes = 2049;
    MPI_Datatype mebibyte;
    MPI_Type_contiguous(1 << 20, MPI_BYTE, &mebibyte);
    MPI_Type_commit(&mebibyte);
    char *buffer = calloc(mebibytes, 1 << 20);
    CHECK(buffer);
    if (rank == 0) {
        MPI_Send(buffer, mebibytes, mebibyte, 1, 0, WORLD);
    } else {
        MPI_Recv(buffer, mebibytes, mebibyte, 0, 0, WORLD, MPI_STATUS_IGNORE);
        delivered(0, 0, (long long)mebibytes << 20);
    }
    free(buffer);
    MPI_Type_free(&mebibyte);
}

/* More records in one call than a window holds. */
static void many_requests(void)
{
    enum {
        COUNT = 12000
    };
    static MPI_Request requests[COUNT];
    for (int i = 0; i < COUNT; i++) {
        if (rank == 0) {
            MPI_Send_init(data, i % 50, MPI_BYTE, 1, 30000, WORLD, &requests[i]);
        } else {
            MPI_Irecv(&data[i * 50], 50, MPI_BYTE, 0, 30000, WORLD, &requests[i]);
            delivered(0, 30000, i % 50);
        }
    }
    MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Startall(COUNT, requests);
    MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; rank == 0 && i < COUNT; i++)
        MPI_Request_free(&requests[i]);
}

static void *wait_for(void *request)
{
    MPI_Wait(request, MPI_STATUS_IGNORE);
    return NULL;
}

static void *exchange(void *opaque)
{
    int tag = *(int *)opaque;
    for (int i = 0; i < 150; i++) {
        MPI_Request requests[2];
        MPI_Irecv(space[tag], 200, MPI_BYTE, 1 - rank, tag, WORLD, &requests[0]);
        MPI_Isend(data, i, MPI_BYTE, 1 - rank, tag, WORLD, &requests[1]);
        for (int done = 0; !done; sched_yield())
            MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
        delivered(1 - rank, tag, i);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t workers[4];
    int tags[] = {0, 1, 2};
    MPI_Request request;
    MPI_Irecv(space[9], 1, MPI_BYTE, 1 - rank, 9, WORLD, &request);
    for (int i = 0; i < 3; i++)
        pthread_create(&workers[i], NULL, exchange, &tags[i]);
    for (int i = 0; i < 3; i++)
        pthread_join(workers[i], NULL);
    pthread_create(&workers[3], NULL, wait_for, &request);
    MPI_Send(data, 1, MPI_BYTE, 1 - rank, 9, WORLD);
    pthread_join(workers[3], NULL);
    delivered(1 - rank, 9, 1);
}

static void polling(void)
{
    MPI_Request request;
    int flag = 0;
    int which;
    MPI_Irecv(space, 1, MPI_BYTE, 1 - rank, 0, WORLD, &request);
    papitrace_region_begin("work");
    for (int i = 0; i < 3000; i++) {
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
        MPI_Iprobe(MPI_ANY_SOURCE, 1, WORLD, &flag, MPI_STATUS_IGNORE);
        if (i % 30 == 0) {
            MPI_Testany(1, &request, &which, &flag, MPI_STATUS_IGNORE);
            usleep(1000);
        }
    }
    papitrace_region_end("work");
    MPI_Barrier(WORLD);
    MPI_Send(data, 1, MPI_BYTE, 1 - rank, 0, WORLD);
    for (flag = 0; !flag; usleep(100))
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    delivered(1 - rank, 0, 1);
}

static int handler_calls;

static void count_error(MPI_Comm *comm, int *code, ...) // NOLINT(readability-non-const-parameter)
{
    (void)comm, (void)code;
    handler_calls++;
}

static void state_result(int result)
{
    int kind;
    MPI_Error_class(result, &kind);
    fprintf(facts, "result %d %d\n", kind, handler_calls);
}

static void errors(void)
{
    MPI_Errhandler handler;
    MPI_Request request;
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    state_result(MPI_Send(data, 1, MPI_BYTE, 77, 0, WORLD));
    state_result(MPI_Send(data, 1, MPI_DATATYPE_NULL, 0, 0, WORLD));
    state_result(MPI_Send(data, 1, MPI_BYTE, 0, 0, MPI_COMM_NULL));
    state_result(MPI_Isend(data, -1, MPI_BYTE, 0, 0, WORLD, &request));
    state_result(MPI_Bcast(data, 1, MPI_BYTE, 77, WORLD));
    state_result(MPI_Wait(NULL, MPI_STATUS_IGNORE));
    state_result(MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE));

    MPI_Irecv(space, 1, MPI_BYTE, 1 - rank, 0, WORLD, &request);
    MPI_Send(data, 8, MPI_BYTE, 1 - rank, 0, WORLD);
    state_result(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MPI_Irecv(space, 1, MPI_BYTE, 1 - rank, 1, WORLD, &request);
    MPI_Send(data, 1, MPI_BYTE, 1 - rank, 1, WORLD);
    state_result(MPI_Wait(&request, MPI_STATUS_IGNORE));
}

const struct mpi_case cases[] = {{"modes", modes},
                                 {"completions", completions},
                                 {"persistent", persistent},
                                 {"cancel_and_free", cancel_and_free},
                                 {"matched_probes", matched_probes},
                                 {"null_peers", null_peers},
                                 {"datatypes", datatypes},
                                 {"huge", huge},
                                 {"many_requests", many_requests},
                                 {"threads", threads},
                                 {"polling", polling},
                                 {"errors", errors},
                                 {0}};
