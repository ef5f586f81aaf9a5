/* What is known while one thread is replayed. It is private to this folder. */
#ifndef PAPITRACE_REPLAY_STATE_H
#define PAPITRACE_REPLAY_STATE_H

#include "replay/consumer.h"
#include "replay/foresight.h"

struct replay {
    const struct process_log *log; /* NULL inside the recording process */
    uint8_t live_counter_count;    /* and there, the size of any set but the empty one */
    bool is_timeline;              /* it follows discards, and the log's gap and edits */
    const struct thread_snapshot *thread;
    struct consumer *consumer;
    struct replay_findings findings;
    uint64_t previous_tick;
    struct buffer stack;      /* of uint32_t: the open regions */
    struct buffer constructs; /* the open forks and teams */
    struct buffer departures; /* of struct saved_construct: the last end of each team that it led */

    uint64_t stored_values[COUNTERS_PER_SET_MAX]; /* what the next differences add to */
    uint64_t stored_tick;
    uint64_t clocks, clock_rate; /* which counters advance with the ticks, and how fast */

    struct gap gap;
    uint64_t next_edge; /* the last tick before the gap begins or ends */
    bool is_in_gap;
    bool is_off_after_gap;

    bool is_discarding;
    bool has_begun_collective;
    uint32_t resumed; /* the region whose next visit is a continuation, or 0 */

    /* True while records are being left out, a resumption is announced, or failed polls wait to be
     * given. An Enter or Leave then takes the slow way, so the quick way tests this one flag. */
    bool needs_slow_way;

    struct foresight foresight;
    size_t next_discard, next_collective;
    uint64_t next_boundary; /* the offset at which the next of those begins or ends */

    size_t poll_count;
    struct call_count polls[16]; /* that failed since the last Enter or Leave */
    struct buffer throttled;     /* of struct call_count */
    struct map throttled_positions;
};

#define TELL(replay, event, ...)                                                                   \
    ((replay)->consumer->event ? (replay)->consumer->event((replay)->consumer, __VA_ARGS__)        \
                               : (void)0)

static inline bool replay_leaves_out(const struct replay *replay)
{
    return replay->is_discarding || replay->is_in_gap;
}

static inline void replay_advance_to(struct replay *replay, uint64_t tick)
{
    replay->consumer->now.tick = MAX_OF(replay->consumer->now.tick, tick);
}

#endif
