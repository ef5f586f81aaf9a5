/* OpenMP's ends of dependencies: forks, barriers and locks. It also tells a worker where its team
 * was forked, so that its call paths can have their callers. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_TEAMS_H
#define PAPITRACE_TOOLS_ANALYSIS_TEAMS_H

#include "analysis/ends.h"
#include "analysis/waits.h"

struct teams {
    struct ends *ends;
    struct waits *waits;

    /* Of the process that is being read. */
    struct tape forks;
    struct buffer cursors; /* for each team, how far its forks have been read */
    struct map cursor_positions;

    /* Of the location that is being read. */
    uint32_t caller;    /* the node that its outermost regions belong under, or NONE */
    struct buffer open; /* of uint32_t: its teams, from the outermost inwards */
    bool has_forked, has_worked;
    uint64_t forked, last_busy;
    uint64_t woken; /* when its present team was forked, until the pass has used that; else 0 */
};

void teams_note(struct teams *teams, const struct walk *walk, const struct transfer *transfer);

/* For the frames of OpenMP's constructs, and for those directly inside a barrier. */
void teams_enter(struct teams *teams, const struct walk *walk);
void teams_leave(struct teams *teams, const struct walk *walk);

void teams_finish_location(struct teams *teams);
void teams_finish_process(struct teams *teams);

#endif
