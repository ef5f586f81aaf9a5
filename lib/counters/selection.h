/* Turns the user's list of events into counters, once for each trace, and opens them for each
 * thread. Whatever is left out is explained. Every function needs the session's lock. */
#ifndef PAPITRACE_COUNTERS_SELECTION_H
#define PAPITRACE_COUNTERS_SELECTION_H

#include "counters/counters.h"

/* Needs no lock. */
bool selection_is_wanted(void);

/* Starts what PAPITRACE_EVENTS asks for on this thread. NULL if that leaves nothing. The first call
 * in a trace needs the loader's lock too. */
struct counters *selection_open(void);
void selection_close(struct counters *counters);

/* Once a thread has opened the selection: its formulas as NAME=FORMULA, up to a NULL. */
const char *selection_formula(size_t index);

/* Starts one event on its own, or says why it cannot be counted. These need the loader's lock too.
 */
struct counters *selection_open_one(const char *event, char reason[REASON_MAX]);
bool selection_can_count(const char *event, char reason[REASON_MAX]);

/* Makes the next selection_open read the settings again, for a new trace. */
void selection_forget(void);

/* Call first in a forked child, which never reads for the whole node. */
void selection_note_fork(void);

#endif
