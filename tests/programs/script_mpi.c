/* Commands that call MPI, when the script is built with it. */
#include "script.h"

#ifdef WITH_MPI
#include <mpi.h>
#include <stdio.h>

static int rank = -1;
static char payload[1 << 16];

static int start(char **arguments)
{
    (void)arguments;
    int provided;
    int error = MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);

    /* MPICH makes stdout unbuffered, and then the ranks' lines come out in mingled pieces. */
    static char line[BUFSIZ];
    setvbuf(stdout, line, _IOLBF, sizeof line);
    return error || MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}

static int finish(char **arguments)
{
    (void)arguments;
    return MPI_Finalize();
}

static int abort_job(char **arguments)
{
    (void)arguments;
    return MPI_Abort(MPI_COMM_WORLD, 3);
}

static int on_rank(char **arguments)
{
    if (rank == number(arguments[0]))
        run_block(arguments + 1);
    return 0;
}

static int barrier(char **arguments)
{
    (void)arguments;
    return MPI_Barrier(MPI_COMM_WORLD);
}

/* send RANK BYTES */
static int send_to(char **arguments)
{
    return MPI_Send(payload, (int)number(arguments[1]), MPI_BYTE, (int)number(arguments[0]), 7,
                    MPI_COMM_WORLD);
}

static int receive_from(char **arguments)
{
    return MPI_Recv(payload, sizeof payload, MPI_BYTE, (int)number(arguments[0]), MPI_ANY_TAG,
                    MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
#endif

const struct command mpi_commands[] = {
#ifdef WITH_MPI
    {"mpi_init", 0, 0, start},
    {"mpi_finalize", 0, 0, finish},
    {"mpi_abort", 0, 0, abort_job},
    {"rank", 1, 1, on_rank},
    {"barrier", 0, 0, barrier},
    {"send", 2, 0, send_to},
    {"recv", 1, 0, receive_from},
#endif
    {0},
};
