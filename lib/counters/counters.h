/* One thread's counters. Each is made of values that its three readers keep up to date. */
#ifndef PAPITRACE_COUNTERS_COUNTERS_H
#define PAPITRACE_COUNTERS_COUNTERS_H

#include "counters/hardware.h"
#include "counters/papi_sets.h"
#include "counters/software.h"

#include <sys/types.h>

struct running_counter {
    struct counter definition; /* its description also says who reads it */
    const uint64_t *inputs[EVENTS_PER_COUNTER_MAX];
    uint64_t composed; /* its value, unless that is simply its one input */
    uint64_t base;     /* what it had counted before it was reopened */
};

struct counters {
    size_t count;
    bool has_composed, has_papi;
    bool can_be_steady;     /* all are plain software events: see software_begin_steady */
    bool needs_maintenance; /* counters_maintain is due */
    const uint64_t *values[COUNTERS_PER_SET_MAX]; /* as they were last read */
    struct software software;
    struct hardware hardware;
    struct papi_sets papi;

    uint64_t clocks; /* if can_be_steady, a bit for each counter that is a clock */
    pid_t owner;
    bool reads_node;
    bool has_new_flags;
    struct running_counter list[COUNTERS_PER_SET_MAX];
};

/* Unless noted, these need the session's lock. */

/* NULL when memory has run out. */
struct counters *counters_create(void);

/* Adds the counter to this thread's, or says why not. */
bool counters_add(struct counters *counters, const struct counter *counter,
                  char reason[REASON_MAX]);

bool counters_start(struct counters *counters);

/* Does what was too slow to do while reading. True if some counter's flags have changed. */
bool counters_maintain(struct counters *counters);

/* After a failed read: starts the same counters anew, their totals continued. */
bool counters_reopen(struct counters *counters);

void counters_close(struct counters *counters);

/* The rest need no lock. */

/* Updates the values, and gives the tick that they belong to. It may change errno. */
bool counters_read(struct counters *counters, uint64_t *tick);

void counters_compose(struct counters *counters);

/* The same without a system call, if that can be done. Only counters_read sets needs_maintenance.
 */
static ALWAYS_INLINE bool counters_read_quickly(struct counters *counters, uint64_t *tick)
{
    if (unlikely(counters->has_papi || !hardware_read_quickly(&counters->hardware)))
        return false;
    *tick = clock_tick();
    if (unlikely(!software_read_quickly(&counters->software, *tick)))
        return false;
    if (unlikely(counters->has_composed))
        counters_compose(counters);
    return true;
}

/* How a counter is being read just now, in words. */
const char *counters_method(const struct counters *counters, size_t slot);

#endif
