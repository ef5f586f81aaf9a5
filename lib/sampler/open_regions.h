/* Which regions a thread had open at a given time. They are read from the records in its window,
 * so the thread's own hot path does nothing for the sampler. */
#ifndef PAPITRACE_SAMPLER_OPEN_REGIONS_H
#define PAPITRACE_SAMPLER_OPEN_REGIONS_H

#include "journal/block.h"
#include "journal/window.h"

/* Only the outermost regions are known, as at the start of a block. */
struct region_stack {
    uint32_t depth;
    uint32_t regions[BLOCK_START_REGIONS_MAX];
};

struct open_regions {
    const struct window_header *window; /* NULL if the thread has none */
    struct block block;
    struct region_stack now;

    /* The longest time without a change, since open_regions_begin_round. */
    struct region_stack in_longest;
    uint64_t longest_ticks, unchanged_since;
};

/* Starts on the window's block, which must stay there until the next call. NULL stands for none. */
void open_regions_follow(struct open_regions *open, const struct window *window);

/* Applies the records up to that tick. */
void open_regions_advance(struct open_regions *open, uint64_t tick);

/* Counts the time up to the tick towards the longest. */
void open_regions_end_round(struct open_regions *open, uint64_t tick);
void open_regions_begin_round(struct open_regions *open, uint64_t tick);

#endif
