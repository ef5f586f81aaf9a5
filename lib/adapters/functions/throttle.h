/* Finds the functions that a thread calls very often and very briefly, and only counts those
 * from then on. Every function needs a held track, and concerns the calling thread. */
#ifndef PAPITRACE_ADAPTERS_FUNCTIONS_THROTTLE_H
#define PAPITRACE_ADAPTERS_FUNCTIONS_THROTTLE_H

#include "record/adapter.h"

enum {
    THROTTLE_VISITS = 100000,
    THROTTLE_MEAN_NS = 5000
};

struct usage {
    uint64_t ticks;
    uint32_t visits;
    bool throttled;
    uint64_t count_end; /* the stream offset after the count that is being added to */
};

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

static ALWAYS_INLINE void throttle_note_visit(struct usage *usage, uint64_t ticks)
{
    usage->ticks += ticks;
    usage->visits++;
}

/* The count is in the window, so it survives the process. After a spill a new one begins. */
static ALWAYS_INLINE void throttle_count(struct track *track, struct usage *usage, uint32_t region)
{
    if (unlikely(!track_add_to_count(track, usage->count_end)))
        throttle_begin_count(track, usage, region);
}

#endif
