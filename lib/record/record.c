#include "record/record.h"

#include "base/notice.h"
#include "journal/journal.h"
#include "papitrace.h"

static ALWAYS_INLINE void put_long_form(struct recorder *recorder, enum record_kind kind,
                                        uint32_t region, uint64_t tick)
{
    struct stream *stream = &recorder->stream;
    uint8_t *next = varint_put(stream_begin_record(stream, kind, tick), region);
    stream_end_record(stream, samples_put_values(recorder, next));
    samples_note_written(recorder);
    if (unlikely(tick > atomic_load_explicit(&journal_clock_point_due, memory_order_relaxed)))
        stream_ask_for_care(stream);
}

void record_long_form(struct recorder *recorder, enum record_kind kind, uint32_t region,
                      uint64_t tick)
{
    put_long_form(recorder, kind, region, tick);
}

/* A short stamp has not read the counters, as only the clocks had moved. */
void record_long_leave(struct recorder *recorder, uint32_t region, uint64_t tick)
{
    if (recorder->counters && recorder->counters->can_be_steady)
        software_advance_clocks(&recorder->counters->software, tick);
    put_long_form(recorder, RECORD_LEAVE, region, tick);
}

/* In a frame of its own, the stack that it touches is what the reading goes on to use. */
static NOINLINE void take_own_faults(struct stream *stream)
{
    samples_take_own_faults(stream);
}

static ALWAYS_INLINE void put_sampled_enter(struct recorder *recorder, uint32_t region)
{
    take_own_faults(&recorder->stream);
    put_long_form(recorder, RECORD_ENTER, region, samples_read(recorder));
}

static ALWAYS_INLINE void put_sampled_leave(struct recorder *recorder, uint32_t region)
{
    put_long_form(recorder, RECORD_LEAVE, region, samples_read(recorder));
    recorder->top--;
    if (unlikely(stream_needs_care(&recorder->stream)))
        recorder_take_care(recorder, true);
}

void record_sampled_enter(struct recorder *recorder, uint32_t region)
{
    put_sampled_enter(recorder, region);
}

void record_sampled_leave(struct recorder *recorder, uint32_t region)
{
    put_sampled_leave(recorder, region);
}

int record_enter_sampled(uint32_t region)
{
    struct recorder *recorder = this_recorder;
    recorder_hold(recorder);
    bool fits = recorder->counters && !stream_needs_care(&recorder->stream) &&
                recorder->top < recorder->last_frame;
    if (likely(fits)) {
        *++recorder->top = region;
        put_sampled_enter(recorder, region);
    }
    recorder_release(recorder);
    return likely(fits) ? PAPITRACE_OK : record_enter_rarely(region);
}

int record_leave_sampled(uint32_t region)
{
    struct recorder *recorder = this_recorder;
    recorder_hold(recorder);
    bool matches = recorder->counters && *recorder->top == region;
    if (likely(matches))
        put_sampled_leave(recorder, region);
    recorder_release(recorder);
    return likely(matches) ? PAPITRACE_OK : record_leave_rarely(region);
}

void record_event(struct recorder *recorder, enum record_kind kind, uint64_t tick,
                  const uint64_t *fields, size_t count)
{
    record_event_inline(recorder, kind, tick, fields, count);
}

int record_reject_handle(void)
{
    notice_once("a region handle that papitrace_region_define never returned is ignored");
    return PAPITRACE_ERROR_ARGUMENT;
}

/* Refused regions are counted, so that their ends do not close the regions around them. */
static int overflow(struct recorder *recorder, uint32_t region)
{
    if (recorder->overflow_depth++ == 0)
        *++recorder->top = FRAME_OVERFLOW;
    bool too_deep = recorder->top - recorder->frames > DEPTH_MAX;
    notice_once("region \"%.200s\" and those inside it are not recorded: %s. Is an end missing?",
                regions_by_id[region]->name,
                too_deep ? "it is nested more than 1048576 deep" : "memory has run out");
    return too_deep ? PAPITRACE_ERROR_LIMIT : PAPITRACE_ERROR_MEMORY;
}

static void write_enter_since(struct recorder *recorder, uint32_t region, uint64_t tick)
{
    *++recorder->top = region;
    if (recorder->counters)
        samples_read(recorder);
    record_long_form(recorder, RECORD_ENTER, region, tick);
}

static ALWAYS_INLINE int enter_held(struct recorder *recorder, uint32_t region,
                                    enum region_state state, uint64_t since)
{
    if (recorder->top >= recorder->last_frame &&
        (recorder->overflow_depth > 0 || !recorder_grow_stack(recorder)))
        return overflow(recorder, region);
    if (state == REGION_RECORDED && recorder_can_write(recorder)) {
        if (since)
            write_enter_since(recorder, region, since);
        else
            record_write_enter(recorder, region);
        return PAPITRACE_OK;
    }
    *++recorder->top = region | FRAME_UNWRITTEN;
    /* A thread also stops if the trace ends while it spills, and that is no loss. */
    if (unlikely(recorder->stopped) && state == REGION_RECORDED && session.state == SESSION_RUNNING)
        atomic_fetch_add(stream_is_open(&recorder->stream)
                             ? &recorder->stream.window.header->tallies[TALLY_AFTER_STOP]
                             : &session.calls_without_stream,
                         1);
    return PAPITRACE_OK;
}

int record_enter_held_rarely(struct recorder *recorder, uint32_t region)
{
    return enter_held(recorder, region, region_state(region), 0);
}

void record_resumption(uint32_t region)
{
    int status;
    struct recorder *recorder = recorder_acquire(&status);
    if (!recorder)
        return;
    if (region_state(region) == REGION_RECORDED && recorder_can_write(recorder))
        RECORD_EVENT(recorder, RECORD_RESUMPTION, 0, region);
    recorder_release(recorder);
}

int record_enter_since(uint32_t region, uint64_t tick)
{
    int status = recorder_ready();
    enum region_state state = region_state(region);
    if (unlikely(state == REGION_UNDEFINED))
        return record_reject_handle();
    if (unlikely(status == PAPITRACE_ERROR_FINALIZED) && !session.is_exiting &&
        regions_by_id[region]->paradigm == PARADIGM_USER)
        notice_once("region \"%.200s\" is not recorded: it began after the trace was written. "
                    "PAPITRACE_FINISH=later records past MPI_Finalize, up to the program's exit",
                    regions_by_id[region]->name);
    if (unlikely(status != PAPITRACE_OK))
        return status == RECORDER_IGNORES ? PAPITRACE_OK : status;

    struct recorder *recorder = this_recorder;
    recorder_hold(recorder);
    status = enter_held(recorder, region, state, tick);
    recorder_release(recorder);
    return status;
}

int record_enter_rarely(uint32_t region)
{
    return record_enter_since(region, 0);
}

static void close_top(struct recorder *recorder)
{
    if (*recorder->top <= REGION_ID_MAX)
        record_write_leave(recorder, (uint32_t)*recorder->top);
    else
        recorder->top--;
}

const uint64_t *record_find_frame(const struct recorder *recorder, uint32_t region)
{
    const uint64_t *frame = recorder->top;
    while (frame > recorder->frames && (uint32_t)*frame != region)
        frame--;
    return frame > recorder->frames ? frame : NULL;
}

/* The archive ends the regions above it too, and resumes them at once. A `tick` of 0 is now. */
static void close_beneath(struct recorder *recorder, size_t level, uint64_t tick)
{
    uint64_t *frame = recorder->frames + level;
    if (*frame <= REGION_ID_MAX) {
        if (!tick)
            record_stamp(recorder);
        record_long_form(recorder, frame < recorder->top ? RECORD_LEAVE_BENEATH : RECORD_LEAVE,
                         (uint32_t)*frame, tick ? tick : recorder->stamp);
    }
    memmove(frame, frame + 1, (size_t)(recorder->top-- - frame) * sizeof *frame);
    if (stream_is_open(&recorder->stream) && stream_needs_care(&recorder->stream))
        recorder_take_care(recorder, !tick);
}

/* A program may end a region inside a function or construct that began after it. */
static bool has_only_adapters_above(const struct recorder *recorder, const uint64_t *frame)
{
    while (++frame <= recorder->top)
        if (regions_by_id[(uint32_t)*frame]->paradigm == PARADIGM_USER)
            return false;
    return true;
}

static ALWAYS_INLINE int leave_held(struct recorder *recorder, uint32_t region, bool may_overlap,
                                    uint64_t tick)
{
    if (unlikely(recorder->overflow_depth > 0)) {
        recorder->top -= --recorder->overflow_depth == 0;
        return PAPITRACE_OK;
    }
    const uint64_t *frame = record_find_frame(recorder, region);
    if (unlikely(!frame))
        return PAPITRACE_ERROR_NOT_OPEN;
    if (tick || (unlikely(frame < recorder->top) &&
                 (may_overlap || has_only_adapters_above(recorder, frame)))) {
        close_beneath(recorder, (size_t)(frame - recorder->frames), tick);
        return PAPITRACE_OK;
    }
    if (unlikely(frame < recorder->top))
        notice_once("region \"%.200s\" ended while \"%.200s\" was open inside it, so that was "
                    "ended too. End regions in the reverse order of their begins",
                    regions_by_id[region]->name, regions_by_id[(uint32_t)*recorder->top]->name);
    while (recorder->top >= frame)
        close_top(recorder);
    return PAPITRACE_OK;
}

void record_leave_held(struct recorder *recorder, uint32_t region)
{
    leave_held(recorder, region, true, 0);
}

void record_leave_backdated(struct recorder *recorder, uint32_t region, uint64_t tick)
{
    leave_held(recorder, region, true, tick);
}

int record_report_not_open(const char *name)
{
    notice_once("a call for region \"%.200s\" is ignored: it is not open on this thread. Check "
                "the name against its begin",
                name);
    return PAPITRACE_ERROR_NOT_OPEN;
}

static int leave_checked(uint32_t region, bool may_overlap)
{
    int status = recorder_ready();
    if (unlikely(region_state(region) == REGION_UNDEFINED))
        return record_reject_handle();
    if (unlikely(status != PAPITRACE_OK))
        return status == RECORDER_IGNORES || status == PAPITRACE_ERROR_FINALIZED ? PAPITRACE_OK
                                                                                 : status;
    struct recorder *recorder = this_recorder;
    recorder_hold(recorder);
    status = leave_held(recorder, region, may_overlap, 0);
    recorder_release(recorder);
    return likely(status == PAPITRACE_OK) ? status
                                          : record_report_not_open(regions_by_id[region]->name);
}

int record_leave_rarely(uint32_t region)
{
    return leave_checked(region, false);
}

int record_leave_overlapping(uint32_t region)
{
    return leave_checked(region, true);
}

bool record_close_all(void)
{
    if (this_recorder->gate == GATE_UNBORN || !recorder_is_free(CALLER_STACK) ||
        recorder_ready() != PAPITRACE_OK)
        return false;
    struct recorder *recorder = this_recorder;
    recorder_hold(recorder);
    recorder->overflow_depth = 0;
    while (recorder->top > recorder->frames)
        close_top(recorder);
    recorder_release(recorder);
    return true;
}
