#include "mpi_cases.h"

#include <string.h>

int rank, size;
const char *program;
FILE *facts;

void delivered(int source, int tag, long long bytes)
{
    fprintf(facts, "message %d %d %d %lld\n", source, rank, tag, bytes);
}

void pass_around(MPI_Comm comm, int tag)
{
    if (comm == MPI_COMM_NULL)
        return;
    int own;
    int members;
    int sender = -1;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &members);
    MPI_Sendrecv(&rank, 1, MPI_INT, (own + 1) % members, tag, &sender, 1, MPI_INT, MPI_ANY_SOURCE,
                 tag, comm, MPI_STATUS_IGNORE);
    delivered(sender, tag, sizeof sender);
    MPI_Barrier(comm);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    program = argv[0];
    int provided = MPI_THREAD_MULTIPLE;
    if (strstr(argv[1], "threads"))
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    else
        MPI_Init(&argc, &argv);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);

    char name[32];
    snprintf(name, sizeof name, "facts-%d", rank);
    facts = fopen(name, "a");
    const struct mpi_case *chosen = cases;
    while (chosen->name && strcmp(chosen->name, argv[1]) != 0)
        chosen++;
    CHECK(chosen->name && facts);
    chosen->run();
    MPI_Finalize();
    return fclose(facts);
}
