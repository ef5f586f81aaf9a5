/* steps COUNT [PAIRS]: that many steps of one or more regions and an exchange between two ranks.
 * Rank 0 prints the milliseconds that MPI_Finalize took, and its peak memory in MiB. */
#include "timing.h"

#include <mpi.h>
#include <papitrace.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    long pairs = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
    for (long step = argc > 1 ? strtol(argv[1], NULL, 10) : 0; step > 0; step--) {
        papitrace_region_begin("step");
        for (long pair = 1; pair < pairs; pair++) {
            papitrace_region_begin("work");
            papitrace_region_end("work");
        }
        MPI_Sendrecv_replace(&(long){step}, 1, MPI_LONG, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
        papitrace_region_end("step");
    }
    double start = now_ns();
    MPI_Finalize();
    double milliseconds = (now_ns() - start) / 1e6;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (rank == 0)
        printf("%f %f\n", milliseconds, (double)usage.ru_maxrss / 1024);
    return 0;
}
