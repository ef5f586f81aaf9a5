/* Defines counters and sets of them in the journal's log. Threads with the same counters share
 * their definitions, so the log does not grow with the number of threads. Only the session calls
 * these. */
#ifndef PAPITRACE_RECORD_COUNTER_DEFINITIONS_H
#define PAPITRACE_RECORD_COUNTER_DEFINITIONS_H

#include "counters/counters.h"

/* For a new journal. */
void counter_definitions_forget(void);

/* Returns the id of the set, which is 0 for NULL. */
uint32_t counter_definitions_log(const struct counters *counters);

/* For counters whose flags have changed. */
void counter_definitions_update(const struct counters *counters);

#endif
