/* Loads PAPI and libpfm4, so that they share no state with a program that uses them itself.
 *
 * PAPI runs one event set per component and thread, and PAPI_shutdown frees everything. Sharing an
 * instance would therefore break one side or the other. Every function needs the session's lock,
 * and one that loads something needs the loader's too. */
#ifndef PAPITRACE_COUNTERS_LIBRARIES_H
#define PAPITRACE_COUNTERS_LIBRARIES_H

#include <perfmon/pfmlib_perf_event.h>

// clang-format off
#define PFM_FUNCTIONS(X) \
    X(initialize) X(get_os_event_encoding) X(get_event_info) X(get_event_next) \
    X(get_event_attr_info) X(get_pmu_info)
// clang-format on

#define DECLARE_PFM_FUNCTION(name) __typeof__(pfm_##name) *name; // NOLINT(*-macro-parentheses)
struct pfm_library {
    PFM_FUNCTIONS(DECLARE_PFM_FUNCTION)
};

/* These two live in a namespace of their own, and are readied for this thread. All four return NULL
 * for what cannot be loaded. */
void *private_papi(void);
const struct pfm_library *private_pfm(void);

/* Each call gives one more instance of PAPI, which has not been started. */
void *private_papi_copy(void);
void *papi_copy_beside_program(void);

/* Why the last PAPI could not be loaded. */
const char *papi_loading_error(void);

#endif
