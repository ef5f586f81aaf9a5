/* What is known while one thread's stream is written out, shared by the replay's files. */
#ifndef PAPITRACE_ARCHIVE_REPLAY_STATE_H
#define PAPITRACE_ARCHIVE_REPLAY_STATE_H

#include "archive/foresight.h"
#include "archive/process.h"
#include "journal/stream_reader.h"

#include <otf2/otf2.h>

struct replay {
    struct process *process;
    const struct thread_snapshot *thread;
    OTF2_EvtWriter *writer;
    bool failed;
    bool has_begun_collective;

    uint64_t tick; /* of the current record; never falls */
    uint64_t previous_tick;
    struct location_row *location;
    struct buffer stack; /* of uint32_t: the regions that are open in the output */

    uint64_t counter_set;
    uint32_t metric; /* the set's class */
    uint64_t members;
    uint8_t counter_count;
    uint64_t stored_values[COUNTERS_PER_SET_MAX]; /* what the next differences add to */
    uint64_t stored_tick;
    uint64_t clocks, clock_rate; /* which counters advance with the ticks, and how fast */
    OTF2_Type types[COUNTERS_PER_SET_MAX];
    OTF2_MetricValue values[COUNTERS_PER_SET_MAX];

    OTF2_AttributeList *attributes; /* OTF2 empties it with each record that carries it */

    bool off;
    bool discarding;
    uint32_t resumed; /* the region whose next visit is a continuation, or 0 */
    bool unusual;     /* any of those, or with tallies waiting: no Enter or Leave is plain */
    struct foresight foresight;
    size_t next_discard, next_collective;
    uint64_t next_boundary; /* the offset at which the next of those begins or ends */

    /* Failed polls since the last Enter or Leave. */
    size_t tally_count;
    struct {
        uint32_t region;
        uint64_t calls;
    } tallies[16];

    struct buffer constructs; /* the open forks and teams */
    struct buffer throttled;
    struct map throttled_positions;
};

/* Writes one record at the current tick. After a failure OTF2's writer must not be used again. */
#define EMIT_WITH(replay, attributes, kind, ...)                                                   \
    ((replay)->failed =                                                                            \
         (replay)->failed || OTF2_EvtWriter_##kind((replay)->writer, attributes, (replay)->tick,   \
                                                   ##__VA_ARGS__) != OTF2_SUCCESS)
#define EMIT(replay, kind, ...) EMIT_WITH(replay, NULL, kind, ##__VA_ARGS__)

/* Every id from the journal passes through here before it is written. */
static inline bool replay_knows(const struct replay *replay, enum definition_kind kind, uint64_t id)
{
    return likely(used_ids_have(&replay->process->used, kind, id)) ||
           process_use(replay->process, kind, id);
}

/* Adds a number to the attributes of the next record that carries them. */
void replay_attach(struct replay *replay, const char *name, const char *description,
                   uint64_t value);

void replay_choose_counter_set(struct replay *replay, uint64_t set);
void replay_free_sample(struct replay *replay);

/* False if the record is no metric or parameter of the user's. */
bool replay_annotation(struct replay *replay, struct record *record);

/* Writes a collective's begin, as of the record before the present one. */
void replay_begin_collective(struct replay *replay);

/* False if the record is none of MPI's. */
bool replay_mpi_record(struct replay *replay, struct record *record);

/* False if the record is no fork, team or lock. */
bool replay_thread_record(struct replay *replay, struct record *record);

/* A worker's stream ends inside its last team, as it hears of that end only when it is woken. */
void replay_end_idle_worker(struct replay *replay);

/* Ends all open regions, teams and forks. */
void replay_close_all(struct replay *replay, bool unfinished);

void replay_add_throttled(struct replay *replay, struct cursor *fields);
void replay_emit_throttled(struct replay *replay);

#endif
