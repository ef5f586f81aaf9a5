program high_level
  implicit none
  integer :: results(4) = -1
  call PAPIf_hl_region_begin("solve  ", results(1))
  call PAPIf_hl_read("solve", results(2))
  call PAPIf_hl_region_end("solve", results(3))
  call PAPIf_hl_stop(results(4))
  if (any(results /= 0)) stop 1
end program
