/* The calls that we make into the private copy of PAPI. */
#ifndef PAPITRACE_COUNTERS_PAPI_LIBRARY_H
#define PAPITRACE_COUNTERS_PAPI_LIBRARY_H

#include <papi.h>

#define PAPI_FUNCTIONS(X)                                                                          \
    X(library_init)                                                                                \
    X(thread_init)                                                                                 \
    X(register_thread)                                                                             \
    X(unregister_thread)                                                                           \
    X(event_name_to_code)                                                                          \
    X(event_code_to_name)                                                                          \
    X(enum_cmp_event)                                                                              \
    X(num_components)                                                                              \
    X(get_component_index)                                                                         \
    X(set_opt)                                                                                     \
    X(multiplex_init)                                                                              \
    X(set_multiplex)                                                                               \
    X(get_event_info)                                                                              \
    X(get_event_component)                                                                         \
    X(get_component_info)                                                                          \
    X(create_eventset)                                                                             \
    X(assign_eventset_component)                                                                   \
    X(add_event)                                                                                   \
    X(remove_event)                                                                                \
    X(start)                                                                                       \
    X(read)                                                                                        \
    X(stop)                                                                                        \
    X(cleanup_eventset)                                                                            \
    X(destroy_eventset)                                                                            \
    X(strerror)

#define PAPI_MEMBER(name) __typeof__(PAPI_##name) *(name);
struct papi_library {
    PAPI_FUNCTIONS(PAPI_MEMBER)
};

/* Loads and starts PAPI at the first call; NULL if that failed. Needs the library lock. */
const struct papi_library *papi_library(void);

/* Why papi_library returned NULL. */
const char *papi_library_error(void);

/* Why PAPI cannot count this CPU's events, or NULL if it can. */
const char *papi_library_cpu_problem(void);

#endif
