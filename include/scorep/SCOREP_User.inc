! The macros of Score-P for Fortran, recorded by papitrace. They do
! nothing unless SCOREP_USER_ENABLE is defined, and need no module.
! The flags come from: pkg-config --cflags --libs papitrace-scorep
!
! The expansions are terse, because a line of fixed form has little room.

#define SCOREP_USER_REGION_HANDLE integer*8
#define SCOREP_USER_METRIC_HANDLE integer*8
#define SCOREP_USER_PARAMETER_HANDLE integer*8

#define SCOREP_USER_INVALID_REGION -1
#define SCOREP_USER_INVALID_METRIC -1
#define SCOREP_USER_INVALID_PARAMETER -1

#define SCOREP_USER_REGION_TYPE_COMMON 0
#define SCOREP_USER_REGION_TYPE_FUNCTION 1
#define SCOREP_USER_REGION_TYPE_LOOP 2
#define SCOREP_USER_REGION_TYPE_DYNAMIC 4
#define SCOREP_USER_REGION_TYPE_PHASE 8

#define SCOREP_USER_METRIC_TYPE_INT64 0
#define SCOREP_USER_METRIC_TYPE_UINT64 1
#define SCOREP_USER_METRIC_TYPE_DOUBLE 2
#define SCOREP_USER_METRIC_CONTEXT_GLOBAL 0
#define SCOREP_USER_METRIC_CONTEXT_CALLPATH 1

#ifdef SCOREP_USER_ENABLE

#define SCOREP_USER_REGION_DEFINE(h_) integer*8, save :: h_ = -1
#define SCOREP_USER_REGION_INIT(h_,n_,t_) call papitrace_s_init(h_,n_,t_)
#define SCOREP_USER_REGION_BEGIN(h_,n_,t_) call papitrace_s_begin(h_,n_,t_)
#define SCOREP_USER_REGION_ENTER(h_) call papitrace_s_enter(h_)
#define SCOREP_USER_REGION_END(h_) call papitrace_s_end(h_)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(n_,t_) call papitrace_region_begin(n_)
#define SCOREP_USER_REGION_BY_NAME_END(n_) call papitrace_region_end(n_)

#define SCOREP_USER_REWIND_POINT(h_,n_) call papitrace_s_point(h_,n_)
#define SCOREP_USER_REWIND_CHECK(h_,v_) call papitrace_s_check(h_,v_)

#define SCOREP_USER_PARAMETER_DEFINE(h_)
#define SCOREP_USER_PARAMETER_INT64(h_,n_,v_) call papitrace_parameter_int64(n_,v_)
#define SCOREP_USER_PARAMETER_STRING(h_,n_,v_) call papitrace_parameter_string(n_,v_)

#define SCOREP_USER_METRIC_INIT(h_,n_,u_,t_,c_) call papitrace_s_metric(h_,n_,u_)
#define SCOREP_USER_METRIC_INT64(h_,v_) call papitrace_s_int64(h_,v_)
#define SCOREP_USER_METRIC_DOUBLE(h_,v_) call papitrace_s_double(h_,v_)

#define SCOREP_RECORDING_ON() call papitrace_recording_enable()
#define SCOREP_RECORDING_OFF() call papitrace_recording_disable()
#define SCOREP_RECORDING_IS_ON(v_) call papitrace_recording_enabled(v_)

#else

#define SCOREP_USER_REGION_DEFINE(h_)
#define SCOREP_USER_REGION_INIT(h_,n_,t_)
#define SCOREP_USER_REGION_BEGIN(h_,n_,t_)
#define SCOREP_USER_REGION_ENTER(h_)
#define SCOREP_USER_REGION_END(h_)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(n_,t_)
#define SCOREP_USER_REGION_BY_NAME_END(n_)
#define SCOREP_USER_REWIND_POINT(h_,n_)
#define SCOREP_USER_REWIND_CHECK(h_,v_)
#define SCOREP_USER_PARAMETER_DEFINE(h_)
#define SCOREP_USER_PARAMETER_INT64(h_,n_,v_)
#define SCOREP_USER_PARAMETER_STRING(h_,n_,v_)
#define SCOREP_USER_METRIC_INIT(h_,n_,u_,t_,c_)
#define SCOREP_USER_METRIC_INT64(h_,v_)
#define SCOREP_USER_METRIC_DOUBLE(h_,v_)
#define SCOREP_RECORDING_ON()
#define SCOREP_RECORDING_OFF()
#define SCOREP_RECORDING_IS_ON(v_) v_ = .false.

#endif

#define SCOREP_USER_FUNC_DEFINE() SCOREP_USER_REGION_DEFINE(scp_fh)
#define SCOREP_USER_FUNC_BEGIN(n_) SCOREP_USER_REGION_BEGIN(scp_fh,n_,1)
#define SCOREP_USER_FUNC_END() SCOREP_USER_REGION_END(scp_fh)
#define SCOREP_USER_OA_PHASE_BEGIN(h_,n_,t_) SCOREP_USER_REGION_BEGIN(h_,n_,t_)
#define SCOREP_USER_OA_PHASE_END(h_) SCOREP_USER_REGION_END(h_)
#define SCOREP_USER_REWIND_DEFINE(h_) SCOREP_USER_REGION_DEFINE(h_)
#define SCOREP_USER_METRIC_LOCAL(h_) SCOREP_USER_REGION_DEFINE(h_)
#define SCOREP_USER_PARAMETER_UINT64(h_,n_,v_) SCOREP_USER_PARAMETER_INT64(h_,n_,v_)
#define SCOREP_USER_METRIC_UINT64(h_,v_) SCOREP_USER_METRIC_INT64(h_,v_)
