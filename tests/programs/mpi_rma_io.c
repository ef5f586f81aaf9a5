/* One-sided communication and MPI-IO, for two ranks. */
#include "mpi_cases.h"

static int local[64], fetched[64];
static MPI_Request request;

static void active_target(MPI_Win win, int peer)
{
    MPI_Win_fence(0, win);
    MPI_Put(local, 3, MPI_INT, peer, 0, 3, MPI_INT, win);
    MPI_Get(fetched, 2, MPI_INT, peer, 8, 2, MPI_INT, win);
    MPI_Put(local, 3, MPI_INT, MPI_PROC_NULL, 0, 3, MPI_INT, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);

    MPI_Group everyone;
    MPI_Group other;
    MPI_Comm_group(WORLD, &everyone);
    MPI_Group_incl(everyone, 1, &peer, &other);
    for (int round = 0; round < 2; round++) {
        MPI_Win_post(other, 0, win);
        MPI_Win_start(other, 0, win);
        MPI_Accumulate(local, 4, MPI_INT, peer, 0, 4, MPI_INT, MPI_SUM, win);
        MPI_Win_complete(win);
        for (int done = round; !done;)
            MPI_Win_test(win, &done);
        if (round)
            MPI_Win_wait(win);
    }
    MPI_Group_free(&other);
    MPI_Group_free(&everyone);
}

static void passive_target(MPI_Win win, int peer)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, win);
    MPI_Fetch_and_op(local, fetched, MPI_INT, peer, 0, MPI_SUM, win);
    MPI_Win_flush(peer, win);
    MPI_Compare_and_swap(local, local + 1, fetched, MPI_INT, peer, 0, win);
    MPI_Win_unlock(peer, win);
    MPI_Barrier(WORLD);

    MPI_Win_lock_all(0, win);
    MPI_Rput(local, 5, MPI_INT, peer, 0, 5, MPI_INT, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Get_accumulate(NULL, 0, MPI_INT, fetched, 6, MPI_INT, peer, 8, 6, MPI_INT, MPI_NO_OP, win);
    MPI_Win_flush_local_all(win);
    MPI_Win_sync(win);
    MPI_Win_unlock_all(win);
}

static void one_sided(void)
{
    int *base;
    MPI_Win win;
    MPI_Win_allocate(sizeof local, sizeof(int), MPI_INFO_NULL, WORLD, &base, &win);
    MPI_Win_set_name(win, "halo");
    active_target(win, 1 - rank);
    passive_target(win, 1 - rank);
    MPI_Win_free(&win);
    MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, WORLD, &base, &win);
    MPI_Win_free(&win);
}

static void files(void)
{
    MPI_File file;
    MPI_Offset own = rank * 100;
    MPI_File_open(WORLD, "shared.dat", MPI_MODE_RDWR | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, own, local, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_at_all(file, own, local, 2, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, own, local, 3, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_write_at_all_begin(file, own, local, 4, MPI_INT);
    MPI_File_write_at_all_end(file, local, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_seek(file, 108, MPI_SEEK_SET);
    MPI_File_read(file, fetched, 10, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);

    const char *name = rank ? "one.dat" : "zero.dat";
    MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_WRONLY | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
    MPI_File_close(&file);
    MPI_File_delete(name, MPI_INFO_NULL);
}

const struct mpi_case cases[] = {{"one_sided", one_sided}, {"files", files}, {0}};
