/* What each thread did and when, in a form that can be read backwards from any moment.
 *
 * A mark is set wherever a wait may begin or end. Between two marks only each call path's total is
 * kept, so regions that involve no other thread cost no room. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_HISTORY_H
#define PAPITRACE_TOOLS_ANALYSIS_HISTORY_H

#include "analysis/tape.h"
#include "analysis/trace.h"

/* Ticks by node, for a few of many nodes. NONE stands for the time outside regions. */
struct node_sums {
    struct buffer ticks;   /* of int64_t, by node plus one */
    struct buffer touched; /* of uint32_t; it may repeat a node whose sum came back to 0 */
};

void node_sums_touch(struct node_sums *sums, uint32_t node);
void node_sums_release(struct node_sums *sums);

static inline void node_sums_add(struct node_sums *sums, uint32_t node, int64_t ticks)
{
    uint32_t slot = node + 1;
    if (unlikely(slot >= BUFFER_COUNT(&sums->ticks, int64_t) ||
                 BUFFER_ITEMS(&sums->ticks, int64_t)[slot] == 0))
        node_sums_touch(sums, node);
    BUFFER_ITEMS(&sums->ticks, int64_t)[slot] += ticks;
}

/* Removes one sum that is not 0, or returns false. */
bool node_sums_take(struct node_sums *sums, uint32_t *node, int64_t *ticks);

/* A thread's steps follow each other without a break, from tick 0 on. */
struct step {
    uint64_t end;
    uint32_t node, site;
};

struct stall {
    uint64_t from, until;
    uint32_t cause; /* the location that ended it, or NONE */
    uint32_t place; /* among the waits' */
    uint32_t meets; /* a communicator or team, all of whose members it brings together; or NONE */
    uint32_t pattern;
};

/* A location's part of the two tapes. Its steps run forwards in time, and its stalls backwards. */
struct lane {
    uint64_t start, end;
    uint64_t first_step, end_step, first_stall, end_stall;
    uint64_t step_hint, stall_hint;
};

struct history {
    struct tape steps, stalls;
    struct lane *lanes; /* by location */

    /* Of the location that is being read. */
    struct node_sums since_mark;
    uint64_t marked, now;
};

/* Both say that the thread has been in this node until now. */
static inline void history_spend(struct history *history, uint32_t node, uint64_t now)
{
    if (now > history->now)
        node_sums_add(&history->since_mark, node, (int64_t)(now - history->now));
    history->now = now;
}
void history_mark(struct history *history, uint32_t node, uint32_t site, uint64_t now);

/* Every location is ended in turn, also one without events. */
void history_end_lane(struct history *history, uint32_t location, uint64_t start, uint64_t end);

static inline struct stall history_stall(struct history *history, uint64_t index)
{
    return TAPE_AT(&history->stalls, struct stall, index);
}

/* The index of the location's latest stall that is over by then, or its `end_stall`. */
uint64_t history_stall_before(struct history *history, uint32_t location, uint64_t time);

/* The stall's cause. If it names none, then the thread of the same process that worked most
 * meanwhile, as one that makes tasks does; or NONE. */
uint32_t history_cause_of(struct history *history, const struct trace *trace, uint32_t location,
                          const struct stall *stall);

/* The site of the MPI call that the location is in just after that time, or NONE. */
uint32_t history_site_after(struct history *history, uint32_t location, uint64_t time);

/* `from`, or a later time if there are more than that many steps between the two. */
uint64_t history_look_back(struct history *history, uint32_t location, uint64_t from, uint64_t to,
                           uint64_t steps);

/* Adds `sign` times the ticks between two moments in which the location did not wait. */
void history_add_work(struct history *history, uint32_t location, uint64_t from, uint64_t to,
                      int sign, struct node_sums *sums);

/* The same, but whether it waited or not. */
void history_add_all(struct history *history, uint32_t location, uint64_t from, uint64_t to,
                     int sign, struct node_sums *sums);

void history_release(struct history *history);

#endif
