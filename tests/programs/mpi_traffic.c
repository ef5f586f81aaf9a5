/* mpi_traffic SEED STEPS KILL_AT: random traffic of every kind, the same for a seed. Messages of
 * one channel differ in size, so a wrong pairing shows. Requests stay open across many steps, and
 * rank 1 records far more regions than the others. All ranks die in the step KILL_AT, if it comes.
 */
#include <mpi.h>
#include <papitrace.h>
#include <signal.h>
#include <stdlib.h>

enum {
    LATE_MAX = 24,
    BYTES_MAX = 200,
    SHARED_TAG = 5,
    UNUSED_TAG = 6,
    FIRST_CHANGING_TAG = 100
};

static int rank, size, left, right;
static MPI_Comm comms[2];
static char sent[BYTES_MAX], received[LATE_MAX + 3][BYTES_MAX];
static MPI_Request late[2 * LATE_MAX];
static int late_count;
static MPI_Request barrier = MPI_REQUEST_NULL, persistent[2];
static MPI_Request in_vain = MPI_REQUEST_NULL;
static MPI_Win window;
static int unreceived;
static unsigned long long state;

/* Every rank draws the same numbers. */
static int draw(int limit)
{
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)((state >> 33) % (unsigned)limit);
}

static void complete_late(void)
{
    while (late_count > 0)
        MPI_Wait(&late[--late_count], MPI_STATUS_IGNORE);
}

/* These complete in reverse, long after blocking messages of the same channel. */
static void post_late(MPI_Comm comm)
{
    if (late_count == 2 * LATE_MAX)
        complete_late();
    MPI_Irecv(received[late_count / 2], BYTES_MAX, MPI_BYTE, draw(2) ? left : MPI_ANY_SOURCE,
              SHARED_TAG, comm, &late[late_count]);
    MPI_Isend(sent, draw(BYTES_MAX), MPI_BYTE, right, SHARED_TAG, comm, &late[late_count + 1]);
    late_count += 2;
}

static void exchange(MPI_Comm comm, int tag)
{
    MPI_Sendrecv(sent, draw(BYTES_MAX), MPI_BYTE, right, tag, received[LATE_MAX], BYTES_MAX,
                 MPI_BYTE, left, tag, comm, MPI_STATUS_IGNORE);
}

static void receive_backlog(int keep)
{
    for (; unreceived > keep; unreceived--)
        MPI_Recv(received[LATE_MAX], BYTES_MAX, MPI_BYTE, right, 1, comms[0], MPI_STATUS_IGNORE);
}

static void collective(MPI_Comm comm)
{
    int value = 0;
    if (draw(2))
        MPI_Bcast(&value, 1, MPI_INT, draw(size), comm);
    else
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, comm);
}

static void cancel_and_post_anew(MPI_Comm comm)
{
    if (in_vain != MPI_REQUEST_NULL) {
        MPI_Cancel(&in_vain);
        MPI_Wait(&in_vain, MPI_STATUS_IGNORE);
    }
    if (comm != MPI_COMM_NULL)
        MPI_Irecv(received[LATE_MAX + 2], BYTES_MAX, MPI_BYTE, left, UNUSED_TAG, comm, &in_vain);
}

static void exchange_by_probe(MPI_Comm comm)
{
    MPI_Message message;
    MPI_Bsend(sent, draw(BYTES_MAX), MPI_BYTE, right, SHARED_TAG, comm);
    MPI_Mprobe(left, SHARED_TAG, comm, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(received[LATE_MAX], BYTES_MAX, MPI_BYTE, &message, MPI_STATUS_IGNORE);
}

static void take_step(int step)
{
    MPI_Comm comm = comms[draw(2)];
    switch (draw(11)) {
    case 0:
        post_late(comms[0]);
        break;
    case 1:
        exchange(comm, SHARED_TAG);
        break;
    case 2:
        exchange(comm, FIRST_CHANGING_TAG + step);
        break;
    case 3:
        MPI_Bsend(sent, draw(BYTES_MAX), MPI_BYTE, left, 1, comms[0]);
        unreceived++;
        receive_backlog(10 + draw(10));
        break;
    case 4:
        MPI_Startall(2, persistent);
        MPI_Waitall(2, persistent, MPI_STATUSES_IGNORE);
        break;
    case 5:
        if (barrier == MPI_REQUEST_NULL)
            MPI_Ibarrier(comms[1], &barrier);
        else
            MPI_Wait(&barrier, MPI_STATUS_IGNORE);
        break;
    case 6:
        cancel_and_post_anew(comm);
        break;
    case 7:
        exchange_by_probe(comm);
        break;
    case 8:
        MPI_Put(sent, 1, MPI_BYTE, right, 0, 1, MPI_BYTE, window);
        MPI_Win_fence(0, window);
        break;
    default:
        collective(comm);
    }
}

int main(int argc, char **argv)
{
    static char attached[1 << 20];
    MPI_Init(&argc, &argv);
    state = strtoull(argv[1], NULL, 10);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Buffer_attach(attached, sizeof attached);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
    comms[0] = MPI_COMM_WORLD;
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
    MPI_Recv_init(received[LATE_MAX + 1], BYTES_MAX, MPI_BYTE, left, 2, comms[1], &persistent[0]);
    MPI_Send_init(sent, 17, MPI_BYTE, right, 2, comms[1], &persistent[1]);
    void *exposed;
    MPI_Win_allocate(BYTES_MAX, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
    MPI_Win_fence(0, window);

    papitrace_region work = papitrace_region_define("work", NULL, 0);
    papitrace_region_begin("main");
    for (int step = 0; step < strtol(argv[2], NULL, 10); step++) {
        if (step == strtol(argv[3], NULL, 10))
            raise(SIGKILL);
        take_step(step);
        for (int i = 0; i < (rank == 1 ? 6 : 1); i++) {
            papitrace_region_enter(work);
            papitrace_region_leave(work);
        }
    }
    complete_late();
    receive_backlog(0);
    MPI_Wait(&barrier, MPI_STATUS_IGNORE);
    cancel_and_post_anew(MPI_COMM_NULL);
    MPI_Win_free(&window);
    papitrace_region_end("main");
    return MPI_Finalize();
}
