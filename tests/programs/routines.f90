! Routines inside and outside a module, for filters to name.
module grid
contains
  subroutine inner
  end subroutine
  subroutine other
  end subroutine
  subroutine kept
  end subroutine
end module

subroutine outer
end subroutine

program routines
  use grid
  call inner
  call other
  call kept
  call outer
end program
