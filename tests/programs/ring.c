/* Makes the same MPI calls as ring.F90. */
#include <mpi.h>
#include <stddef.h>

int main(void)
{
    int rank;
    int size;
    int which[2];
    int done;
    int out[8] = {0};
    int in[8];
    MPI_Comm ring;
    MPI_File file;
    MPI_Request requests[2];
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &ring);
    MPI_Comm_set_name(ring, "ring");
    MPI_Comm_rank(ring, &rank);
    int next = (rank + 1) % size;

    MPI_Sendrecv(out, 1, MPI_INT, next, 1, in, 8, MPI_INT, MPI_ANY_SOURCE, 1, ring,
                 MPI_STATUS_IGNORE);
    for (int tag = 2; tag <= 4; tag++) {
        MPI_Isend(out, tag, MPI_INT, next, tag, ring, &requests[0]);
        MPI_Irecv(in, 8, MPI_INT, MPI_ANY_SOURCE, tag, ring, &requests[1]);
        if (tag == 2) {
            MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
            continue;
        }
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        if (tag == 3)
            MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE);
        else
            MPI_Waitsome(2, requests, &done, which, MPI_STATUSES_IGNORE);
    }
    MPI_Iprobe(MPI_ANY_SOURCE, 9, ring, &done, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, out, 2, MPI_INT, MPI_SUM, ring);
    MPI_File_open(ring, "ring.dat", MPI_MODE_WRONLY | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, 0, out, 2, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Comm_free(&ring);
    return MPI_Finalize();
}
