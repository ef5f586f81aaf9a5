/* Heat in a rod, with MPI and OpenMP and without a word about tracing. doc/functions.md uses it.
 * hybrid [STEPS] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CELLS = 1200
};

static double heat[CELLS + 2];
static double next[CELLS + 2];

static double smooth(int cell)
{
    return (heat[cell - 1] + 2 * heat[cell] + heat[cell + 1]) / 4;
}

static void relax(void)
{
#pragma omp parallel
    {
#pragma omp for schedule(static)
        for (int cell = 1; cell <= CELLS; cell++)
            next[cell] = smooth(cell);
#pragma omp for schedule(static)
        for (int cell = 1; cell <= CELLS; cell++)
            heat[cell] = next[cell];
    }
}

static void exchange(int rank, int ranks)
{
    int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int right = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(&heat[CELLS], 1, MPI_DOUBLE, right, 0, &heat[0], 1, MPI_DOUBLE, left, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&heat[1], 1, MPI_DOUBLE, left, 1, &heat[CELLS + 1], 1, MPI_DOUBLE, right, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void give_up(void)
{
    fputs("usage: hybrid [STEPS]\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, 2);
}

int main(int argc, char **argv)
{
    int provided = 0;
    int rank = 0;
    int ranks = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 5;
    if (steps < 1)
        give_up();

    heat[0] = rank == 0 ? 100 : 0;
    for (long step = 0; step < steps; step++) {
        exchange(rank, ranks);
        relax();
    }
    if (rank == 0)
        printf("the first cell has %.3f after %ld steps\n", heat[1], steps);
    MPI_Finalize();
    return 0;
}
