/* Score-P's macros for C and C++, recorded by papitrace. As in Score-P, they do nothing unless
 * SCOREP_USER_ENABLE is defined, and those that are statements bring their own semicolon.
 *
 * `pkg-config --cflags --libs papitrace-scorep` gives the flags. */
#ifndef PAPITRACE_SCOREP_USER_H
#define PAPITRACE_SCOREP_USER_H

#include <papitrace.h>
#include <stddef.h>

/* Programs treat a handle as a pointer. Its value is a papitrace_region. */
typedef struct papitrace_scorep_region *SCOREP_User_RegionHandle;
typedef uint32_t SCOREP_User_RegionType;

#define SCOREP_USER_INVALID_REGION NULL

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

/* Threads may come to the first use of a handle together. */
#ifdef __GNUC__
#define PAPITRACE_SCOREP_LOAD(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define PAPITRACE_SCOREP_STORE(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)
#else
#define PAPITRACE_SCOREP_LOAD(place) (*(place))
#define PAPITRACE_SCOREP_STORE(place, value) (*(place) = (value))
#endif

/* ---- Regions ---- */

PAPITRACE_UNTRACED static inline papitrace_region
papitrace_scorep_region_of(const SCOREP_User_RegionHandle *handle)
{
    return (papitrace_region)(uintptr_t)PAPITRACE_SCOREP_LOAD(handle);
}

PAPITRACE_UNTRACED static inline papitrace_region
papitrace_scorep_define(SCOREP_User_RegionHandle *handle, const char *name,
                        SCOREP_User_RegionType type, const char *file, int line)
{
    papitrace_region region = papitrace_scorep_region_of(handle);
    if (region != 0)
        return region;
    region = papitrace_region_define(name, file, line);
    if (region != 0 && (type & SCOREP_USER_REGION_TYPE_PHASE))
        papitrace_region_set_role(region, PAPITRACE_ROLE_PHASE);
    else if (region != 0 && (type & SCOREP_USER_REGION_TYPE_LOOP))
        papitrace_region_set_role(region, PAPITRACE_ROLE_LOOP);
    PAPITRACE_SCOREP_STORE(handle, (SCOREP_User_RegionHandle)(uintptr_t)region);
    return region;
}

#define SCOREP_USER_REGION_DEFINE(handle) static SCOREP_User_RegionHandle handle = NULL;
#define SCOREP_USER_GLOBAL_REGION_DEFINE(handle) SCOREP_User_RegionHandle handle = NULL;
#define SCOREP_USER_GLOBAL_REGION_EXTERNAL(handle) extern SCOREP_User_RegionHandle handle;

#define SCOREP_USER_REGION_INIT(handle, name, type)                                                \
    papitrace_scorep_define(&(handle), name, type, __FILE__, __LINE__);
#define SCOREP_USER_REGION_BEGIN(handle, name, type)                                               \
    papitrace_region_enter(papitrace_scorep_define(&(handle), name, type, __FILE__, __LINE__));
#define SCOREP_USER_REGION_ENTER(handle)                                                           \
    papitrace_region_enter(papitrace_scorep_region_of(&(handle)));
#define SCOREP_USER_REGION_END(handle)                                                             \
    papitrace_region_leave(papitrace_scorep_region_of(&(handle)));

#define SCOREP_USER_REGION_BY_NAME_BEGIN(name, type) ((void)(type), papitrace_region_begin(name));
#define SCOREP_USER_REGION_BY_NAME_END(name) papitrace_region_end(name);

#ifndef SCOREP_USER_FUNCTION_NAME
#if defined(__cplusplus) && defined(__GNUC__)
#define SCOREP_USER_FUNCTION_NAME __PRETTY_FUNCTION__
#else
#define SCOREP_USER_FUNCTION_NAME __func__
#endif
#endif

#define SCOREP_USER_FUNC_BEGIN()                                                                   \
    SCOREP_USER_REGION_DEFINE(papitrace_scorep_function)                                           \
    SCOREP_USER_REGION_BEGIN(papitrace_scorep_function, SCOREP_USER_FUNCTION_NAME,                 \
                             SCOREP_USER_REGION_TYPE_FUNCTION)
#define SCOREP_USER_FUNC_END() SCOREP_USER_REGION_END(papitrace_scorep_function)

#ifdef __cplusplus
class papitrace_scorep_scope
{
  public:
    PAPITRACE_UNTRACED explicit papitrace_scorep_scope(papitrace_region entered) : region(entered)
    {
        papitrace_region_enter(region);
    }
    PAPITRACE_UNTRACED ~papitrace_scorep_scope()
    {
        papitrace_region_leave(region);
    }

  private:
    papitrace_scorep_scope(const papitrace_scorep_scope &);
    papitrace_scorep_scope &operator=(const papitrace_scorep_scope &);
    papitrace_region region;
};

#define SCOREP_USER_REGION(name, type)                                                             \
    SCOREP_USER_REGION_DEFINE(PAPITRACE_JOIN(papitrace_scorep_handle_, __LINE__))                  \
    papitrace_scorep_scope PAPITRACE_JOIN(papitrace_scorep_scope_, __LINE__)(                      \
        papitrace_scorep_define(&PAPITRACE_JOIN(papitrace_scorep_handle_, __LINE__), name, type,   \
                                __FILE__, __LINE__));
#endif

/* ---- Rewinding. The check knows only the handle, so the point goes by that one's name. ---- */

#define SCOREP_USER_REWIND_DEFINE(handle) SCOREP_USER_REGION_DEFINE(handle)
#define SCOREP_USER_REWIND_POINT(handle, name)                                                     \
    ((void)(handle), (void)(name), papitrace_rewind_begin(#handle));
#define SCOREP_USER_REWIND_CHECK(handle, discards) papitrace_rewind_end(#handle, !(discards));

/* ---- Parameters and metrics ---- */

#define SCOREP_USER_PARAMETER_INT64(name, value) papitrace_parameter_int(name, (int64_t)(value));
#define SCOREP_USER_PARAMETER_UINT64(name, value) papitrace_parameter_int(name, (int64_t)(value));
#define SCOREP_USER_PARAMETER_STRING(name, value) papitrace_parameter_string(name, value);

/* Each text has room for one byte too many, so that papitrace still reports one that is too long.
 */
struct papitrace_scorep_metric {
    int is_claimed, is_ready;
    char name[129], unit[33];
};

PAPITRACE_UNTRACED static inline void
papitrace_scorep_name_metric(struct papitrace_scorep_metric *metric, const char *name,
                             const char *unit)
{
#ifdef __GNUC__
    if (__atomic_exchange_n(&metric->is_claimed, 1, __ATOMIC_ACQUIRE)) {
        while (!PAPITRACE_SCOREP_LOAD(&metric->is_ready))
            continue;
        return;
    }
#endif
    for (size_t i = 0; name && name[i] && i + 1 < sizeof metric->name; i++)
        metric->name[i] = name[i];
    for (size_t i = 0; unit && unit[i] && i + 1 < sizeof metric->unit; i++)
        metric->unit[i] = unit[i];
    PAPITRACE_SCOREP_STORE(&metric->is_ready, 1);
}

/* NULL before SCOREP_USER_METRIC_INIT, which papitrace reports. */
PAPITRACE_UNTRACED static inline const char *
papitrace_scorep_metric_name(const struct papitrace_scorep_metric *metric)
{
    return PAPITRACE_SCOREP_LOAD(&metric->is_ready) ? metric->name : NULL;
}

#define SCOREP_USER_METRIC_LOCAL(handle) static struct papitrace_scorep_metric handle;
#define SCOREP_USER_METRIC_GLOBAL(handle) struct papitrace_scorep_metric handle = {0, 0, "", ""};
#define SCOREP_USER_METRIC_EXTERNAL(handle) extern struct papitrace_scorep_metric handle;
#define SCOREP_USER_METRIC_INIT(handle, name, unit, type, context)                                 \
    papitrace_scorep_name_metric(&(handle), name, unit);
#define SCOREP_USER_METRIC_INT64(handle, value)                                                    \
    papitrace_metric_int(papitrace_scorep_metric_name(&(handle)), (handle).unit, (int64_t)(value));
#define SCOREP_USER_METRIC_UINT64(handle, value) SCOREP_USER_METRIC_INT64(handle, value)
#define SCOREP_USER_METRIC_DOUBLE(handle, value)                                                   \
    papitrace_metric_double(papitrace_scorep_metric_name(&(handle)), (handle).unit, value);

/* ---- Switching ---- */

#define SCOREP_RECORDING_ON() papitrace_recording_enable();
#define SCOREP_RECORDING_OFF() papitrace_recording_disable();
#define SCOREP_RECORDING_IS_ON() papitrace_recording_enabled()

#else

#define SCOREP_USER_REGION_DEFINE(handle)
#define SCOREP_USER_GLOBAL_REGION_DEFINE(handle)
#define SCOREP_USER_GLOBAL_REGION_EXTERNAL(handle)
#define SCOREP_USER_REGION_INIT(handle, name, type)
#define SCOREP_USER_REGION_BEGIN(handle, name, type)
#define SCOREP_USER_REGION_ENTER(handle)
#define SCOREP_USER_REGION_END(handle)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(name, type)
#define SCOREP_USER_REGION_BY_NAME_END(name)
#define SCOREP_USER_FUNC_BEGIN()
#define SCOREP_USER_FUNC_END()
#define SCOREP_USER_REGION(name, type)
#define SCOREP_USER_REWIND_DEFINE(handle)
#define SCOREP_USER_REWIND_POINT(handle, name)
#define SCOREP_USER_REWIND_CHECK(handle, discards)
#define SCOREP_USER_PARAMETER_INT64(name, value)
#define SCOREP_USER_PARAMETER_UINT64(name, value)
#define SCOREP_USER_PARAMETER_STRING(name, value)
#define SCOREP_USER_METRIC_LOCAL(handle)
#define SCOREP_USER_METRIC_GLOBAL(handle)
#define SCOREP_USER_METRIC_EXTERNAL(handle)
#define SCOREP_USER_METRIC_INIT(handle, name, unit, type, context)
#define SCOREP_USER_METRIC_INT64(handle, value)
#define SCOREP_USER_METRIC_UINT64(handle, value)
#define SCOREP_USER_METRIC_DOUBLE(handle, value)
#define SCOREP_RECORDING_ON()
#define SCOREP_RECORDING_OFF()
#define SCOREP_RECORDING_IS_ON() 0

#endif

#define SCOREP_USER_OA_PHASE_BEGIN(handle, name, type) SCOREP_USER_REGION_BEGIN(handle, name, type)
#define SCOREP_USER_OA_PHASE_END(handle) SCOREP_USER_REGION_END(handle)

#endif
