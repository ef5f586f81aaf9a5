#include "record/recorder.h"

#include "base/clock.h"
#include "base/guard.h"
#include "base/loader.h"
#include "base/notice.h"
#include "base/pages.h"
#include "base/stacks.h"
#include "counters/selection.h"
#include "journal/journal.h"
#include "journal/room.h"
#include "papitrace.h"
#include "record/control.h"
#include "record/record.h"
#include "record/samples.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    FIRST_FRAME_CAPACITY = 512,
    FRAME_CAPACITY_MAX = DEPTH_MAX + 2
};

static uint64_t unborn_frame = FRAME_BOTTOM;
static struct recorder unborn = {.gate = GATE_UNBORN, .top = &unborn_frame};

THREAD_LOCAL struct recorder *this_recorder = &unborn;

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

static void detach(struct recorder *recorder)
{
    stream_abandon(&recorder->stream);
    selection_close(recorder->counters);
    recorder->counters = NULL;
    recorder->counter_set = recorder->thread_flags = 0;
    recorder->stamp = recorder->tally_count = 0;
    recorder->stopped = false;
    rewind_points_forget(recorder);
    buffer_clear(&recorder->usage);
    thread_name_delist(&recorder->name);
    mark_frames_unwritten(recorder);
}

void recorder_detach(void)
{
    if (this_recorder != &unborn && !recorder_is_held(this_recorder))
        detach(this_recorder);
}

static void destroy(struct recorder *recorder)
{
    buffer_release(&recorder->rewind_points);
    buffer_release(&recorder->calls);
    buffer_release(&recorder->usage);
    pages_release(recorder->frames, FRAME_CAPACITY_MAX * sizeof *recorder->frames);
    pages_release(recorder, sizeof *recorder);
}

static void end_abandoned_hold(struct recorder *recorder);

static void at_thread_exit(void *opaque)
{
    /* Going round again lets the program's own destructors mark regions first. */
    struct recorder *recorder = opaque;
    if (recorder->exit_rounds++ < 2 && pthread_setspecific(exit_key, recorder) == 0)
        return;

    if (recorder_is_held(recorder)) /* it was cancelled inside a record */
        end_abandoned_hold(recorder);
    bool current = record_close_all();
    struct guard guard;
    guard_enter(&guard);
    if (current)
        stream_close(&recorder->stream);
    struct guard locked;
    guard_enter_locked(&locked);
    thread_name_refresh(&recorder->name);
    detach(recorder);
    guard_leave(&locked);
    this_recorder = &unborn;
    destroy(recorder);
    guard_leave(&guard);
}

static bool create(void)
{
    if (!has_exit_key)
        has_exit_key = pthread_key_create(&exit_key, at_thread_exit) == 0;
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
    recorder->generation = session.generation;
    recorder->rewind_points.paged = recorder->calls.paged = recorder->usage.paged = true;
    this_recorder = recorder;
    return true;
}

static void write_plain(struct stream *stream, enum record_kind kind, uint64_t tick)
{
    stream_end_record(stream, stream_begin_record(stream, kind, tick));
}

/* The archive closes the thread's open regions at the RECORD_STOP. */
static void stop(struct recorder *recorder)
{
    if (!recorder->stopped && stream_is_open(&recorder->stream))
        write_plain(&recorder->stream, RECORD_STOP, clock_tick());
    recorder->stopped = true;
    recorder->open_gate |= GATE_MUTED;
    mark_frames_unwritten(recorder);
}

static void follow_switch(struct recorder *recorder)
{
    bool off = session.switched_off;
    if (off != recorder->switched_off && stream_is_open(&recorder->stream))
        RECORD_EVENT(recorder, RECORD_SWITCH, session.switch_tick, !off);
    recorder->switched_off = off;
    if (off)
        recorder->open_gate |= GATE_MUTED;
}

static int refresh_locked(void)
{
    session_start();
    if (session.state != SESSION_RUNNING)
        return session.state == SESSION_FINALIZED ? PAPITRACE_ERROR_FINALIZED : RECORDER_IGNORES;
    if (this_recorder == &unborn && !create())
        return PAPITRACE_ERROR_MEMORY;

    struct recorder *recorder = this_recorder;
    if (recorder->generation != session.generation)
        detach(recorder);
    recorder->generation = session.generation;
    recorder->open_gate = session_epoch();
    if (recorder->stopped || (journal_is_open() && room_is_exhausted()))
        stop(recorder);
    follow_switch(recorder);
    recorder->gate = recorder->open_gate;
    return PAPITRACE_OK;
}

static void refresh(void *status)
{
    *(int *)status = refresh_locked();
}

int recorder_refresh(uintptr_t stack)
{
    if (guard_active())
        return session_note_interruption();
    if (!recorder_is_free(stack)) {
        if (!stream_is_open(&this_recorder->stream))
            return session_note_interruption();
        atomic_fetch_add(&this_recorder->stream.window.header->tallies[TALLY_INTERRUPTED], 1);
        return PAPITRACE_ERROR_BUSY;
    }
    if (session.state == SESSION_DISABLED)
        return RECORDER_IGNORES;
    if (session.state == SESSION_FINALIZED)
        return PAPITRACE_ERROR_FINALIZED;

    int status;
    stack_call_locked(refresh, &status);
    return status;
}

/* Holds what a reader needs to start at this block, should the ones before it be lost. */
static void write_block_start(struct recorder *recorder, uint64_t tick)
{
    struct stream *stream = &recorder->stream;
    recorder->tally_count = 0;
    uint8_t *next = stream_begin_record(stream, RECORD_BLOCK_START, tick);
    next = samples_put_set(recorder, next);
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

/* OTF2 spends up to ten bytes on a counter for which the journal needs one, or none if steady. */
static unsigned archive_expansion(const struct counters *counters)
{
    size_t count = counters ? counters->count : 0;
    return (unsigned)((20 + 10 * count) / (5 + (count && counters->can_be_steady ? 0 : count)));
}

static bool open_stream(struct recorder *recorder)
{
    bool first_in_session = !session.has_recorded;
    session.has_recorded = true;
    bool opened = session_open_journal();
    if (opened) {
        /* After pthread_exit, the main thread may come back to run the exit handlers. */
        bool is_main = syscall(SYS_gettid) == session.pid && !session.has_main_thread;
        session.has_main_thread |= is_main;
        uint32_t thread = is_main ? 0 : session.thread_count++;
        recorder->counters = selection_open();
        samples_log_definitions(recorder);
        opened = stream_open(&recorder->stream, thread, archive_expansion(recorder->counters));
        if (opened)
            thread_name_enlist(&recorder->name, thread);
    }
    if (first_in_session)
        session_enforce_strict();
    if (opened)
        write_block_start(recorder, clock_tick());
    return opened;
}

static bool spill(struct recorder *recorder, bool may_advance_time)
{
    struct stream *stream = &recorder->stream;
    uint64_t started = clock_tick();
    uint64_t tick = may_advance_time ? MAX_OF(started, stream->last_tick) : stream->last_tick;
    if (!stream_spill(stream))
        return false;
    write_block_start(recorder, tick);
    uint8_t *next = stream_begin_record(stream, RECORD_FLUSH, tick);
    uint64_t ended = clock_tick();
    stream_end_record(stream, varint_put(next, ended > started ? ended - started : 0));
    return true;
}

struct care {
    struct recorder *recorder;
    bool may_advance_time;
    bool must_spill;
};

static void take_care(void *opaque)
{
    const struct care *care = opaque;
    struct recorder *recorder = care->recorder;
    struct stream *stream = &recorder->stream;
    bool usable = !stream_is_open(stream) ||
                  (stream_space(stream) > STREAM_SLACK && !care->must_spill) ||
                  spill(recorder, care->may_advance_time);

    struct guard locked;
    guard_enter_locked(&locked);
    usable = usable && recorder->generation == session.generation &&
             (stream_is_open(stream) || open_stream(recorder));
    if (usable) {
        stream_end_care(stream);
        samples_take_care(recorder);
        thread_name_refresh(&recorder->name);
        journal_log_clock_point_now_and_then();
    } else {
        stop(recorder);
        session_advance_epoch();
    }
    guard_leave(&locked);
}

static bool give_care(struct care care)
{
    if (care.recorder->stopped)
        return false;
    struct guard guard;
    guard_enter(&guard);
    if (!session.has_recorded && selection_is_wanted())
        loader_call(take_care, &care);
    else
        stack_call_on_own(take_care, &care);
    guard_leave(&guard);
    return !care.recorder->stopped;
}

bool recorder_take_care(struct recorder *recorder, bool may_advance_time)
{
    return give_care((struct care){recorder, may_advance_time, false});
}

/* Times and counts are stored as differences, and a record that was left half made has upset them.
 * A new block starts them afresh. */
static void end_abandoned_hold(struct recorder *recorder)
{
    if (stream_is_open(&recorder->stream) && recorder->generation == session.generation)
        give_care((struct care){recorder, true, true});
    recorder_release(recorder);
}

bool recorder_is_free(uintptr_t stack)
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

void recorder_set_flag(struct recorder *recorder, enum thread_flag flag)
{
    if (recorder->thread_flags & flag)
        return;
    recorder->thread_flags |= flag;
    struct guard guard;
    guard_enter_locked(&guard);
    JOURNAL_LOG(ENTRY_THREAD_FLAGS, recorder->stream.thread, recorder->thread_flags);
    guard_leave(&guard);
}
