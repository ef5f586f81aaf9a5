/* victim STEPS: a threaded MPI job to be killed. Each thread visits the regions r0 to r6 in turn,
 * and confirms in the file "confirmed" how many of those calls have returned. */
#include <fcntl.h>
#include <mpi.h>
#include <papitrace.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* One row for each rank. */
static struct row {
    _Atomic long pid, calls[2], messages;
} * own;

static long steps;
static int rank;

static void *visit_regions(void *calls)
{
    static const char *const names[] = {"r0", "r1", "r2", "r3", "r4", "r5", "r6"};
    for (long step = 0; step < steps; step++) {
        papitrace_region_begin(names[step % 7]);
        *(_Atomic long *)calls = 2 * step + 1;
        papitrace_region_end(names[step % 7]);
        *(_Atomic long *)calls = 2 * step + 2;
        if (calls == &own->calls[0] && step % 20000 == 0) {
            MPI_Sendrecv_replace(&(int){0}, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD,
                                 MPI_STATUS_IGNORE);
            own->messages++;
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    steps = strtol(argv[1], NULL, 10);
    own = mmap(NULL, 2 * sizeof *own, PROT_READ | PROT_WRITE, MAP_SHARED, open("confirmed", O_RDWR),
               0);
    own += rank;
    own->pid = getpid();

    pthread_t worker;
    pthread_create(&worker, NULL, visit_regions, &own->calls[1]);
    visit_regions(&own->calls[0]);
    pthread_join(worker, NULL);
    return MPI_Finalize();
}
