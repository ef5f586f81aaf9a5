/* Events that PAPI itself reads: those of its other components, and with PAPITRACE_BACKEND=papi
 * the CPU's. These need the session's lock and the loader's. */
#ifndef PAPITRACE_COUNTERS_COMPONENTS_H
#define PAPITRACE_COUNTERS_COMPONENTS_H

#include "counters/counter.h"

/* Copies the component that a name asks for, as in "rapl:::ENERGY". False if it asks for none. */
bool component_asked_by(const char *event, char component[COUNTER_NAME_MAX]);

bool component_measures_node(const char *component);

/* `event` has its component's or its PMU's prefix. Given a bare name, some versions of PAPI search
 * every component, and may deadlock there. */
enum resolution component_resolve(struct counter *counter, const char *component, const char *event,
                                  char reason[REASON_MAX]);

#endif
