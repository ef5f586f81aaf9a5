/* A thread's run as a fixed number of time bins, which merge in pairs whenever the run outgrows
 * them. All threads of a process share the origin, so their bins can be added up. */
#ifndef PAPITRACE_PROFILE_SHAPE_H
#define PAPITRACE_PROFILE_SHAPE_H

#include "profile/format.h"
#include "replay/consumer.h"

struct shape {
    uint64_t origin;
    unsigned shift;   /* a bin is 2^shift ticks wide */
    uint64_t bin_end; /* of the bin with the last event, or 0 before the first */
    size_t counter_count;
    uint64_t reals;     /* a bit for each counter whose values are doubles */
    struct buffer bins; /* rows of ACTIVITY_COUNT + counter_count doubles */

    enum activity activity;
    uint64_t settled_tick; /* the bins hold the time up to here, and the counts up to these: */
    uint64_t settled_values[COUNTERS_PER_SET_MAX];
    uint64_t last_tick;
    uint64_t last_values[COUNTERS_PER_SET_MAX];
};

struct shape shape_from(uint64_t origin);

/* Brings the bins up to now. False when memory has run out. */
bool shape_settle(struct shape *shape, const struct moment *now, enum activity next);

/* From now on the thread is in the activity `next`. */
static ALWAYS_INLINE bool shape_note(struct shape *shape, const struct moment *now,
                                     enum activity next, size_t counter_count)
{
    if (unlikely(now->tick >= shape->bin_end || next != shape->activity))
        return shape_settle(shape, now, next);
    shape->last_tick = now->tick;
    for (size_t i = 0; i < counter_count; i++)
        shape->last_values[i] = now->values[i];
    return true;
}

/* Appends the width and the bins so far, as the profile has them. */
void shape_put_bins(const struct shape *shape, struct buffer *out);

void shape_save(const struct shape *shape, struct buffer *out);
bool shape_restore(struct shape *shape, struct cursor *in);

#endif
