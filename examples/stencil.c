/* Heat diffusion on a plate that is split into strips, one for each rank.
 *
 * The split is unfair on purpose: rank 2 gets three times as many rows. The trace shows it in
 * "compute", and shows the other ranks waiting for it in MPI. */
#include <papitrace.h>

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COLUMNS = 1024,
    FAIR_ROWS = 256,
    STEPS = 40,
    OVERLOADED_RANK = 2
};

typedef double row[COLUMNS];

static void exchange_halos(row *strip, int rows, int above, int below)
{
    papitrace_region_begin("exchange");
    MPI_Sendrecv(strip[1], COLUMNS, MPI_DOUBLE, above, 0, strip[rows + 1], COLUMNS, MPI_DOUBLE,
                 below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(strip[rows], COLUMNS, MPI_DOUBLE, below, 1, strip[0], COLUMNS, MPI_DOUBLE, above,
                 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    papitrace_region_end("exchange");
}

/* Returns the sum of the squared changes. */
static double relax(row *next, row *strip, int rows)
{
    papitrace_region compute = papitrace_region_define("compute", __FILE__, __LINE__);
    papitrace_region_enter(compute);
    double change = 0;
    for (int i = 1; i <= rows; i++) {
        for (int j = 1; j < COLUMNS - 1; j++) {
            next[i][j] =
                (strip[i - 1][j] + strip[i + 1][j] + strip[i][j - 1] + strip[i][j + 1]) / 4;
            change += (next[i][j] - strip[i][j]) * (next[i][j] - strip[i][j]);
        }
    }
    papitrace_region_leave(compute);
    return change;
}

static row *new_strip(int rows, double edge_heat)
{
    row *strip = malloc((size_t)(rows + 2) * sizeof *strip);
    if (!strip)
        abort();
    for (int i = 0; i < rows + 2; i++)
        for (int j = 0; j < COLUMNS; j++)
            strip[i][j] = j == 0 ? edge_heat : 20;
    return strip;
}

int main(int argc, char **argv)
{
    int rank;
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int rows = rank == OVERLOADED_RANK ? 3 * FAIR_ROWS : FAIR_ROWS;

    papitrace_region_begin("setup");
    double edge_heat = 100;
    MPI_Bcast(&edge_heat, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    row *strips[2] = {new_strip(rows, edge_heat), new_strip(rows, edge_heat)};
    papitrace_region_end("setup");

    double residual = 0;
    for (int step = 0; step < STEPS; step++) {
        papitrace_region_begin("step");
        exchange_halos(strips[step % 2], rows, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                       rank + 1 < size ? rank + 1 : MPI_PROC_NULL);
        double change = relax(strips[1 - step % 2], strips[step % 2], rows);
        MPI_Allreduce(&change, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        papitrace_region_end("step");
    }
    if (rank == 0)
        printf("residual after %d steps: %.3f\n", STEPS, residual);

    free(strips[0]);
    free(strips[1]);
    MPI_Finalize();
    return 0;
}
