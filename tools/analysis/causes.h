/* Charges each wait to the extra work that caused it, after Böhme et al., "Identifying the root
 * causes of wait states in large-scale parallel applications", 2010.
 *
 * Since two threads last met, the late one has spent more time in some call paths, and has itself
 * waited. The wait is shared among those in proportion. The part of the late one's own waits is
 * passed on to their causes, so the waits are taken from the last to the first. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_CAUSES_H
#define PAPITRACE_TOOLS_ANALYSIS_CAUSES_H

#include "analysis/waits.h"

/* All in ticks of waiting, summed over the threads that waited. */
struct cause {
    uint32_t node; /* NONE for work outside regions */
    uint32_t rank;
    double direct, indirect;

    /* Work outside regions is told apart by where others waited for it; else this is NONE. */
    uint32_t place;
    uint32_t late_site; /* the call that it delayed most, or NONE */
    double largest;
};

/* How much of a node's cost arose at one place. */
struct effect {
    uint32_t node, place;
    double ticks;
};

struct causes {
    struct buffer list; /* of struct cause; their costs add up to all waits */
    struct buffer effects;
};

/* The work of this location in this node has cost that many ticks, by way of the stall. */
typedef void charge_observer(void *context, uint32_t location, uint32_t node,
                             const struct stall *stall, double ticks);

/* The waits must be concluded. `start` is that of the selected events. `observer` may be NULL. */
struct causes causes_find(const struct waits *waits, struct history *history, uint64_t start,
                          charge_observer *observer, void *context);

#endif
