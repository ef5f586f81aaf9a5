/* Finds the regions that a thread visits very often and very briefly, and only counts those from
 * then on. Every function needs a held recorder. */
#ifndef PAPITRACE_RECORD_THROTTLE_H
#define PAPITRACE_RECORD_THROTTLE_H

#include "record/recorder.h"

enum {
    THROTTLE_VISITS = 100000,
    THROTTLE_MEAN_NS = 5000
};

struct usage {
    uint64_t ticks;
    uint32_t visits;
    bool throttled;
    uint64_t count_offset; /* in the stream, of the count that is being added to */
};

struct usage *throttle_add_usage(struct recorder *recorder, uint32_t region);
void throttle_judge(struct usage *usage, uint32_t region);
void throttle_begin_count(struct recorder *recorder, struct usage *usage, uint32_t region);

/* NULL if the thread has no room for the region yet. */
static ALWAYS_INLINE struct usage *throttle_known_usage(const struct recorder *recorder,
                                                        uint32_t region)
{
    size_t offset = region * sizeof(struct usage);
    return likely(offset < recorder->usage.size) ? (struct usage *)(recorder->usage.data + offset)
                                                 : NULL;
}

/* NULL when memory has run out. */
static ALWAYS_INLINE struct usage *throttle_usage(struct recorder *recorder, uint32_t region)
{
    struct usage *usage = throttle_known_usage(recorder, region);
    return likely(usage) ? usage : throttle_add_usage(recorder, region);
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
static ALWAYS_INLINE void throttle_count(struct recorder *recorder, struct usage *usage,
                                         uint32_t region)
{
    struct stream *stream = &recorder->stream;
    if (likely(!recorder_is_muted(recorder) && stream_holds(stream, usage->count_offset)))
        stream_increment((uint8_t *)(uintptr_t)(usage->count_offset - stream->cursor_to_offset));
    else
        throttle_begin_count(recorder, usage, region);
}

#endif
