! Procedures whose names need care. Built with -finstrument-functions.
module shapes
  implicit none
  integer, volatile :: total = 0
  interface
    module subroutine outer()
    end subroutine
  end interface
contains
  subroutine often()
    integer :: i
    do i = 1, 20000
      call helper()
    end do
  contains
    subroutine helper() ! the tiny one
      total = total + 1
    end subroutine
  end subroutine

  subroutine once()
    call helper()
  contains
    subroutine helper() ! the slow one
      integer :: i
      do i = 1, 1000000
        total = total + 1
      end do
    end subroutine
  end subroutine

  subroutine never()
    call helper()
  contains
    subroutine helper() ! the unused one
      total = 0
    end subroutine
  end subroutine
end module

submodule(shapes) inside
contains
  module subroutine outer()
    call hidden()
  end subroutine

  subroutine hidden()
    total = total + 1
  end subroutine
end submodule

subroutine calc_mp_energy()
end subroutine

program namesakes
  use shapes
  call often()
  call once()
  call outer()
  call calc_mp_energy()
end program
