/* Renders frames of the Mandelbrot set, and is slow in two ways. doc/tutorial.md mends both. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 500,
    FRAMES = 30,
    DEPTH_MAX = 100,
    SCRATCH_BYTES = 40 << 20,
    PAGE_BYTES = 4096
};

static int depth_at(double x, double y)
{
    int depth = 0;
    for (double a = 0, b = 0; depth < DEPTH_MAX && a * a + b * b < 4; depth++) {
        double next = a * a - b * b + x;
        b = 2 * a * b + y;
        a = next;
    }
    return depth;
}

__attribute__((noinline)) static long render(int rank, int ranks, double width)
{
    long sum = 0;
    for (int row = SIDE * rank / ranks; row < SIDE * (rank + 1) / ranks; row++)
        for (int column = 0; column < SIDE; column++)
            sum += depth_at(width * column / SIDE - 1.2, width * row / SIDE);
    return sum;
}

/* This stands for any step that fills a large work array. */
__attribute__((noinline)) static void prepare(volatile char *scratch)
{
    for (int byte = 0; byte < SCRATCH_BYTES; byte += PAGE_BYTES)
        scratch[byte] = 1;
}

int main(int argc, char **argv)
{
    int rank;
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long total = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        char *scratch = malloc(SCRATCH_BYTES);
        if (!scratch)
            abort();
        prepare(scratch);
        free(scratch);
        long sum = render(rank, ranks, 1.5 - frame * 0.005);
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
        total += sum;
    }
    if (rank == 0)
        printf("total depth: %ld\n", total);
    MPI_Finalize();
    return 0;
}
