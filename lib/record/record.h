/* The hot path: what adapters call for each event. It takes no lock and allocates nothing. */
#ifndef PAPITRACE_RECORD_RECORD_H
#define PAPITRACE_RECORD_RECORD_H

#include "base/clock.h"
#include "record/recorder.h"
#include "record/samples.h"

/* The slow halves of the functions below. */
int record_enter_rarely(uint32_t region);
int record_leave_rarely(uint32_t region);
int record_report_not_open(const char *name);
int record_enter_sampled(uint32_t region);
int record_leave_sampled(uint32_t region);
void record_sampled_enter(struct recorder *recorder, uint32_t region);
void record_sampled_leave(struct recorder *recorder, uint32_t region);
void record_long_leave(struct recorder *recorder, uint32_t region, uint64_t tick);
void record_long_form(struct recorder *recorder, enum record_kind kind, uint32_t region,
                      uint64_t tick);

static ALWAYS_INLINE void record_write_enter(struct recorder *recorder, uint32_t region)
{
    *++recorder->top = region;
    if (recorder->counters) {
        record_sampled_enter(recorder, region);
        return;
    }
    uint64_t tick = clock_tick();
    if (unlikely(!stream_put_short(&recorder->stream, false, region, tick)))
        record_long_form(recorder, RECORD_ENTER, region, tick);
}

static ALWAYS_INLINE void record_write_leave_at(struct recorder *recorder, uint32_t region,
                                                uint64_t tick)
{
    if (!samples_are_implied(recorder, tick) ||
        unlikely(!stream_put_short(&recorder->stream, true, region, tick)))
        record_long_leave(recorder, region, tick);
    recorder->top--;
    if (unlikely(stream_needs_care(&recorder->stream)))
        recorder_take_care(recorder, true);
}

static ALWAYS_INLINE void record_write_leave(struct recorder *recorder, uint32_t region)
{
    if (recorder->counters)
        record_sampled_leave(recorder, region);
    else
        record_write_leave_at(recorder, region, clock_tick());
}

/* These write the short form on a held recorder, or else nothing. They call no function, so their
 * callers need save no registers. */
static ALWAYS_INLINE bool record_try_short(struct recorder *recorder, bool leaves, uint32_t region)
{
    struct stream *stream = &recorder->stream;
    if (unlikely(stream_needs_care(stream) || !clock_uses_cpu_counter ||
                 region >> SHORT_REGION_BITS))
        return false;
    if (!recorder->counters)
        return stream_put_short(stream, leaves, region, clock_cpu_counter());
    struct software *software = &recorder->counters->software;
    if (!software->steady_until)
        return false;
    if (!leaves)
        samples_take_own_faults(stream);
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
        return record_enter_rarely(region);
    top[1] = region | FRAME_UNWRITTEN;
    atomic_signal_fence(memory_order_seq_cst);
    recorder->top = top + 1;
    atomic_signal_fence(memory_order_seq_cst);
    top[1] = region | FRAME_UNWRITTEN;
    return 0;
}

static ALWAYS_INLINE int record_enter(uint32_t region)
{
    struct recorder *recorder = this_recorder;
    uint64_t muted = recorder->gate - session_epoch();
    enum region_state state = region_state(region);
    if (unlikely(state == REGION_UNDEFINED))
        return record_enter_rarely(region);
    if (muted == GATE_MUTED)
        return unlikely(recorder->stopped) ? record_enter_rarely(region)
                                           : record_follow(recorder, region);
    if (unlikely(muted != 0))
        return record_enter_rarely(region);
    if (unlikely(state == REGION_EXCLUDED))
        return record_follow(recorder, region);
    recorder_hold(recorder);
    bool done = record_try_short_enter(recorder, region);
    recorder_release(recorder);
    return likely(done) ? 0 : record_enter_sampled(region);
}

static ALWAYS_INLINE int record_leave(uint32_t region)
{
    struct recorder *recorder = this_recorder;
    if (likely(*recorder->top == (region | FRAME_UNWRITTEN) && !recorder_is_held(recorder))) {
        recorder->top--;
        return 0;
    }
    if (unlikely(!recorder_is_current()))
        return record_leave_rarely(region);
    recorder_hold(recorder);
    bool done = record_try_short_leave(recorder, region);
    recorder_release(recorder);
    return likely(done) ? 0 : record_leave_sampled(region);
}

int record_enter_held_rarely(struct recorder *recorder, uint32_t region);

/* For an adapter that holds the recorder, and whose region is defined. */
static ALWAYS_INLINE void record_enter_held(struct recorder *recorder, uint32_t region)
{
    if (unlikely(recorder_is_muted(recorder) || stream_needs_care(&recorder->stream) ||
                 recorder->top >= recorder->last_frame))
        record_enter_held_rarely(recorder, region);
    else
        record_write_enter(recorder, region);
}

/* Ends a region on a held recorder, if it is open. Those begun inside it stay open. */
void record_leave_held(struct recorder *recorder, uint32_t region);

/* The same as of an earlier tick, and with the counters as they were last read. */
void record_leave_backdated(struct recorder *recorder, uint32_t region, uint64_t tick);

/* Marks the region's next visit as a continuation, rather than a call. */
void record_resumption(uint32_t region);

/* Ends every open region of this thread. False if the thread has no part in the current trace. */
bool record_close_all(void);

/* An adapter that adds events to a region ends it in steps, on a held recorder: record_stamp, then
 * the events, then record_write_leave_at with the stamp. */
static ALWAYS_INLINE void record_stamp(struct recorder *recorder)
{
    recorder->stamp = recorder->counters ? samples_read(recorder) : clock_tick();
}

/* The same where the counters need not be read, while clock_uses_cpu_counter. It calls nothing. */
static ALWAYS_INLINE bool record_try_short_stamp(struct recorder *recorder)
{
    if (recorder->counters && !recorder->counters->software.steady_until)
        return false;
    recorder->stamp = clock_cpu_counter();
    return samples_are_implied(recorder, recorder->stamp);
}

/* Writes a record of numbers. A `tick` of 0 gives it the time of the record before it. */
static ALWAYS_INLINE void record_event_inline(struct recorder *recorder, enum record_kind kind,
                                              uint64_t tick, const uint64_t *fields, size_t count)
{
    struct stream *stream = &recorder->stream;
    if (unlikely(stream_space(stream) < STREAM_SLACK / 2 || recorder->stopped) &&
        !recorder_take_care(recorder, false))
        return;
    uint8_t *next = stream_begin_record(stream, kind, tick);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        next = varint_put(next, fields[i]);
    stream_end_record(stream, next);
}

void record_event(struct recorder *recorder, enum record_kind kind, uint64_t tick,
                  const uint64_t *fields, size_t count);
#define RECORD_EVENT(recorder, kind, tick, ...)                                                    \
    record_event(recorder, kind, tick, (const uint64_t[]){__VA_ARGS__},                            \
                 sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/* Enters a region as of an earlier tick. Its counters are those of now. */
int record_enter_since(uint32_t region, uint64_t tick);

/* These leave word of what this thread waits for, to be read should it never return. */
static inline void record_awaited_peer_held(struct recorder *recorder, uint64_t peer)
{
    if (likely(stream_is_open(&recorder->stream)))
        atomic_store_explicit(&recorder->stream.window.header->awaited_peer, peer,
                              memory_order_relaxed);
}

static inline void record_awaited_peer(uint64_t peer)
{
    if (likely(recorder_is_current()))
        record_awaited_peer_held(this_recorder, peer);
}

/* Ends a region while those begun inside it stay open. */
int record_leave_overlapping(uint32_t region);

/* The innermost frame of a region, or NULL. */
const uint64_t *record_find_frame(const struct recorder *recorder, uint32_t region);
int record_reject_handle(void);

#endif
