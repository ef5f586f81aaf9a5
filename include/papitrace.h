/* papitrace: records code regions, PAPI counters and MPI calls into an OTF2 trace.
 *
 * Unless stated otherwise, a function returns PAPITRACE_OK or a negative code that
 * papitrace_strerror explains. An error never ends the trace. Every function may be called from
 * any thread, and starts the library if need be. With -DPAPITRACE_DISABLE, calls compile to
 * nothing and the library need not be linked. */
#ifndef PAPITRACE_H
#define PAPITRACE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PAPITRACE_OK = 0,
    PAPITRACE_ERROR_ARGUMENT = -1,  /* a NULL name, or a handle that was never defined */
    PAPITRACE_ERROR_NOT_OPEN = -2,  /* an end without its begin on this thread */
    PAPITRACE_ERROR_FINALIZED = -3, /* the trace has ended */
    PAPITRACE_ERROR_BUSY = -4,      /* the call interrupted another on its own thread */
    PAPITRACE_ERROR_LIMIT = -5,     /* too many regions, too deep, or too long a name */
    PAPITRACE_ERROR_MEMORY = -6,
    PAPITRACE_ERROR_OUTPUT = -7,  /* the trace could not be written */
    PAPITRACE_ERROR_TOO_LATE = -8 /* a setting came after the trace had started */
};

enum {
    PAPITRACE_ROLE_FUNCTION = 0,
    PAPITRACE_ROLE_LOOP = 1,
    PAPITRACE_ROLE_PHASE = 2
};

/* Zero is invalid. A handle stays valid across fork, and in a restarted trace. */
typedef uint32_t papitrace_region;

/* Binding at load time keeps the dynamic linker's work out of the first region's counts. */
#if defined(__has_attribute)
#if __has_attribute(noplt)
#define PAPITRACE_API __attribute__((visibility("default"), noplt))
#endif
#endif
#if !defined(PAPITRACE_API) && defined(__GNUC__)
#define PAPITRACE_API __attribute__((visibility("default")))
#elif !defined(PAPITRACE_API)
#define PAPITRACE_API
#endif

/* Keeps this header's own functions out of a trace made with -finstrument-functions. */
#ifdef __GNUC__
#define PAPITRACE_UNTRACED __attribute__((no_instrument_function))
#else
#define PAPITRACE_UNTRACED
#endif

#ifndef PAPITRACE_DISABLE
#define PAPITRACE_FUNCTION(type, name, parameters, disabled) PAPITRACE_API type name parameters
#else
#define PAPITRACE_FUNCTION(type, name, parameters, disabled)                                       \
    static inline type name parameters                                                             \
    {                                                                                              \
        return disabled;                                                                           \
    }                                                                                              \
    struct papitrace_unused
#endif

/* Begins a region on this thread. The name is copied, so its buffer may be reused. */
PAPITRACE_FUNCTION(int, papitrace_region_begin, (const char *name), ((void)name, 0));

/* Ends the innermost open region of that name. Any still open inside it end too, with a warning. */
PAPITRACE_FUNCTION(int, papitrace_region_end, (const char *name), ((void)name, 0));

/* Returns the handle for a name, or 0 on failure. The same name always gives the same region.
 * `file` may be NULL. */
PAPITRACE_FUNCTION(papitrace_region, papitrace_region_define,
                   (const char *name, const char *file, int line),
                   ((void)name, (void)file, (void)line, 1));

/* Begin and end by handle, which is faster. The two forms may be mixed. */
PAPITRACE_FUNCTION(int, papitrace_region_enter, (papitrace_region region), ((void)region, 0));
PAPITRACE_FUNCTION(int, papitrace_region_leave, (papitrace_region region), ((void)region, 0));

/* Says what kind of code a region is, with a PAPITRACE_ROLE_ value. The default is a function. */
PAPITRACE_FUNCTION(int, papitrace_region_set_role, (papitrace_region region, int role),
                   ((void)region, (void)role, 0));

/* Reads the counters in the middle of the named region, which must be open on this thread. */
PAPITRACE_FUNCTION(int, papitrace_region_sample, (const char *name), ((void)name, 0));

/* Records a value of your own, such as a residual, at this moment. `unit` may be NULL. A name may
 * have 127 bytes, and a unit 31. */
PAPITRACE_FUNCTION(int, papitrace_metric_int, (const char *name, const char *unit, int64_t value),
                   ((void)name, (void)unit, (void)value, 0));
PAPITRACE_FUNCTION(int, papitrace_metric_double, (const char *name, const char *unit, double value),
                   ((void)name, (void)unit, (void)value, 0));

/* Describes this visit to the innermost open region. A name may have 127 bytes, a string 511. */
PAPITRACE_FUNCTION(int, papitrace_parameter_int, (const char *name, int64_t value),
                   ((void)name, (void)value, 0));
PAPITRACE_FUNCTION(int, papitrace_parameter_string, (const char *name, const char *value),
                   ((void)name, (void)value, 0));

/* Marks a point in this thread's trace. If `keep` is 0, the matching end discards all that the
 * thread has recorded since. These nest, and are not regions themselves. */
PAPITRACE_FUNCTION(int, papitrace_rewind_begin, (const char *name), ((void)name, 0));
PAPITRACE_FUNCTION(int, papitrace_rewind_end, (const char *name, int keep),
                   ((void)name, (void)keep, 0));

/* Switches recording for all threads of the process. A region is in the trace, whole, exactly if
 * recording was on when it began. The query gives 1 or 0. */
PAPITRACE_FUNCTION(int, papitrace_recording_enable, (void), 0);
PAPITRACE_FUNCTION(int, papitrace_recording_disable, (void), 0);
PAPITRACE_FUNCTION(int, papitrace_recording_enabled, (void), 0);

/* Gives a setting, named with or without PAPITRACE_, a value that wins over the environment. NULL
 * takes that back. It must come before any other call and before MPI_Init, or between traces. */
PAPITRACE_FUNCTION(int, papitrace_set, (const char *name, const char *value),
                   ((void)name, (void)value, 0));

/* Reads the settings now. Needed only to start a new trace after papitrace_finalize. */
PAPITRACE_FUNCTION(int, papitrace_init, (void), 0);

/* Ends open regions and writes the trace; exit and MPI_Finalize do this anyway. While MPI is
 * running it only stops this rank's recording, and MPI_Finalize writes the trace. */
PAPITRACE_FUNCTION(int, papitrace_finalize, (void), 0);

/* 1 or 0. These never start the library. After papitrace_finalize, only the second gives 1. */
PAPITRACE_FUNCTION(int, papitrace_is_initialized, (void), 0);
PAPITRACE_FUNCTION(int, papitrace_is_finalized, (void), 0);

/* A constant description of a return code; never NULL. */
PAPITRACE_FUNCTION(const char *, papitrace_strerror, (int code),
                   ((void)code, "papitrace is disabled"));

/* PAPITRACE_SCOPE("name"); makes a region of the rest of the enclosing block. In C it needs the
 * cleanup attribute of GCC and Clang. papitrace.hpp has it for any C++ compiler. */
#define PAPITRACE_JOIN_EXPANDED(a, b) a##b
#define PAPITRACE_JOIN(a, b) PAPITRACE_JOIN_EXPANDED(a, b)
#ifdef __GNUC__
PAPITRACE_UNTRACED static inline papitrace_region papitrace_scope_enter(papitrace_region region)
{
    if (region != 0)
        papitrace_region_enter(region);
    return region;
}

PAPITRACE_UNTRACED static inline void papitrace_scope_leave(const papitrace_region *region)
{
    if (*region != 0)
        papitrace_region_leave(*region);
}

#define PAPITRACE_SCOPE(name)                                                                      \
    __attribute__((cleanup(papitrace_scope_leave), unused)) const papitrace_region PAPITRACE_JOIN( \
        papitrace_scope_, __COUNTER__) =                                                           \
        papitrace_scope_enter(papitrace_region_define(name, __FILE__, __LINE__))
#endif

#ifdef __cplusplus
}
#endif

#endif
