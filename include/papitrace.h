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
    PAPITRACE_ERROR_OUTPUT = -7 /* the trace could not be written */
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

#ifdef __cplusplus
}
#endif

#endif
