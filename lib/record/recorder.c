#include "record/recorder.h"

#include "base/clock.h"
#include "base/pages.h"
#include "host/loader.h"
#include "host/stacks.h"
#include "job/notice.h"
#include "journal/journal.h"
#include "papitrace.h"
#include "record/readings.h"
#include "record/registry.h"
#include "record/session.h"
#include "sampler/sampler.h"

#include <errno.h>
#include <pthread.h>

enum {
    FIRST_FRAME_CAPACITY = 512,
    FRAME_CAPACITY_MAX = DEPTH_MAX + 2
};

static uint64_t unborn_frame = FRAME_BOTTOM;
static struct recorder unborn = {.gate = GATE_UNBORN, .top = &unborn_frame};

THREAD_LOCAL struct recorder *this_recorder = &unborn;
extern EXPORTED THREAD_LOCAL struct recorder *papitrace_inner_this_recorder
    __attribute__((alias("this_recorder")));

static pthread_key_t exit_key;
static bool has_exit_key;

bool recorder_grow_stack(struct recorder *recorder)
{
    size_t capacity = MAX_OF(recorder->frame_capacity * 2, (size_t)FIRST_FRAME_CAPACITY);
    capacity = MIN_OF(capacity, (size_t)FRAME_CAPACITY_MAX);
    int saved_errno = errno;
    bool grown = capacity > recorder->frame_capacity &&
                 pages_commit(recorder->frames, capacity * sizeof *recorder->frames);
    errno = saved_errno;
    if (grown) {
        recorder->frame_capacity = capacity;
        recorder->last_frame = recorder->frames + capacity - 2; /* one is kept for FRAME_OVERFLOW */
    }
    return grown;
}

static void mark_frames_unwritten(struct recorder *recorder)
{
    for (uint64_t *frame = recorder->top; frame > recorder->frames; frame--)
        *frame |= FRAME_UNWRITTEN;
}

static void detach(struct recorder *recorder, bool is_exiting)
{
    if (stream_is_open(&recorder->stream))
        sampler_take_window(false);
    stream_close(&recorder->stream, false);
    session_dismiss_thread(recorder);
    recorder->stamp = recorder->polled_regions = 0;
    recorder->stopped = false;
    mark_frames_unwritten(recorder);
    NOTIFY_ADAPTERS(on_thread_end, is_exiting);
}

void recorder_detach(void)
{
    if (this_recorder != &unborn && !recorder_is_held(this_recorder))
        detach(this_recorder, false);
}

/* The archive closes the thread's open regions at the RECORD_STOP. */
static void stop(struct recorder *recorder)
{
    if (!recorder->stopped && stream_is_open(&recorder->stream))
        STREAM_WRITE(&recorder->stream, RECORD_STOP, clock_tick(), empty, );
    recorder->stopped = true;
    recorder->open_gate |= GATE_MUTED;
    mark_frames_unwritten(recorder);
}

/* This record holds what a reader needs to start at its block, should the ones before be lost. */
static void write_block_start(struct recorder *recorder, uint64_t tick)
{
    struct stream *stream = &recorder->stream;
    recorder->polled_regions = 0;
    readings_start_afresh(recorder);
    uint8_t *next = STREAM_BEGIN(stream, RECORD_BLOCK_START, tick, block_start,
                                 .counter_set = recorder->counter_set);
    size_t listed = 0;
    for (const uint64_t *frame = recorder->frames + 1;
         frame <= recorder->top && listed < BLOCK_START_REGIONS_MAX; frame++) {
        if (*frame <= REGION_ID_MAX) {
            next = varint_put(next, *frame);
            listed++;
        }
    }
    stream_end_record(stream, next);
}

static bool spill(struct recorder *recorder, bool may_advance_time)
{
    struct stream *stream = &recorder->stream;
    uint64_t started = clock_tick();
    uint64_t tick = may_advance_time ? MAX_OF(started, stream->last_tick) : stream->last_tick;
    sampler_take_window(true);
    if (!stream_spill(stream)) {
        sampler_take_window(false);
        return false;
    }
    write_block_start(recorder, tick);
    sampler_lend_window(&stream->window, stream->thread);
    uint64_t ended = clock_tick();
    STREAM_WRITE(stream, RECORD_SPILL, tick, spill, .ticks = ended > started ? ended - started : 0);
    return true;
}

/* Open rewind points move to the start of the thread's part of the stream. */
static void begin_stream(struct recorder *recorder)
{
    struct buffer *points = &recorder->rewind_points;
    write_block_start(recorder, clock_tick());
    sampler_lend_window(&recorder->stream.window, recorder->stream.thread);
    uint64_t offset = stream_offset(&recorder->stream);
    if (points->size > 0)
        recorder_write_rewind_points(recorder);
    for (size_t i = 0; i < BUFFER_COUNT(points, struct rewind_point); i++) {
        BUFFER_ITEMS(points, struct rewind_point)[i].offset = offset;
        BUFFER_ITEMS(points, struct rewind_point)[i].content = stream_offset(&recorder->stream);
    }
}

void recorder_write_rewind_points(struct recorder *recorder)
{
    if (stream_is_open(&recorder->stream))
        RECORDER_WRITE(recorder, RECORD_REWIND_POINTS, 0, rewind_points,
                       .open = BUFFER_COUNT(&recorder->rewind_points, struct rewind_point));
}

/* A pause is the work that the hot path leaves for later: opening, spilling and logging. */
struct pause {
    struct recorder *recorder;
    bool may_advance_time;
    bool must_spill;
};

static void work_in_pause(void *opaque)
{
    const struct pause *pause = opaque;
    struct recorder *recorder = pause->recorder;
    struct stream *stream = &recorder->stream;
    bool was_open = stream_is_open(stream);
    bool needs_spill = was_open && (stream_space(stream) <= STREAM_SLACK || pause->must_spill);
    if ((needs_spill && !spill(recorder, pause->may_advance_time)) ||
        !session_serve_thread(recorder)) {
        stop(recorder);
        session_alert_threads();
        return;
    }
    stream_end_pause(stream);
    if (!was_open)
        begin_stream(recorder);
}

static bool take_pause(struct pause pause)
{
    if (pause.recorder->stopped)
        return false;
    GUARD(NO_LOCK);
    (session_needs_loader() ? loader_call : stack_call_on_own)(work_in_pause, &pause);
    return !pause.recorder->stopped;
}

bool recorder_make_room(struct recorder *recorder, bool may_advance_time)
{
    return take_pause((struct pause){recorder, may_advance_time, false});
}

/* Times and counts are stored as differences, and a record that was left half made has upset them.
 * A new block starts them afresh. */
static void end_abandoned_hold(struct recorder *recorder)
{
    if (stream_is_open(&recorder->stream) && recorder->generation == session_generation())
        take_pause((struct pause){recorder, true, true});
    recorder_release(recorder);
}

/* False if this call has interrupted another. A signal handler may have jumped out of that one,
 * which shows when `stack` is no deeper than the hold. The hold is then ended. */
static bool is_free(uintptr_t stack)
{
    struct recorder *recorder = this_recorder;
    if (!recorder_is_held(recorder))
        return true;
    if (stack < recorder->gate - GATE_BUSY || guard_active() || stack_is_for_signals())
        return false;
    recorder_hold_below(recorder, stack);
    end_abandoned_hold(recorder);
    return true;
}

bool recorder_close_all(void)
{
    if (this_recorder == &unborn || !is_free(CALLER_STACK) || recorder_ready() != PAPITRACE_OK)
        return false;
    struct recorder *recorder = this_recorder;
    recorder_hold(recorder);
    recorder->overflow_depth = 0;
    while (recorder->top > recorder->frames) {
        bool is_written = *recorder->top <= REGION_ID_MAX;
        if (is_written) {
            readings_stamp(recorder);
            readings_write(recorder, RECORD_LEAVE, (uint32_t)*recorder->top, recorder->stamp);
        }
        recorder->top--;
        if (is_written && stream_needs_pause(&recorder->stream))
            recorder_make_room(recorder, true);
    }
    recorder_release(recorder);
    return true;
}

static void destroy(struct recorder *recorder)
{
    buffer_release(&recorder->rewind_points);
    pages_release(recorder->frames, FRAME_CAPACITY_MAX * sizeof *recorder->frames);
    pages_release(recorder, sizeof *recorder);
}

/* The next thread must find recording on, no rewind point open, and room for its first records. */
static void pass_stream_on(struct recorder *recorder)
{
    buffer_clear(&recorder->rewind_points);
    recorder_write_rewind_points(recorder);
    if (recorder->switched_off)
        RECORDER_WRITE(recorder, RECORD_SWITCH, 0, recording, .is_on = true);
    readings_stamp(recorder);
    if (!recorder_make_room(recorder, true))
        return;
    sampler_take_window(false);
    session_keep_stream(recorder);
}

static void end_stream(void *opaque)
{
    struct recorder *recorder = opaque;
    if (stream_is_open(&recorder->stream) && recorder->stream.thread > 0 && journal_is_at_budget())
        pass_stream_on(recorder);
    sampler_take_window(false);
    stream_close(&recorder->stream, true);
}

static void at_thread_exit(void *opaque)
{
    /* Setting the key again makes this run again later, after the program's own destructors, which
     * may still mark regions. */
    struct recorder *recorder = opaque;
    if (recorder->exit_rounds++ < 2 && pthread_setspecific(exit_key, recorder) == 0)
        return;

    if (recorder_is_held(recorder)) /* it was cancelled inside a record */
        end_abandoned_hold(recorder);
    bool is_current = recorder_close_all();
    GUARD(NO_LOCK);
    if (is_current)
        stack_call_on_own(end_stream, recorder);
    detach(recorder, true);
    this_recorder = &unborn;
    destroy(recorder);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, at_thread_exit) == 0;
}

static bool create(uint32_t generation)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    struct recorder *recorder = pages_allocate(sizeof *recorder);
    if (recorder)
        recorder->top = recorder->frames = pages_reserve(FRAME_CAPACITY_MAX * sizeof(uint64_t));
    if (!recorder || !recorder->frames || !recorder_grow_stack(recorder)) {
        if (recorder)
            destroy(recorder);
        notice("some regions are not recorded, because memory has run out");
        return false;
    }
    *recorder->frames = FRAME_BOTTOM;
    if (has_exit_key)
        pthread_setspecific(exit_key, recorder);
    recorder->generation = generation;
    recorder->rewind_points.paged = true;
    this_recorder = recorder;
    return true;
}

static int status_in(enum session_phase phase)
{
    if (phase == SESSION_FINALIZED)
        return PAPITRACE_ERROR_FINALIZED;
    return phase == SESSION_DISABLED ? RECORDER_IGNORES : PAPITRACE_OK;
}

static void follow_session(void *opaque)
{
    int *status = opaque;
    struct session_view view = session_view();
    *status = status_in(view.phase);
    if (*status == PAPITRACE_OK && this_recorder == &unborn && !create(view.generation))
        *status = PAPITRACE_ERROR_MEMORY;
    if (*status != PAPITRACE_OK)
        return;

    struct recorder *recorder = this_recorder;
    if (recorder->generation != view.generation)
        detach(recorder, false);
    recorder->generation = view.generation;
    recorder->open_gate = view.epoch | (view.is_switched_off ? GATE_MUTED : 0);
    if (recorder->stopped || view.has_failed)
        stop(recorder);
    if (view.is_switched_off != recorder->switched_off && stream_is_open(&recorder->stream))
        RECORDER_WRITE(recorder, RECORD_SWITCH, view.switch_tick, recording,
                       .is_on = !view.is_switched_off);
    recorder->switched_off = view.is_switched_off;
    recorder->gate = recorder->open_gate;
}

int recorder_refresh(uintptr_t stack)
{
    if (guard_active())
        return session_note_interruption();
    if (!is_free(stack)) {
        if (!stream_is_open(&this_recorder->stream))
            return session_note_interruption();
        atomic_fetch_add(&this_recorder->stream.window.header->tallies[TALLY_INTERRUPTED], 1);
        return PAPITRACE_ERROR_BUSY;
    }
    int status = status_in(session_phase());
    if (status == PAPITRACE_OK)
        stack_call_guarded(NO_LOCK, follow_session, &status);
    return status;
}
