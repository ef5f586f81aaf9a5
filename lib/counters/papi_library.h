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

#endif
