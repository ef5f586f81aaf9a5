/* One thread's clocks, faults and context switches, which the kernel counts without hardware.
 *
 * A real read takes a system call, so a thread that reads often carries the last one forward:
 * - A control page's `lock` changes whenever the thread comes back on a CPU. Until it does, the
 *   switches stand still and the clocks advance with our own.
 * - An event that samples every fault puts one bare header into its ring for each. As the ring is
 *   mapped read-only the kernel never waits for a reader, and its head is an exact count. */
#ifndef PAPITRACE_COUNTERS_SOFTWARE_H
#define PAPITRACE_COUNTERS_SOFTWARE_H

#include "base/clock.h"
#include "counters/generic.h"

#include <linux/perf_event.h>
#include <stdatomic.h>

struct software {
    size_t count;
    uint64_t tick;    /* of the last real read */
    uint64_t horizon; /* for how many ticks that may be carried forward; 0 if not at all */
    uint64_t rate;    /* nanoseconds a tick, shifted left by CLOCK_RATE_SHIFT */
    uint64_t reads;   /* since the balance was last drawn */
    const volatile uint32_t *lock;
    uint32_t lock_then;
    uint64_t values_tick; /* what the values are as of */

    /* While these hold, only the clocks have moved since software_begin_steady. */
    uint64_t steady_until;
    const volatile __u64 *steady_head;
    uint64_t steady_head_then;
    const struct software_event
        *ring; /* the one event that has a ring, or any if none has; else NULL */

    size_t group_size; /* how many of the events perf_event_open has taken */
    int leader;
    int64_t balance; /* reads less faults, of late */
    bool is_carrying, cannot_carry;
    uint64_t fastest_read; /* in ticks */
    struct clock_point calibrated;
    uint64_t calibration_ns; /* the span that gave `rate` */

    struct group_reading reading;
    struct software_event {
        uint64_t value;
        uint64_t base;              /* the last real count, less what the ring had then */
        uint64_t clock_mask;        /* all ones for a clock */
        const volatile __u64 *head; /* of its ring, or a constant */
        const volatile struct perf_event_mmap_page *page;
        uint64_t faults_then; /* its value when the balance was last drawn */
        uint64_t usage_at_start;
        int fd; /* -1 if it comes from getrusage or the thread's CPU clock instead */
        struct kernel_event definition;
    } events[GROUP_SIZE_MAX];
};

/* Adds the event unless it is there. Otherwise says why not, and returns NULL. */
const struct software_event *
software_add(struct software *software, const struct kernel_event *event, char reason[REASON_MAX]);

/* Closes all but the first `count` events. A forked child has no pages of theirs to unmap. */
void software_truncate(struct software *software, size_t count, bool has_pages);

bool software_start(struct software *software);

/* Updates the values with a real read, and gives the tick that they belong to. */
bool software_read(struct software *software, uint64_t *tick);

/* Sampling makes each fault dearer, so carrying pays only while reads outnumber faults. These tell
 * that the thread has changed its ways, and follow it. The second needs a guard. */
bool software_should_adapt(const struct software *software);
void software_adapt(struct software *software);

/* Brings the values up to a tick at which they were found steady, unless they are as of that. */
void software_advance_clocks(struct software *software, uint64_t tick);

/* Updates the values as of a tick that was just taken, if that needs no system call. */
static ALWAYS_INLINE bool software_read_quickly(struct software *software, uint64_t tick)
{
    size_t count = software->count;
    uint64_t elapsed = tick - software->tick;
    if (count == 0)
        return true;
    atomic_signal_fence(memory_order_seq_cst); /* a switch before the tick must show in the lock */
    if (unlikely(elapsed >= software->horizon || *software->lock != software->lock_then))
        return false;
    uint64_t ns = elapsed * software->rate >> CLOCK_RATE_SHIFT;
    for (struct software_event *event = software->events; count-- > 0; event++) {
        uint64_t value = event->base + (ns & event->clock_mask) +
                         *event->head / sizeof(struct perf_event_header);
        event->value = MAX_OF(event->value, value);
    }
    software->reads++;
    software->values_tick = tick;
    return true;
}

/* Starts a stretch in which the values follow from the tick alone, if they are as of `tick` and can
 * be carried. Otherwise ends any such stretch. It needs a `ring`. */
static ALWAYS_INLINE bool software_begin_steady(struct software *software, uint64_t tick)
{
    const struct software_event *ring = software->ring;
    bool begins = tick == software->values_tick && software->horizon > 0;
    software->steady_until = begins ? software->tick + software->horizon : 0;
    software->steady_head = ring->head;
    software->steady_head_then =
        ring->clock_mask ? *ring->head
                         : (ring->value - ring->base) * sizeof(struct perf_event_header);
    return begins;
}

/* True if the stretch still lasts at a tick that has been taken. That stands in for a read. */
static ALWAYS_INLINE bool software_is_steady(struct software *software, uint64_t tick)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (unlikely(tick >= software->steady_until || *software->lock != software->lock_then ||
                 *software->steady_head != software->steady_head_then))
        return false;
    software->reads++;
    return true;
}

#endif
