#include "adapters/openmp/frames.h"

#include "record/adapter.h"

#include <errno.h>
#include <stdlib.h>

THREAD_LOCAL struct openmp_thread *this_openmp_thread;

_Static_assert(CONSTRUCT_COUNT <= 32, "every construct has a bit in a set of kinds");

struct openmp_thread *frames_thread(void)
{
    return adapter_is_following() ? this_openmp_thread : NULL;
}

struct frame *frames_find(const struct openmp_thread *thread, uint32_t wanted, uint32_t boundary)
{
    struct frame *frames = thread ? BUFFER_ITEMS(&thread->frames, struct frame) : NULL;
    for (size_t i = thread ? BUFFER_COUNT(&thread->frames, struct frame) : 0; i-- > 0;) {
        if (SET_OF(frames[i].construct) & wanted)
            return &frames[i];
        if (SET_OF(frames[i].construct) & boundary)
            break;
    }
    return NULL;
}

struct place *frames_place(const struct openmp_thread *thread, const void *address)
{
    const struct frame *enclosing = frames_find(thread, TEAM_KINDS | TASK_KINDS, 0);
    return place_of(address, enclosing ? enclosing->place : NULL);
}

struct frame *frames_push(struct openmp_thread *thread, enum construct construct,
                          struct place *place)
{
    int saved_errno = errno;
    struct frame *frame = BUFFER_PUSH(&thread->frames, struct frame);
    errno = saved_errno;
    if (frame)
        *frame = (struct frame){.construct = construct, .place = place};
    return frame;
}

void frame_enter_region(struct frame *frame)
{
    frame->region = place_region(frame->place, frame->construct);
    if (frame->region)
        adapter_enter(frame->region);
}

struct frame *frames_begin(struct openmp_thread *thread, enum construct construct,
                           struct place *place)
{
    struct frame *frame = frames_push(thread, construct, place);
    if (frame)
        frame_enter_region(frame);
    return frame;
}

void team_instance_release(struct team_instance *team)
{
    if (team && atomic_fetch_sub(&team->users, 1) == 1)
        free(team);
}

static void write_end(const struct frame *frame, uint64_t tick)
{
    struct track *track = track_hold();
    if (!track)
        return;
    if (frame->region && tick)
        track_leave_at(track, frame->region, tick);
    else if (frame->region)
        track_leave(track, frame->region);
    if (frame->has_record)
        TRACK_WRITE(track, frame->construct == CONSTRUCT_FORK ? RECORD_JOIN : RECORD_TEAM_END,
                    tick ? tick : clock_tick(), empty, );
    track_release(track);
}

void frames_end_through(struct openmp_thread *thread, const struct frame *frame, uint64_t tick)
{
    while (frame && frames_end(thread) > frame) {
        thread->frames.size -= sizeof *frame;
        write_end(frames_end(thread), tick);
        team_instance_release(frames_end(thread)->team);
    }
}

void frames_end_in_task(struct openmp_thread *thread, uint32_t kinds)
{
    frames_end_through(thread, frames_find(thread, kinds, TEAM_KINDS | TASK_KINDS), 0);
}
