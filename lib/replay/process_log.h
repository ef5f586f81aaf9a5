/* One process's journal, opened for replay: which threads it has, which ids it defines, and how
 * it ended. A journal that is missing or damaged is no failure, and simply has less in it.
 * Replaying a thread changes nothing here. */
#ifndef PAPITRACE_REPLAY_PROCESS_LOG_H
#define PAPITRACE_REPLAY_PROCESS_LOG_H

#include "base/clock.h"
#include "journal/log_reader.h"
#include "journal/snapshot.h"

/* This bounds the memory that a wrong id can claim. It also fits OTF2's largest mapping table. */
enum {
    LOCAL_ID_LIMIT = 3000000
};

enum process_flag {
    PROCESS_HAS_JOURNAL = 1,
    PROCESS_ENDED = 2,
    PROCESS_USES_MPI = 4,
    PROCESS_STOPPED_EARLY = 8,
    PROCESS_HAS_ONLY_COPIES = 16,
    PROCESS_HAS_UNCOUNTED_ENDS = 32,
    PROCESS_HAS_TOO_MANY_DEFINITIONS = 64,
    PROCESS_IS_SWITCHED_OFF = 128,
    PROCESS_HAD_READ_ERROR = 256,
    PROCESS_SHARES_LOCATIONS = 512
};

/* What one journal's log says about its clock. */
struct clock_evidence {
    size_t point_count;
    struct clock_point first_point, last_point;
    size_t sync_count;
    struct clock_sync {
        uint64_t tick, reference_ns, error_ns;
    } first_sync, last_sync;
    uint64_t first_sync_shift_ns; /* reference minus monotonic time */
};

/* A timeline leaves out the ticks after `from`, up to and with `to`. There is none if that is 0. */
struct gap {
    uint64_t from, to;
};

struct memory_sample {
    uint64_t tick, bytes;
};

struct process_log {
    /* The caller sets these. */
    const char *directory; /* NULL if the process has no journal */
    bool is_running;       /* then its open regions last until now */
    bool survives_read_errors;
    struct gap gap;   /* it must cover what the threads have recycled */
    struct map edits; /* see edits.h. The caller also releases it */

    /* This gets the entries that define or explain something, in their order. Those whose id is out
     * of range, or that refer to something undefined, are left out. It may be NULL. */
    void (*on_definition)(void *context, enum entry_kind kind, struct cursor fields);
    void *context;

    bool failed;    /* a notice has said why, unless memory ran out */
    uint64_t flags; /* of enum process_flag */
    uint64_t incomplete, interrupted_calls, calls_after_stop, unknown_entries, damaged_bytes;
    struct snapshot snapshot; /* always has thread 0 */
    struct clock_evidence clock;
    uint64_t end_tick;
    const char *host, *clock_domain, *program;
    struct cursor command;
    uint64_t sync_interval_ns; /* how stale copies of its windows may be */
    struct buffer memory;      /* of struct memory_sample */

    struct log_reader reader;
    struct buffer
        defined[ENTRY_LIMIT];          /* a byte for each id: 0, 1, or a region's paradigm plus 1 */
    struct buffer fields[ENTRY_LIMIT]; /* for each id, a struct cursor over what follows it */
    struct buffer sets;                /* of struct cursor over counter ids, by id */
    struct buffer teams;               /* of struct team_entry */
};

void process_log_open(struct process_log *log);
void process_log_close(struct process_log *log);

/* Takes an errno, or 0 for none. */
void process_log_note_read_error(struct process_log *log, int error);

static inline size_t process_log_thread_count(const struct process_log *log)
{
    return BUFFER_COUNT(&log->snapshot.threads, struct thread_snapshot);
}

static inline const struct thread_snapshot *process_log_thread(const struct process_log *log,
                                                               size_t index)
{
    return &BUFFER_ITEMS(&log->snapshot.threads, struct thread_snapshot)[index];
}

static inline uint8_t process_log_mark(const struct process_log *log, enum entry_kind kind,
                                       uint64_t id)
{
    return id < log->defined[kind].size ? log->defined[kind].data[id] : 0;
}

static inline bool process_log_defines(const struct process_log *log, enum entry_kind kind,
                                       uint64_t id)
{
    return process_log_mark(log, kind, id) != 0;
}

double process_log_seconds_per_tick(const struct process_log *log);

/* The stretch that its threads have recycled. */
struct gap process_log_recycled(const struct process_log *log);

/* Gives the ids of a set's counters, and returns their number. A set counts as empty if any of its
 * definitions is lost, since its values could not be named. */
uint8_t process_log_counters(const struct process_log *log, uint64_t set,
                             uint32_t ids[COUNTERS_PER_SET_MAX]);

#endif
