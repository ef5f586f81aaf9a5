/* One thread's events that compete for counters, scheduled as one plan.
 *
 * The plan is a list of shifts. The events of a shift are on the hardware together or not at all,
 * as one kernel group for each type of core. The core's events all share one shift, unless they are
 * multiplexed. Every other PMU has a shift of its own. */
#ifndef PAPITRACE_COUNTERS_HARDWARE_H
#define PAPITRACE_COUNTERS_HARDWARE_H

#include "counters/counter.h"
#include "counters/estimate.h"
#include "counters/rdpmc.h"

enum {
    HARDWARE_EVENTS_MAX = 128
};

struct shift {
    uint64_t time_on, time_off; /* as of the last real read */
    uint64_t time_since_on;
    bool is_estimated; /* it has had to share the hardware */
    bool was_starved;  /* it was off for so long that no estimate holds */
    struct perf_group {
        int leader;
        size_t size;
    } groups[CORE_TYPES_MAX];
};

struct hardware {
    size_t count;
    bool uses_rdpmc; /* only ever with a single group */
    bool has_news;   /* a shift has become estimated or starved; the owner clears this */
    size_t shift_count;
    struct group_reading reading;
    struct hardware_event {
        uint64_t value;
        uint64_t count; /* as the kernel last gave it */
        const volatile struct perf_event_mmap_page *page;
        struct estimate estimate;
        struct shift *shift;
        int fd;
        struct kernel_event definition;
    } events[HARDWARE_EVENTS_MAX];
    struct shift shifts[HARDWARE_EVENTS_MAX];
};

/* Puts the events of one operand into the plan, sharing those that it has. Otherwise says why not,
 * and the caller must truncate the plan. */
bool hardware_add(struct hardware *hardware, const struct kernel_event *events, size_t count,
                  char reason[REASON_MAX]);

/* NULL if the plan does not have the event. */
const struct hardware_event *hardware_find(const struct hardware *hardware,
                                           const struct kernel_event *event);

/* Closes all but the first `count` events. A forked child has no pages of theirs to unmap. */
void hardware_truncate(struct hardware *hardware, size_t count, bool has_pages);

bool hardware_start(struct hardware *hardware);

/* Updates the values with a system call for each group. */
bool hardware_read(struct hardware *hardware);

/* Updates the values without a system call, if it can. */
static ALWAYS_INLINE bool hardware_read_quickly(struct hardware *hardware)
{
    for (size_t i = 0; i < hardware->count; i++) {
        struct hardware_event *event = &hardware->events[i];
        uint64_t count;
        uint64_t time_off;
        /* The group's times are its leader's. */
        if (unlikely(!hardware->uses_rdpmc || !rdpmc_read(event->page, &count, &time_off) ||
                     (i == 0 && time_off != event->shift->time_off)))
            return false;
        event->value = MAX_OF(event->value, count + event->estimate.missed);
    }
    return true;
}

#endif
