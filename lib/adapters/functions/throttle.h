/* Finds the functions that a thread calls very often and very briefly, and only counts those
 * from then on. Every function needs a held track, and concerns the calling thread.
 *
 * A function is judged by its own time. The readings of the counters are left out of that, and so
 * is the time that a few of its visits have spent off the CPU. */
#ifndef PAPITRACE_ADAPTERS_FUNCTIONS_THROTTLE_H
#define PAPITRACE_ADAPTERS_FUNCTIONS_THROTTLE_H

#include "record/adapter.h"

enum {
    THROTTLE_VISITS = 10000,
    THROTTLE_MEAN_NS = 5000,
    LONG_VISIT_NS = 50000
};

enum treatment {
    CALLS_ARE_RECORDED,
    CALLS_ARE_FOLLOWED, /* they are throttled, but an earlier one is still open */
    CALLS_ARE_COUNTED
};

struct usage {
    uint64_t count_end; /* the stream offset after the count that is being added to */
    enum treatment treatment;

    /* Since it was last judged. */
    uint32_t visits, long_visits;
    int64_t ticks, long_ticks;
    int64_t off_cpu_ns; /* the thread's total at that time */
    bool was_judged;
};

/* A longer visit may have lost the CPU. No visit is longer until the first judgement. */
extern HIDDEN _Atomic int64_t long_visit_ticks;

extern HIDDEN THREAD_LOCAL struct buffer usage_by_region;

struct usage *throttle_add_usage(uint32_t region);
void throttle_judge(struct usage *usage, uint32_t region);
void throttle_begin_count(struct track *track, struct usage *usage, uint32_t region);

/* NULL if the thread has no room for the region yet. */
static ALWAYS_INLINE struct usage *throttle_known_usage(uint32_t region)
{
    size_t offset = region * sizeof(struct usage);
    return likely(offset < usage_by_region.size) ? (struct usage *)(usage_by_region.data + offset)
                                                 : NULL;
}

/* NULL when memory has run out. */
static ALWAYS_INLINE struct usage *throttle_usage(uint32_t region)
{
    struct usage *usage = throttle_known_usage(region);
    return likely(usage) ? usage : throttle_add_usage(region);
}

/* True when the region is to be judged. */
static ALWAYS_INLINE bool throttle_is_due(const struct usage *usage)
{
    return usage->visits >= THROTTLE_VISITS;
}

/* The time of the thread's last record, for measuring visits. */
static ALWAYS_INLINE uint64_t throttle_tick(const struct track *track)
{
    return own_cost_program_tick(track_last_tick(track));
}

static ALWAYS_INLINE void throttle_note_visit(const struct track *track, struct usage *usage,
                                              uint64_t entered)
{
    int64_t ticks = (int64_t)(throttle_tick(track) - entered);
    usage->ticks += ticks;
    usage->visits++;
    if (unlikely(ticks > atomic_load_explicit(&long_visit_ticks, memory_order_relaxed))) {
        usage->long_ticks += ticks;
        usage->long_visits++;
    }
}

/* The count is in the window, so it survives the process. After a spill a new one begins. */
static ALWAYS_INLINE void throttle_count(struct track *track, struct usage *usage, uint32_t region)
{
    if (unlikely(!track_add_to_count(track, usage->count_end)))
        throttle_begin_count(track, usage, region);
}

#endif
