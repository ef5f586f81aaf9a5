/* Turns the user's list of events into counters, and explains each that is left out. */
#ifndef PAPITRACE_COUNTERS_SELECTION_H
#define PAPITRACE_COUNTERS_SELECTION_H

#include "counters/backend.h"

bool selection_is_none(const char *list);

/* An empty list gives the default counters. */
void selection_add_list(struct counters *counters, const char *list);

/* Adds one event, with any suffixes. */
bool selection_add(struct counters *counters, const char *event, char reason[REASON_MAX]);

/* Offers a counter to each backend in turn, until one takes it. */
enum outcome selection_place(struct counters *counters, size_t slot, char reason[REASON_MAX]);

#endif
