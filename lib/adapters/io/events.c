#include "adapters/io/events.h"

#include <unistd.h>

/* What a call has done, as far as its action has such things. */
struct outcome {
    uint64_t requested, moved;
    int64_t offset, position;
    int origin;
    unsigned open_flags;
};

static void write_events(struct track *track, const struct file_call *call, uint64_t end,
                         const struct outcome *outcome)
{
    enum file_action action = call_traits[call->id].action;
    uint32_t handle = call->state - DESCRIPTOR_IS_FILE;
    uint64_t operation = file_operation_of_thread(track_thread(track));
    if (action == ACTION_OPEN) {
        TRACK_WRITE(track, RECORD_IO_OPEN, end, io_open, .handle = handle,
                    .flags = outcome->open_flags);
    } else if (action == ACTION_CLOSE) {
        TRACK_WRITE(track, RECORD_IO_CLOSE, end, io_close, .handle = handle);
    } else if (action == ACTION_SEEK) {
        /* Linux and OTF2 number the origins alike. */
        TRACK_WRITE(
            track, RECORD_IO_SEEK, end, io_seek, .handle = handle, .offset = outcome->offset,
            .origin = (unsigned)outcome->origin <= SEEK_HOLE ? (unsigned)outcome->origin : 0,
            .position = (uint64_t)outcome->position);
    } else {
        TRACK_WRITE(track, RECORD_IO_BEGIN, 0, io_begin, .handle = handle, .operation = operation,
                    .flags = action, .bytes = outcome->requested);
        TRACK_WRITE(track, RECORD_IO_DONE, end, io_done, .handle = handle, .operation = operation,
                    .bytes = outcome->moved, .action = action + 1U);
    }
}

/* The track is held throughout, so no signal handler's call can come to stand inside this one. */
static void write_visit(struct track *track, uint32_t region, const struct file_call *call,
                        uint64_t end, const struct outcome *outcome)
{
    end = call->start ? end : clock_tick();
    if (!track_can_write(track) || !track_enter_at(track, region, call->start ? call->start : end))
        return;
    write_events(track, call, end, outcome);
    track_leave_at(track, region, end);
}

static bool may_be_folded(enum call_id id)
{
    return call_traits[id].action < ACTION_OPEN && id != CALL_fsync && id != CALL_fdatasync;
}

static NOINLINE void call_record(const struct file_call *call, uint64_t end,
                                 const struct outcome *outcome)
{
    uint32_t region =
        call_may_be_wanted(call->id) && adapter_may_record_unasked() ? call_region(call->id) : 0;
    bool is_folded = may_be_folded(call->id) && call_is_small(call, end, outcome->moved);
    if (region && is_folded)
        region = call_region_of_runs();
    struct track *track = region ? track_hold() : NULL;
    if (!track)
        return;
    struct descriptor *descriptor = &descriptors[call->fd];
    uint8_t visits_left = RELAXED(descriptor->visits_left);
    if (is_folded)
        run_add(track, region,
                (struct small_call){call->id, call->state - DESCRIPTOR_IS_FILE, outcome->moved,
                                    end - call->start});
    else
        write_visit(track, region, call, end, outcome);
    if (may_be_folded(call->id) && visits_left > 0)
        SET_RELAXED(descriptor->visits_left, (uint8_t)(visits_left - 1));
    track_release(track);
}

static uint64_t call_end_tick(const struct file_call *call)
{
    return call->start ? clock_tick() : 0;
}

void call_moved_slow(enum call_id id, int fd, uint32_t state, uint64_t start, uint64_t requested,
                     uint64_t moved)
{
    struct file_call call = {id, fd, state, start};
    uint64_t end = call_end_tick(&call);
    if (!call_try_count(&call, end, moved))
        call_record(&call, end, &(struct outcome){.requested = requested, .moved = moved});
}

void call_sought(const struct file_call *call, int64_t offset, int origin, int64_t position)
{
    uint64_t end = call_end_tick(call);
    if (call_is_recorded(call) && !call_try_count(call, end, 0))
        call_record(call, end,
                    &(struct outcome){.offset = offset, .origin = origin, .position = position});
}

/* The clock is chosen only when the trace starts. */
struct file_call call_begin_opening(enum call_id id)
{
    return (struct file_call){.id = id, .start = adapter_trace_has_started() ? clock_tick() : 0};
}

void call_opened(struct file_call call, int fd, int flags)
{
    uint64_t end = call_end_tick(&call);
    call.fd = fd;
    call.state = descriptor_adopt(fd, call.id);
    if (call_is_recorded(&call))
        call_record(&call, end, &(struct outcome){.open_flags = open_flags_of(flags)});
}

/* Once it is closed, another thread may be given its number. So it is forgotten first. */
struct file_call call_begin_closing(enum call_id id, int fd)
{
    struct file_call call =
        call_begin_untimed(id, descriptor_state(fd) >= DESCRIPTOR_IS_FILE ? fd : -1);
    descriptors_forget((unsigned)fd, (unsigned)fd);
    call.start = call_is_recorded(&call) ? clock_tick() : 0;
    return call;
}

void call_closed(const struct file_call *call)
{
    if (call_is_recorded(call))
        call_record(call, call_end_tick(call), &(struct outcome){0});
}
