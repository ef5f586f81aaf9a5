/* Finds out what the name of an event means on this machine. */
#ifndef PAPITRACE_COUNTERS_RESOLVE_H
#define PAPITRACE_COUNTERS_RESOLVE_H

#include "counters/counter.h"

/* Starts a counter from the name as it was typed, with any suffixes. */
void counter_name(struct counter *counter, const char *event);

/* True if the name alone shows that it belongs to the whole node. */
bool counter_is_named_for_node(const struct counter *counter);

/* Fills in the rest, or says why it cannot be counted. It loads PAPI and libpfm4 only for a name
 * that needs them. These need the session's lock and the loader's. */
bool counter_resolve(struct counter *counter, char reason[REASON_MAX]);

#endif
