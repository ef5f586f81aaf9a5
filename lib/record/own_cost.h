/* Measures what recording costs while the program runs. Adapters use it to tell the program's time
 * from ours, and the journal gets the mean cost of a visit, for the report's estimate.
 *
 * A visit costs two records, which are timed on scratch memory, and two readings of the counters.
 * A reading takes from nanoseconds to milliseconds, and changes its way during a run. So the real
 * readings are timed: each slow one, and some of the quick ones. None is made for this purpose. */
#ifndef PAPITRACE_RECORD_OWN_COST_H
#define PAPITRACE_RECORD_OWN_COST_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    READINGS_PER_TIMED_ONE = 64
};

struct own_cost {
    uint64_t ticks;      /* that the thread has spent on readings */
    uint64_t busy_until; /* when its last timed reading ended */
    uint64_t readings;
    uint64_t shared_ticks, shared_readings; /* the parts that the process's totals include */
    uint32_t quick_ticks;                   /* what a reading that is not timed is taken to cost */
    uint32_t untimed;                       /* readings since the last timed one */
};

extern HIDDEN THREAD_LOCAL struct own_cost own_cost;

/* These four need the thread's recorder to be held. */

static ALWAYS_INLINE bool own_cost_wants_timed_reading(void)
{
    return own_cost.untimed == READINGS_PER_TIMED_ONE - 1;
}

static ALWAYS_INLINE void own_cost_add_quick_reading(void)
{
    own_cost.untimed++;
    own_cost.ticks += own_cost.quick_ticks;
}

/* `readings` is how many this one adds to the count, which may include earlier ones. */
void own_cost_add_timed_reading(uint64_t began, uint64_t ended, uint64_t readings);

/* The tick of the thread's last record, on a clock that stands still during its readings. */
static ALWAYS_INLINE uint64_t own_cost_program_tick(uint64_t last_tick)
{
    return MAX_OF(last_tick, own_cost.busy_until) - own_cost.ticks;
}

/* For a thread that begins a block, inside a guard. The cost is logged if it has changed. */
void own_cost_log(uint32_t thread, bool has_counters);

#endif
