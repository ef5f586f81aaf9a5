! A program that was annotated for Score-P. It is valid in free and in fixed form.
#include "scorep/SCOREP_User.inc"

      subroutine relax(step)
      implicit none
      integer*8 step
      SCOREP_USER_FUNC_DEFINE()
      SCOREP_USER_PARAMETER_DEFINE(p)
      SCOREP_USER_METRIC_LOCAL(c)
      SCOREP_USER_METRIC_LOCAL(r)
      SCOREP_USER_FUNC_BEGIN("relax")
      SCOREP_USER_METRIC_INIT(c,"cells","",1,0)
      SCOREP_USER_METRIC_INIT(r,"residual","m",2,0)
      SCOREP_USER_PARAMETER_INT64(p,"step",step)
      SCOREP_USER_PARAMETER_STRING(p,"solver","cg")
      SCOREP_USER_METRIC_UINT64(c,12_8)
      SCOREP_USER_METRIC_DOUBLE(r,0.25d0)
      SCOREP_USER_FUNC_END()
      end

      subroutine visit(name)
      implicit none
      character(*) name
      SCOREP_USER_REGION_BY_NAME_BEGIN(name,SCOREP_USER_REGION_TYPE_COMMON)
      SCOREP_USER_REGION_BY_NAME_END(name)
      end

      program annotated
      implicit none
      integer*8 step
      logical is_on
      SCOREP_USER_REGION_DEFINE(all)
      SCOREP_USER_REGION_DEFINE(loop)
      SCOREP_USER_REWIND_DEFINE(attempt)
      SCOREP_USER_REGION_INIT(all,"all",SCOREP_USER_REGION_TYPE_PHASE)
      SCOREP_USER_REGION_ENTER(all)
      do step = 0, 1
        SCOREP_USER_REGION_BEGIN(loop,"loop",SCOREP_USER_REGION_TYPE_LOOP)
        call relax(step)
        SCOREP_USER_REGION_END(loop)
      end do
      SCOREP_USER_REWIND_POINT(attempt,"attempt")
      call visit("kept")
      SCOREP_USER_REWIND_CHECK(attempt,.false.)
      SCOREP_USER_REWIND_POINT(attempt,"attempt")
      call visit("discarded")
      SCOREP_USER_REWIND_CHECK(attempt,.true.)
      SCOREP_USER_REGION_END(all)
      SCOREP_RECORDING_OFF()
      call visit("unseen")
      SCOREP_RECORDING_IS_ON(is_on)
      print '(i1)', merge(1, 0, is_on)
      SCOREP_RECORDING_ON()
      SCOREP_RECORDING_IS_ON(is_on)
      print '(i1)', merge(1, 0, is_on)
      call visit("last   ")
      end
