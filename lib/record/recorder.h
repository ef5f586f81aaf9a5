/* The life cycle of a thread's recorder. It is made at the thread's first call, follows the
 * session from then on, and ends with the thread.
 *
 * A thread holds its recorder while it writes a record. A signal handler that finds it held
 * drops its own call, so records never interleave. */
#ifndef PAPITRACE_RECORD_RECORDER_H
#define PAPITRACE_RECORD_RECORDER_H

#include "record/epoch.h"
#include "record/recorder_state.h"

/* This is no error: tracing is disabled, so the call has nothing to do. */
enum {
    RECORDER_IGNORES = 1
};

/* Never NULL: a thread starts with a shared, read-only recorder whose gate is GATE_UNBORN. */
extern INNER_DATA THREAD_LOCAL struct recorder *this_recorder;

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

/* The slow half of recorder_ready. `stack` is where the caller's frame begins. */
int recorder_refresh(uintptr_t stack);

static ALWAYS_INLINE bool recorder_is_current(void)
{
    return (this_recorder->gate & ~(uint64_t)GATE_MUTED) == epoch_now();
}

/* Brings this thread's recorder up to date with the session, creating either if need be.
 * Returns PAPITRACE_OK, RECORDER_IGNORES or an error. */
static ALWAYS_INLINE int recorder_ready(void)
{
    return likely(recorder_is_current()) ? 0 : recorder_refresh(CALLER_STACK);
}

/* Ends every open region of this thread. False if the thread has no part in the current trace. */
bool recorder_close_all(void);

/* Gives back this thread's window and counters, after the session has stopped. Needs a guard. */
void recorder_detach(void);

/* Readies and holds this thread's recorder. Otherwise returns NULL, with a public code. */
static ALWAYS_INLINE struct recorder *recorder_acquire(int *status)
{
    *status = recorder_ready();
    if (unlikely(*status != 0)) {
        *status = *status == RECORDER_IGNORES ? 0 : *status;
        return NULL;
    }
    recorder_hold(this_recorder);
    return this_recorder;
}

/* The rest need a held recorder. */

/* Opens or spills the stream as needed. False if nothing more can be written. A spill is stamped
 * with the present time only if `may_advance_time`. */
bool recorder_make_room(struct recorder *recorder, bool may_advance_time);

bool recorder_grow_stack(struct recorder *recorder);

/* Tells the stream how many are open now, so that a profile can set aside what may be discarded. */
void recorder_write_rewind_points(struct recorder *recorder);

/* True if recording is on and there is room. Ask before a record that begins something. */
static inline bool recorder_can_write(struct recorder *recorder)
{
    return !recorder_is_muted(recorder) &&
           (!stream_needs_pause(&recorder->stream) || recorder_make_room(recorder, true));
}

static ALWAYS_INLINE bool recorder_has_room(struct recorder *recorder)
{
    return likely(stream_space(&recorder->stream) >= STREAM_SLACK / 2 && !recorder->stopped) ||
           recorder_make_room(recorder, false);
}

/* Writes a record even while recording is off, since it may end something that began before. It
 * takes the arguments of STREAM_WRITE. A tick of 0 gives it the time of the record before it. */
#define RECORDER_WRITE(recorder, ...)                                                              \
    (recorder_has_room(recorder) ? STREAM_WRITE(&(recorder)->stream, __VA_ARGS__) : (void)0)

#endif
