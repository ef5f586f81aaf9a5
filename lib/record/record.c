#include "record/record.h"

#include "job/notice.h"
#include "papitrace.h"
#include "record/session.h"

/* The caller took its tick without reading the counters, because only the clocks among them had
 * moved. So those are brought up to that tick here. */
void record_write_long_leave(struct recorder *recorder, uint32_t region, uint64_t tick)
{
    if (recorder->counters && recorder->counters->can_be_steady)
        software_advance_clocks(&recorder->counters->software, tick);
    readings_write_inline(recorder, RECORD_LEAVE, region, tick);
}

/* This is not inlined, so that it touches the very stack that the reading then uses. */
static NOINLINE void take_own_faults(struct stream *stream)
{
    readings_take_own_faults(stream);
}

static ALWAYS_INLINE void write_enter_with_counters(struct recorder *recorder, uint32_t region)
{
    take_own_faults(&recorder->stream);
    readings_write_inline(recorder, RECORD_ENTER, region, readings_read(recorder));
}

static ALWAYS_INLINE void write_leave_with_counters(struct recorder *recorder, uint32_t region)
{
    readings_write_inline(recorder, RECORD_LEAVE, region, readings_read(recorder));
    recorder->top--;
    if (unlikely(stream_needs_pause(&recorder->stream)))
        recorder_make_room(recorder, true);
}

void record_write_enter_with_counters(struct recorder *recorder, uint32_t region)
{
    write_enter_with_counters(recorder, region);
}

void record_write_leave_with_counters(struct recorder *recorder, uint32_t region)
{
    write_leave_with_counters(recorder, region);
}

int record_enter_with_counters(uint32_t region)
{
    struct recorder *recorder = this_recorder;
    recorder_hold(recorder);
    bool fits = recorder->counters && !stream_needs_pause(&recorder->stream) &&
                recorder->top < recorder->last_frame;
    if (likely(fits)) {
        *++recorder->top = region;
        write_enter_with_counters(recorder, region);
    }
    recorder_release(recorder);
    return likely(fits) ? PAPITRACE_OK : record_enter_slow(region);
}

int record_leave_with_counters(uint32_t region)
{
    struct recorder *recorder = this_recorder;
    recorder_hold(recorder);
    bool matches = recorder->counters && *recorder->top == region;
    if (likely(matches))
        write_leave_with_counters(recorder, region);
    recorder_release(recorder);
    return likely(matches) ? PAPITRACE_OK : record_leave_slow(region);
}

int record_reject_handle(void)
{
    notice_once("a region handle that papitrace_region_define never returned is ignored. Check "
                "what that call returned");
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
        readings_read(recorder);
    readings_write(recorder, RECORD_ENTER, region, tick);
}

/* A thread also stops if the trace ends while it spills, and what it does after that is no loss. */
static void count_after_stop(struct stream *stream)
{
    if (session_phase() != SESSION_RUNNING)
        return;
    if (stream_is_open(stream))
        atomic_fetch_add(&stream->window.header->tallies[TALLY_AFTER_STOP], 1);
    else
        session_note_call_without_stream();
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
    if (unlikely(recorder->stopped) && state == REGION_RECORDED)
        count_after_stop(&recorder->stream);
    return PAPITRACE_OK;
}

int record_enter_held_slow(struct recorder *recorder, uint32_t region)
{
    return enter_held(recorder, region, region_state(region), 0);
}

bool record_enter_held_since(struct recorder *recorder, uint32_t region, uint64_t tick)
{
    return (recorder->top < recorder->last_frame ||
            (recorder->overflow_depth == 0 && recorder_grow_stack(recorder))) &&
           enter_held(recorder, region, region_state(region), tick) == PAPITRACE_OK;
}

int record_enter_since(uint32_t region, uint64_t tick)
{
    int status = recorder_ready();
    enum region_state state = region_state(region);
    if (unlikely(state == REGION_UNDEFINED))
        return record_reject_handle();
    if (unlikely(status == PAPITRACE_ERROR_FINALIZED) && !session_is_exiting() &&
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

int record_enter_slow(uint32_t region)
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
            readings_stamp(recorder);
        readings_write(recorder, frame < recorder->top ? RECORD_LEAVE_BENEATH : RECORD_LEAVE,
                       (uint32_t)*frame, tick ? tick : recorder->stamp);
    }
    memmove(frame, frame + 1, (size_t)(recorder->top-- - frame) * sizeof *frame);
    if (stream_is_open(&recorder->stream) && stream_needs_pause(&recorder->stream))
        recorder_make_room(recorder, !tick);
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

int record_leave_slow(uint32_t region)
{
    return leave_checked(region, false);
}

int record_leave_overlapping(uint32_t region)
{
    return leave_checked(region, true);
}
