! Regions in Fortran: gfortran pendulum.f90 $(pkg-config --cflags --libs papitrace)
program pendulum
  use papitrace
  implicit none
  double precision :: angle = 1, speed = 0
  integer :: swing, second, tick

  call papitrace_region_define("swing", "pendulum.f90", 11, swing)
  call papitrace_region_begin("simulate")
  do second = 1, 10
    call papitrace_region_enter(swing)
    do tick = 1, 100000
      speed = speed - 9.81d0 * sin(angle) * 1d-5
      angle = angle + speed * 1d-5
    end do
    call papitrace_region_leave(swing)
  end do
  call papitrace_region_end("simulate")
  print "(a, f6.3)", "angle after ten seconds: ", angle
end program
