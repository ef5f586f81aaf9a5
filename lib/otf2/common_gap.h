/* The one stretch of time that covers what any thread of a job has recycled. With it left out
 * everywhere, each moment of the timeline shows all ranks. */
#ifndef PAPITRACE_OTF2_COMMON_GAP_H
#define PAPITRACE_OTF2_COMMON_GAP_H

#include "job/crew.h"
#include "otf2/definitions.h"

struct common_gap {
    struct buffer domains;
    struct map positions;
    struct gap whole; /* in the ticks of the first domain */
    bool failed;
};

void common_gap_add(struct common_gap *common, const struct process_log *log);

/* Collective. False when memory has run out. */
bool common_gap_agree(struct common_gap *common, const struct crew *crew);

/* In the ticks of one clock domain. */
struct gap common_gap_in(const struct common_gap *common, uint64_t domain);
void common_gap_release(struct common_gap *common);

#endif
