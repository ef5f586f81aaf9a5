/* Everything that one thread needs in order to record, and that state's life cycle. */
#ifndef PAPITRACE_RECORD_RECORDER_H
#define PAPITRACE_RECORD_RECORDER_H

#include "base/buffer.h"
#include "journal/stream.h"
#include "record/regions.h"
#include "record/session.h"
#include "record/thread_names.h"

/* A gate equal to the session's epoch lets the thread record without any further check. */
enum {
    GATE_MUTED = 1, /* added to the epoch while regions are followed but not written */
    GATE_BUSY = 2,  /* in the middle of a record; added to the place on the stack that writes it */
    GATE_UNBORN = 3
};

/* A frame is the id of an open region, with these marks. */
#define FRAME_UNWRITTEN (UINT64_C(1) << 32)
#define FRAME_BOTTOM (UINT64_C(1) << 33)
#define FRAME_OVERFLOW (UINT64_C(1) << 34)

enum {
    DEPTH_MAX = 1 << 20,
    NAME_CACHE_SIZE = 256,
    OPEN_TALLIES_MAX = 8,

    /* Not an error: tracing is disabled, so the call has nothing to do. */
    RECORDER_IGNORES = 1
};

struct recorder {
    /* A load waits for an earlier store to the same offset in any page. This keeps the busy fields
     * away from the offsets of the stacks and the window's header, which start their pages too. */
    const struct region *name_cache[NAME_CACHE_SIZE]; /* by the address of the name */

    uint64_t gate;
    uint64_t *top;
    uint64_t *last_frame;
    struct counters *counters; /* NULL if there are none */
    struct stream stream;

    uint64_t open_gate; /* what `gate` returns to after GATE_BUSY */
    uint64_t stamp;     /* when the adapter's current call returned */
    uint64_t *frames;
    size_t frame_capacity;
    uint64_t overflow_depth;
    uint32_t generation;
    uint32_t counter_set;
    uint32_t thread_flags;
    bool stopped; /* its stream takes no more records */
    bool switched_off;
    int exit_rounds;
    struct thread_name name;
    struct buffer rewind_points;
    struct buffer calls; /* the open ones of instrumented functions */
    struct buffer usage; /* for throttling, by region */

    /* The tallies that follow the last other record, which may still be added to in place. */
    uint8_t *tallies_end;
    size_t tally_count;
    struct open_tally {
        uint32_t region;
        uint8_t *count;
    } tallies[OPEN_TALLIES_MAX];

    uint64_t written_rate;
    uint64_t written_values[COUNTERS_PER_SET_MAX];
};

/* Never NULL: a thread starts with a shared, read-only recorder whose gate is GATE_UNBORN. */
extern HIDDEN THREAD_LOCAL struct recorder *this_recorder;

/* The stack pointer of the present function's caller. */
#define CALLER_STACK ((uintptr_t)__builtin_dwarf_cfa())

/* The fences only stop the compiler: the other party is a signal handler on the same thread. */
static ALWAYS_INLINE void recorder_hold_below(struct recorder *recorder, uintptr_t stack)
{
    recorder->gate = stack + GATE_BUSY;
    atomic_signal_fence(memory_order_seq_cst);
}

static ALWAYS_INLINE void recorder_hold(struct recorder *recorder)
{
    recorder_hold_below(recorder, CALLER_STACK);
}

/* For a hold that a function further out releases. */
static ALWAYS_INLINE void recorder_hold_for_caller(struct recorder *recorder)
{
    recorder_hold_below(recorder, CALLER_STACK + 256);
}

static inline bool recorder_is_held(const struct recorder *recorder)
{
    return recorder->gate % 4 == GATE_BUSY;
}

static ALWAYS_INLINE void recorder_release(struct recorder *recorder)
{
    atomic_signal_fence(memory_order_seq_cst);
    recorder->gate = recorder->open_gate;
}

static inline bool recorder_is_muted(const struct recorder *recorder)
{
    return recorder->open_gate & GATE_MUTED;
}

/* False if this call has interrupted another. A signal handler may have jumped out of that one,
 * which shows when `stack` is no deeper than the hold; the hold is then ended. */
bool recorder_is_free(uintptr_t stack);

int recorder_refresh(uintptr_t stack);

static ALWAYS_INLINE bool recorder_is_current(void)
{
    return (this_recorder->gate & ~(uint64_t)GATE_MUTED) == session_epoch();
}

/* Brings this thread's recorder up to date with the session, creating either if need be.
 * Returns PAPITRACE_OK, RECORDER_IGNORES or an error. */
static ALWAYS_INLINE int recorder_ready(void)
{
    return likely(recorder_is_current()) ? 0 : recorder_refresh(CALLER_STACK);
}

/* The rest need a held recorder. */

/* Opens or spills the stream as needed. False if nothing more can be written. A spill is stamped
 * with the present time only if `may_advance_time`. */
bool recorder_take_care(struct recorder *recorder, bool may_advance_time);

bool recorder_grow_stack(struct recorder *recorder);
void recorder_set_flag(struct recorder *recorder, enum thread_flag flag);

/* Gives back this thread's window and counters, after the session has stopped. Needs the lock. */
void recorder_detach(void);

/* Readies and holds this thread's recorder. Otherwise returns NULL, with a public code. */
static ALWAYS_INLINE struct recorder *recorder_acquire(int *status)
{
    *status = recorder_ready();
    if (unlikely(*status != 0)) {
        *status = *status == RECORDER_IGNORES ? 0 : *status;
        return NULL;
    }
    recorder_hold_for_caller(this_recorder);
    return this_recorder;
}

/* True if a held recorder is to write a record of its own accord, and has room for one. */
static inline bool recorder_can_write(struct recorder *recorder)
{
    return !recorder_is_muted(recorder) &&
           (!stream_needs_care(&recorder->stream) || recorder_take_care(recorder, true));
}

#endif
