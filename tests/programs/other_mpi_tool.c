/* Stands for a tool such as Darshan, which a site preloads. It prints the calls that it sees. */
#include <mpi.h>
#include <stdio.h>

static int sends;

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    puts("tool starts");
    return PMPI_Init_thread(argc, argv, required, provided);
}

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    sends++;
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Finalize(void)
{
    int result = PMPI_Finalize();
    printf("tool saw %d sends\n", sends);
    return result;
}
