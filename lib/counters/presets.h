/* PAPI's presets, and the events that PAPI_USER_EVENTS_FILE defines in the same way. */
#ifndef PAPITRACE_COUNTERS_PRESETS_H
#define PAPITRACE_COUNTERS_PRESETS_H

#include "counters/counter.h"

/* Gives the counter what the installed PAPI says that the name means on this CPU. Needs the
 * session's lock and the loader's. */
enum resolution preset_resolve(struct counter *counter, const char *name, unsigned modes,
                               char reason[REASON_MAX]);

#endif
