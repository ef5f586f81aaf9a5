! papitrace for Fortran: the calls of papitrace.h as subroutines, each with an optional status.
! Trailing blanks in names are ignored. A region's handle is a 32-bit integer.
!
! The module has no code, so with another compiler just compile this file and link -lpapitrace.
module papitrace
  use, intrinsic :: iso_fortran_env, only: int32, int64, real64
  implicit none
  private :: int32, int64, real64

  integer(int32), parameter :: PAPITRACE_OK = 0
  integer(int32), parameter :: PAPITRACE_ERROR_ARGUMENT = -1
  integer(int32), parameter :: PAPITRACE_ERROR_NOT_OPEN = -2
  integer(int32), parameter :: PAPITRACE_ERROR_FINALIZED = -3
  integer(int32), parameter :: PAPITRACE_ERROR_BUSY = -4
  integer(int32), parameter :: PAPITRACE_ERROR_LIMIT = -5
  integer(int32), parameter :: PAPITRACE_ERROR_MEMORY = -6
  integer(int32), parameter :: PAPITRACE_ERROR_OUTPUT = -7
  integer(int32), parameter :: PAPITRACE_ERROR_TOO_LATE = -8
  integer(int32), parameter :: PAPITRACE_ROLE_FUNCTION = 0
  integer(int32), parameter :: PAPITRACE_ROLE_LOOP = 1
  integer(int32), parameter :: PAPITRACE_ROLE_PHASE = 2

  interface papitrace_region_begin
    subroutine papitrace_f_region_begin(name, status)
      import
      character(len=*), intent(in) :: name
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_region_end
    subroutine papitrace_f_region_end(name, status)
      import
      character(len=*), intent(in) :: name
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_region_define
    subroutine papitrace_f_region_define(name, file, line, region, status)
      import
      character(len=*), intent(in) :: name
      character(len=*), intent(in) :: file
      integer(int32), intent(in) :: line
      integer(int32), intent(out) :: region
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_region_enter
    subroutine papitrace_f_region_enter(region, status)
      import
      integer(int32), intent(in) :: region
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_region_leave
    subroutine papitrace_f_region_leave(region, status)
      import
      integer(int32), intent(in) :: region
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_region_sample
    subroutine papitrace_f_region_sample(name, status)
      import
      character(len=*), intent(in) :: name
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_region_set_role
    subroutine papitrace_f_region_set_role(region, role, status)
      import
      integer(int32), intent(in) :: region
      integer(int32), intent(in) :: role
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_rewind_begin
    subroutine papitrace_f_rewind_begin(name, status)
      import
      character(len=*), intent(in) :: name
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_rewind_end
    subroutine papitrace_f_rewind_end(name, keep, status)
      import
      character(len=*), intent(in) :: name
      logical(int32), intent(in) :: keep
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_recording_enable
    subroutine papitrace_f_recording_enable(status)
      import
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_recording_disable
    subroutine papitrace_f_recording_disable(status)
      import
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_recording_enabled
    subroutine papitrace_f_recording_enabled(answer, status)
      import
      logical(int32), intent(out) :: answer
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_metric_int
    subroutine papitrace_f_metric_int64(name, unit, value, status)
      import
      character(len=*), intent(in) :: name
      character(len=*), intent(in) :: unit
      integer(int64), intent(in) :: value
      integer(int32), intent(out), optional :: status
    end subroutine
    subroutine papitrace_f_metric_int(name, unit, value, status)
      import
      character(len=*), intent(in) :: name
      character(len=*), intent(in) :: unit
      integer(int32), intent(in) :: value
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_metric_double
    subroutine papitrace_f_metric_double(name, unit, value, status)
      import
      character(len=*), intent(in) :: name
      character(len=*), intent(in) :: unit
      real(real64), intent(in) :: value
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_parameter_int
    subroutine papitrace_f_parameter_int64(name, value, status)
      import
      character(len=*), intent(in) :: name
      integer(int64), intent(in) :: value
      integer(int32), intent(out), optional :: status
    end subroutine
    subroutine papitrace_f_parameter_int(name, value, status)
      import
      character(len=*), intent(in) :: name
      integer(int32), intent(in) :: value
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_parameter_string
    subroutine papitrace_f_parameter_string(name, value, status)
      import
      character(len=*), intent(in) :: name
      character(len=*), intent(in) :: value
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_set
    subroutine papitrace_f_set(name, value, status)
      import
      character(len=*), intent(in) :: name
      character(len=*), intent(in) :: value
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_init
    subroutine papitrace_f_init(status)
      import
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_finalize
    subroutine papitrace_f_finalize(status)
      import
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_is_initialized
    subroutine papitrace_f_is_initialized(answer, status)
      import
      logical(int32), intent(out) :: answer
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_is_finalized
    subroutine papitrace_f_is_finalized(answer, status)
      import
      logical(int32), intent(out) :: answer
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface

  interface papitrace_strerror
    subroutine papitrace_f_strerror(code, message, status)
      import
      integer(int32), intent(in) :: code
      character(len=*), intent(out) :: message
      integer(int32), intent(out), optional :: status
    end subroutine
  end interface
end module
