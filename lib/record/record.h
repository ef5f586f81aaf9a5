/* The hot path: entering and leaving regions. It takes no lock, allocates nothing, and keeps the
 * regions of a thread nested whatever its caller does.
 *
 * Each function tries three ways in turn: a short record, a record with the counters' values,
 * and a slow way that handles everything else. */
#ifndef PAPITRACE_RECORD_RECORD_H
#define PAPITRACE_RECORD_RECORD_H

#include "base/clock.h"
#include "record/readings.h"
#include "record/recorder.h"

/* The second and third ways. The functions without a recorder hold this thread's themselves. */
int record_enter_with_counters(uint32_t region);
int record_leave_with_counters(uint32_t region);
void record_write_enter_with_counters(struct recorder *recorder, uint32_t region);
void record_write_leave_with_counters(struct recorder *recorder, uint32_t region);
void record_write_long_leave(struct recorder *recorder, uint32_t region, uint64_t tick);
int record_enter_slow(uint32_t region);
int record_leave_slow(uint32_t region);

/* These give a notice about a wrong call, and return its code. */
int record_report_not_open(const char *name);
int record_reject_handle(void);

static ALWAYS_INLINE void record_write_enter(struct recorder *recorder, uint32_t region)
{
    *++recorder->top = region;
    if (recorder->counters) {
        record_write_enter_with_counters(recorder, region);
        return;
    }
    uint64_t tick = clock_tick();
    if (unlikely(!stream_put_short(&recorder->stream, false, region, tick)))
        readings_write(recorder, RECORD_ENTER, region, tick);
}

static ALWAYS_INLINE void record_write_leave_at(struct recorder *recorder, uint32_t region,
                                                uint64_t tick)
{
    if (!readings_are_implied(recorder, tick) ||
        unlikely(!stream_put_short(&recorder->stream, true, region, tick)))
        record_write_long_leave(recorder, region, tick);
    recorder->top--;
    if (unlikely(stream_needs_pause(&recorder->stream)))
        recorder_make_room(recorder, true);
}

static ALWAYS_INLINE void record_write_leave(struct recorder *recorder, uint32_t region)
{
    if (recorder->counters)
        record_write_leave_with_counters(recorder, region);
    else
        record_write_leave_at(recorder, region, clock_tick());
}

/* These write the short form on a held recorder, or else nothing. They call no function, so their
 * callers need save no registers. */
static ALWAYS_INLINE bool record_try_short(struct recorder *recorder, bool leaves, uint32_t region)
{
    struct stream *stream = &recorder->stream;
    if (unlikely(stream_needs_pause(stream) || !clock_uses_cpu_counter ||
                 region >> SHORT_REGION_BITS))
        return false;
    if (!recorder->counters)
        return stream_put_short(stream, leaves, region, clock_cpu_counter());
    struct software *software = &recorder->counters->software;
    if (!software->steady_until)
        return false;
    if (!leaves)
        readings_take_own_faults(stream);
    uint64_t tick = clock_cpu_counter();
    return software_is_steady(software, tick) && stream_put_short(stream, leaves, region, tick);
}

static ALWAYS_INLINE bool record_try_short_enter(struct recorder *recorder, uint32_t region)
{
    if (unlikely(recorder->top >= recorder->last_frame ||
                 !record_try_short(recorder, false, region)))
        return false;
    *++recorder->top = region;
    return true;
}

static ALWAYS_INLINE bool record_try_short_leave(struct recorder *recorder, uint32_t region)
{
    if (unlikely(*recorder->top != region || !record_try_short(recorder, true, region)))
        return false;
    recorder->top--;
    return true;
}

/* A region that is left out, or begun while recording is off, is only followed. That needs no hold,
 * as the frames never move. A signal handler that comes before the push may reuse the frame, and
 * one that comes after it may read the frame, so it is written twice. */
static ALWAYS_INLINE int record_follow(struct recorder *recorder, uint32_t region)
{
    uint64_t *top = recorder->top;
    if (unlikely(top >= recorder->last_frame))
        return record_enter_slow(region);
    top[1] = region | FRAME_UNWRITTEN;
    TEST_POINT("frame stored");
    atomic_signal_fence(memory_order_seq_cst);
    recorder->top = top + 1;
    TEST_POINT("frame pushed");
    atomic_signal_fence(memory_order_seq_cst);
    top[1] = region | FRAME_UNWRITTEN;
    return 0;
}

static ALWAYS_INLINE int record_enter(uint32_t region)
{
    struct recorder *recorder = this_recorder;
    uint64_t muted = recorder->gate - epoch_now();
    enum region_state state = region_state(region);
    if (unlikely(state == REGION_UNDEFINED))
        return record_enter_slow(region);
    if (muted == GATE_MUTED)
        return unlikely(recorder->stopped) ? record_enter_slow(region)
                                           : record_follow(recorder, region);
    if (unlikely(muted != 0))
        return record_enter_slow(region);
    if (unlikely(state == REGION_EXCLUDED))
        return record_follow(recorder, region);
    recorder_hold(recorder);
    bool done = record_try_short_enter(recorder, region);
    recorder_release(recorder);
    return likely(done) ? 0 : record_enter_with_counters(region);
}

static ALWAYS_INLINE int record_leave(uint32_t region)
{
    struct recorder *recorder = this_recorder;
    if (likely(*recorder->top == (region | FRAME_UNWRITTEN) && !recorder_is_held(recorder))) {
        recorder->top--;
        return 0;
    }
    if (unlikely(!recorder_is_current()))
        return record_leave_slow(region);
    recorder_hold(recorder);
    bool done = record_try_short_leave(recorder, region);
    recorder_release(recorder);
    return likely(done) ? 0 : record_leave_with_counters(region);
}

int record_enter_held_slow(struct recorder *recorder, uint32_t region);

/* For an adapter that holds the recorder, and whose region is defined. */
static ALWAYS_INLINE void record_enter_held(struct recorder *recorder, uint32_t region)
{
    if (unlikely(recorder_is_muted(recorder) || stream_needs_pause(&recorder->stream) ||
                 recorder->top >= recorder->last_frame))
        record_enter_held_slow(recorder, region);
    else
        record_write_enter(recorder, region);
}

/* The same as of an earlier tick. False, with nothing done, if regions are nested too deeply. */
bool record_enter_held_since(struct recorder *recorder, uint32_t region, uint64_t tick);

/* Ends a region on a held recorder, if it is open. Those begun inside it stay open. */
void record_leave_held(struct recorder *recorder, uint32_t region);

/* The same as of an earlier tick, and with the counters as they were last read. */
void record_leave_backdated(struct recorder *recorder, uint32_t region, uint64_t tick);

/* Enters a region as of an earlier tick. Its counters are those of now. */
int record_enter_since(uint32_t region, uint64_t tick);

/* Ends a region while those begun inside it stay open. */
int record_leave_overlapping(uint32_t region);

/* The innermost frame of a region, or NULL. */
const uint64_t *record_find_frame(const struct recorder *recorder, uint32_t region);

#endif
