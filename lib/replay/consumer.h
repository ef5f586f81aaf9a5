/* What a replay gives its events to. A consumer embeds this struct, and can rely on the
 * following, whatever was lost, damaged or discarded in the journal.
 *
 * - Time never falls.
 * - Regions, forks and teams are properly nested, and all that begin also end.
 * - MPI's records stand directly inside an MPI region. The ids in any record are defined.
 * - Only a region's own id may lack a definition. */
#ifndef PAPITRACE_REPLAY_CONSUMER_H
#define PAPITRACE_REPLAY_CONSUMER_H

#include "journal/records.h"
#include "replay/teams.h"

/* What holds at the event that is being given. */
struct moment {
    uint64_t tick;
    uint64_t offset; /* at which the record ends in its stream; kept only for `record` */
    bool is_switched_off;
    uint32_t counter_set;
    uint8_t counter_count;
    uint64_t values[COUNTERS_PER_SET_MAX];
};

enum visit_mark {
    VISIT_RESUMED = 1,    /* this Enter continues an earlier visit */
    VISIT_UNFINISHED = 2, /* this Leave is not the region's real end */
    VISIT_SPLIT = 4 /* it is resumed one level further out, since a region around it has ended */
};

struct call_count {
    uint32_t region;
    uint64_t calls;
};

/* Where a thread is when its stream is over. */
struct last_place {
    const uint32_t *regions; /* that are still open, outermost first */
    size_t depth;
    uint32_t polled; /* the region of the polls that have failed since, or 0 */
    uint64_t failed_polls;
    uint64_t since; /* the tick of its last event */
};

struct consumer {
    struct moment now;
    bool failed; /* either side may set it, which ends the replay */

    /* `marks` are of enum visit_mark. These two return 0, or anything else to set `failed`, so that
     * they can end in a tail call. They are not called after a failure. */
    int (*enter)(struct consumer *consumer, uint32_t region, unsigned marks);
    int (*leave)(struct consumer *consumer, uint32_t region, unsigned marks);

    /* The rest may be NULL. */

    /* A quicker way to give an Enter and its Leave with nothing between them, which most events
     * are. No counter rose but those with a bit in `clocks`, each by `clock_ns`. `now` is not kept
     * up to date meanwhile. If it returns false, the two are given the usual way. Not for
     * timelines. */
    bool (*brief_visit)(struct consumer *consumer, uint32_t region, uint64_t tick, uint64_t ticks,
                        uint64_t clocks, uint64_t clock_ns);

    /* The counters in `now` have changed to those with these ids. */
    void (*counters)(struct consumer *consumer, const uint32_t *ids);

    /* Every record that replay does not turn into one of the other events. */
    void (*record)(struct consumer *consumer, const struct record *record);

    /* Calls that were only counted, of the kind RECORD_FAILED_POLLS or RECORD_THROTTLED. Failed
     * polls come before the next Enter or Leave, and throttled calls at the thread's end. */
    void (*counted_calls)(struct consumer *consumer, enum record_kind kind,
                          const struct call_count *counts, size_t size);

    /* A RECORD_COLLECTIVE will follow. `tick` is earlier than now, but not than any event so far.
     */
    void (*collective_begins)(struct consumer *consumer, uint64_t tick);

    void (*team)(struct consumer *consumer, const struct team_entry *team, bool begins);

    void (*last_place)(struct consumer *consumer, const struct last_place *place);

    /* This many bytes of the stream have been replayed since the last call. */
    void (*progress)(uint64_t bytes);
};

/* What was found to be missing from a thread. */
struct replay_findings {
    uint64_t first_tick; /* UINT64_MAX if the thread has no records */
    uint64_t lost_bytes, unknown_records;
    bool lost_window;
    uint64_t flags;      /* of enum process_flag */
    uint64_t incomplete; /* of enum incomplete_flag */
    int read_error;      /* an errno, or 0 */
};

#endif
