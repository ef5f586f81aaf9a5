/* The names that only perf stat has: r00c0, cpu/event=0xc0/, a PMU's own names, and tracepoints.
 * The kernel describes them in sysfs and tracefs. */
#ifndef PAPITRACE_COUNTERS_PERF_NAMES_H
#define PAPITRACE_COUNTERS_PERF_NAMES_H

#include "counters/counter.h"

/* Where modes mean nothing, an event counts in all of them, unless they `are_chosen` in its name.
 * Needs the session's lock. */
enum resolution perf_name_resolve(struct counter *counter, const char *name, unsigned modes,
                                  bool are_chosen, char reason[REASON_MAX]);

#endif
