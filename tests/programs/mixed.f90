! The module, old code without it, and C, all in one trace.
program mixed
  use papitrace
  implicit none
  interface
    subroutine kernel_in_c() bind(C)
    end subroutine
  end interface
  character(len=300) :: padded = "outer", message
  integer :: status, step
  logical :: answer

  call papitrace_set("machine_name ", "Orion ", status)
  call papitrace_init(status)
  call papitrace_is_initialized(answer)
  print *, status, answer
  call papitrace_region_begin(padded)
  call papitrace_region_define("step  ", "mixed.f90 ", 17, step, status)
  call papitrace_region_enter(step)
  call papitrace_region_set_role(step, PAPITRACE_ROLE_LOOP)
  call papitrace_parameter_int("small", -7)
  call papitrace_parameter_int("large", 2_8**40)
  call papitrace_parameter_string("solver ", "cg  ")
  call papitrace_metric_int("cells", " ", 12)
  call papitrace_metric_double("residual", "m", 0.25d0)
  call papitrace_region_sample("step")
  call papitrace_rewind_begin("trial")
  call kernel_in_c()
  call papitrace_rewind_end("trial", .false.)
  call papitrace_recording_disable()
  call papitrace_recording_enabled(answer)
  if (.not. answer) call kernel_in_c()
  call papitrace_recording_enable(status)
  call papitrace_rewind_begin("trial")
  call kernel_in_c()
  call papitrace_rewind_end("trial", .true., status)
  call papitrace_region_leave(step, status=status)
  call old_code()
  call papitrace_region_begin(repeat("x", 280))
  call papitrace_region_end(repeat("x", 280) // "  ")
  call papitrace_region_end("outer", status)
  print *, status
  call papitrace_region_end("outer", status)
  call papitrace_strerror(status, message)
  print *, status == PAPITRACE_ERROR_NOT_OPEN, trim(message)
  call papitrace_finalize()
  call papitrace_is_finalized(answer, status)
  print *, answer
end program

subroutine old_code()
  integer :: step
  call papitrace_region_begin("old   ")
  call papitrace_region_define("step", " ", 0, step)
  call papitrace_region_enter(step)
  call papitrace_region_leave(step)
  call papitrace_parameter_int("small", -1)
  call papitrace_parameter_int64("large", 2_8**40)
  call papitrace_region_end("old")
end subroutine
