/* Instances of PAPI, each with just one of its components. The others are never initialised, as
 * they start GPUs, load vendors' libraries, and crash or hang on some machines.
 *
 * Every function needs the session's lock, and the loader's too unless noted. */
#ifndef PAPITRACE_COUNTERS_PAPI_LIBRARY_H
#define PAPITRACE_COUNTERS_PAPI_LIBRARY_H

#include "counters/counter.h"

#include <papi.h>
#include <sys/types.h>

#define CPU_COMPONENT "perf_event"
#define UNCORE_COMPONENT "perf_event_uncore"

// clang-format off
#define PAPI_FUNCTIONS(X) \
    X(library_init) X(thread_init) X(register_thread) X(unregister_thread) \
    X(num_components) X(get_component_info) X(disable_component) X(get_hardware_info) \
    X(event_name_to_code) X(event_code_to_name) X(enum_event) X(enum_cmp_event) X(get_event_info) \
    X(create_eventset) X(assign_eventset_component) X(set_opt) X(add_event) X(remove_event) \
    X(start) X(read) X(stop) X(cleanup_eventset) X(destroy_eventset) X(strerror)
// clang-format on

#define PAPI_MEMBER(name) __typeof__(PAPI_##name) *(name);
struct papi_library {
    PAPI_FUNCTIONS(PAPI_MEMBER)
    int component;
    const PAPI_component_info_t *about;
    pid_t started_in;
    bool is_started;
    char problem[REASON_MAX]; /* why its component does not work, or "" */
};

/* The names of the components that PAPI was built with, up to a NULL. This starts none. */
const char *papi_component_at(int index);

/* The component that has this name or prefix, in any letter case, or NULL. */
const char *papi_component_named(const char *name);

/* Starts the instance at the first call, and readies it for this thread. It is never NULL, but may
 * have a problem, or not be started at all. */
const struct papi_library *papi_library_for(const char *component);

/* Readies a started instance for this thread. It needs no lock of the loader's. */
void papi_library_join(const struct papi_library *papi);

/* The result is valid until the next call. NULL if PAPI has no such event. */
const PAPI_event_info_t *papi_event_info(const struct papi_library *papi, int code);

/* Calls `visit` for each preset, and each event that PAPI_USER_EVENTS_FILE defines. */
typedef void papi_event_visitor(const char *name, int code, void *context);
void papi_visit_presets(const struct papi_library *papi, papi_event_visitor *visit, void *context);

/* The same for the component's own events, with and without each of their unit masks. */
void papi_visit_native_events(const struct papi_library *papi, papi_event_visitor *visit,
                              void *context);

#endif
