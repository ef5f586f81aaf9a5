/* Private copies of PAPI and libpfm4, loaded with dlmopen into a namespace of their own.
 *
 * PAPI runs one event set per component and thread, and PAPI_shutdown frees everything. Sharing an
 * instance with a program that uses PAPI itself would therefore break one side or the other.
 * Every function needs the library lock. */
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

/* These two load the libraries at the first call, and ready them for this thread. They return NULL
 * for what is not found. */
void *private_papi_symbol(const char *name);
const struct pfm_library *private_pfm(void);

/* Why PAPI could not be loaded, or "". */
const char *private_papi_error(void);

#endif
