! Makes the same MPI calls as ring.c, through the binding that -DMPIF_H, -DUSE_MPI or -DF08 picks.
#ifdef F08
#define HANDLE(kind) type(kind)
#define ERROR
#define ONLY_ERROR
#else
#define HANDLE(kind) integer
#define ERROR , error
#define ONLY_ERROR error
#endif
program ring_program
#if defined(F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#ifdef MPIF_H
  include "mpif.h"
#endif
  integer :: rank, size, next, tag, which(2), done, error
  integer, asynchronous :: out(8) = 0, in(8)
  logical :: found
  character(len=20) :: name = "ring.dat"
  HANDLE(MPI_Comm) :: ring
  HANDLE(MPI_File) :: file
  HANDLE(MPI_Request) :: requests(2)

  call MPI_Init(ONLY_ERROR)
  call MPI_Comm_size(MPI_COMM_WORLD, size ERROR)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank ERROR)
  error = -1
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, ring, error)
  if (error /= MPI_SUCCESS) stop 1
  call MPI_Comm_set_name(ring, "ring   " ERROR)
  call MPI_Comm_rank(ring, rank ERROR)
  next = mod(rank + 1, size)

  call MPI_Sendrecv(out, 1, MPI_INTEGER, next, 1, in, 8, MPI_INTEGER, MPI_ANY_SOURCE, 1, ring, &
                    MPI_STATUS_IGNORE ERROR)
  do tag = 2, 4
    call MPI_Isend(out, tag, MPI_INTEGER, next, tag, ring, requests(1) ERROR)
    call MPI_Irecv(in, 8, MPI_INTEGER, MPI_ANY_SOURCE, tag, ring, requests(2) ERROR)
    if (tag == 2) then
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE ERROR)
      cycle
    end if
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE ERROR)
    if (tag == 3) then
      call MPI_Waitany(2, requests, which(1), MPI_STATUS_IGNORE ERROR)
    else
      call MPI_Waitsome(2, requests, done, which, MPI_STATUSES_IGNORE ERROR)
    end if
  end do
  call MPI_Iprobe(MPI_ANY_SOURCE, 9, ring, found, MPI_STATUS_IGNORE ERROR)
  call MPI_Allreduce(MPI_IN_PLACE, out, 2, MPI_INTEGER, MPI_SUM, ring ERROR)
  call MPI_File_open(ring, name, MPI_MODE_WRONLY + MPI_MODE_CREATE, MPI_INFO_NULL, file ERROR)
  call MPI_File_write_at(file, 0_MPI_OFFSET_KIND, out, 2, MPI_INTEGER, MPI_STATUS_IGNORE ERROR)
  call MPI_File_close(file ERROR)
  call MPI_Comm_free(ring ERROR)
  call MPI_Finalize(ONLY_ERROR)
end program
