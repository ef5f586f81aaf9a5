! Spends its time in a module procedure.
module physics
  implicit none
contains
  subroutine relax(seconds)
    real, intent(in) :: seconds
    real, volatile :: value
    real :: now
    integer :: i
    now = 0
    value = 0
    do while (now < seconds)
      do i = 1, 500000
        value = value + 1
      end do
      call cpu_time(now)
    end do
  end subroutine
end module

program sampled
  use physics
  call relax(0.3)
  print *, "done"
end program
