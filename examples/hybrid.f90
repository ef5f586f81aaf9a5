! The program of hybrid.c, in Fortran.
module rod
    use mpi
    implicit none
    integer, parameter :: cells = 1200
    double precision :: heat(0:cells + 1) = 0, next(cells)
contains
    double precision function smooth(cell)
        integer, intent(in) :: cell
        smooth = (heat(cell - 1) + 2*heat(cell) + heat(cell + 1))/4
    end function

    subroutine relax()
        integer :: cell
        !$omp parallel
        !$omp do schedule(static)
        do cell = 1, cells
            next(cell) = smooth(cell)
        end do
        !$omp do schedule(static)
        do cell = 1, cells
            heat(cell) = next(cell)
        end do
        !$omp end parallel
    end subroutine

    subroutine exchange(rank, ranks)
        integer, intent(in) :: rank, ranks
        integer :: left, right, error
        left = merge(rank - 1, MPI_PROC_NULL, rank > 0)
        right = merge(rank + 1, MPI_PROC_NULL, rank < ranks - 1)
        call MPI_Sendrecv(heat(cells), 1, MPI_DOUBLE_PRECISION, right, 0, heat(0), 1, &
                          MPI_DOUBLE_PRECISION, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
        call MPI_Sendrecv(heat(1), 1, MPI_DOUBLE_PRECISION, left, 1, heat(cells + 1), 1, &
                          MPI_DOUBLE_PRECISION, right, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    end subroutine
end module

program hybrid
    use rod
    implicit none
    integer, parameter :: steps = 5
    integer :: provided, rank, ranks, step, error

    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    if (rank == 0) heat(0) = 100
    do step = 1, steps
        call exchange(rank, ranks)
        call relax()
    end do
    if (rank == 0) print '(a, f0.3, a, i0, a)', 'the first cell has ', heat(1), ' after ', steps, ' steps'
    call MPI_Finalize(error)
end program
