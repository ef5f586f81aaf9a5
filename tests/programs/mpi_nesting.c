/* Built with -finstrument-functions. On rank 0, a thread other than the main one calls the first
 * collective; the second has an operation that is traced inside it, and rank 0 comes late to it. */
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

#define UNTRACED __attribute__((no_instrument_function))

// NOLINTNEXTLINE(readability-non-const-parameter)
static void add(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)count, (void)type;
    *(int *)out += *(int *)in;
}

UNTRACED static void *meet(void *unused)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return unused;
}

UNTRACED int main(void)
{
    int rank;
    int level;
    int sum = 1;
    MPI_Op operation;
    pthread_t thread;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Op_create(add, 1, &operation);
    if (rank > 0)
        meet(NULL);
    else if (pthread_create(&thread, NULL, meet, NULL) == 0)
        pthread_join(thread, NULL);
    for (int round = 0; round < 2; round++) {
        usleep(rank == 0 ? 50000 : 0);
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, operation, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
