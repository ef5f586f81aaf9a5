/* The frame of every stand-in: note the time, let the C library work, and then record the call.
 *
 * Its region is entered afterwards and dated back. So nothing is open or held while the C library
 * works, and a call that is cancelled or left by longjmp leaves no trace. All here keeps errno. */
#ifndef PAPITRACE_ADAPTERS_IO_EVENTS_H
#define PAPITRACE_ADAPTERS_IO_EVENTS_H

#include "adapters/io/descriptors.h"
#include "adapters/io/runs.h"
#include "host/guard.h"

#include <sys/types.h>

enum {
    LONGEST_RUN_MS = 1000 /* so that the timeline shows when its bytes were moved */
};

struct file_call {
    enum call_id id;
    int fd;
    uint32_t state; /* of the descriptor */
    uint64_t start; /* 0 if the call is not timed */
};

static ALWAYS_INLINE bool call_is_recorded(const struct file_call *call)
{
    return likely(call->state >= DESCRIPTOR_IS_FILE);
}

static ALWAYS_INLINE struct file_call call_begin_untimed(enum call_id id, int fd)
{
    uint32_t state = descriptor_state(fd);
    if (unlikely(state < DESCRIPTOR_IS_FILE || !adapter_is_ready()) && state != DESCRIPTOR_IGNORED)
        state = descriptor_prepare(fd, id);
    return (struct file_call){id, fd, state, 0};
}

/* The library's own notices may go to a file of the program's. */
static ALWAYS_INLINE struct file_call call_begin(enum call_id id, int fd)
{
    struct file_call call = call_begin_untimed(id, fd);
    if (call_is_recorded(&call) && guard_active())
        call.state = DESCRIPTOR_IGNORED;
    if (call_is_recorded(&call))
        call.start = clock_tick();
    return call;
}

static ALWAYS_INLINE bool call_is_small(const struct file_call *call, uint64_t end, uint64_t bytes)
{
    if (unlikely(bytes >= SMALL_CALL_LIMIT))
        return false;
    if (!call->start) /* a descriptor's first calls are all timed */
        return true;
    uint64_t millisecond = RELAXED(ticks_per_millisecond);
    return RELAXED(descriptors[call->fd].visits_left) == 0 && end - call->start < millisecond &&
           (end - this_run.first_tick < LONGEST_RUN_MS * millisecond || !run_is_under_way());
}

static ALWAYS_INLINE bool call_try_count(const struct file_call *call, uint64_t end, uint64_t bytes)
{
    struct track *track = likely(call_is_small(call, end, bytes)) ? track_try_hold() : NULL;
    if (unlikely(!track))
        return false;
    bool is_added =
        run_try_add(track, (struct small_call){call->id, call->state - DESCRIPTOR_IS_FILE, bytes,
                                               end - call->start});
    track_release(track);
    return is_added;
}

void call_moved_slow(enum call_id id, int fd, uint32_t state, uint64_t start, uint64_t requested,
                     uint64_t moved);

/* Ends a read, a write or a flush. Only a call that is too quick to be timed has a quick way. */
static ALWAYS_INLINE void call_moved(const struct file_call *call, uint64_t requested,
                                     uint64_t moved)
{
    if (call_is_recorded(call) && unlikely(call->start || !call_try_count(call, 0, moved)))
        call_moved_slow(call->id, call->fd, call->state, call->start, requested, moved);
}

/* `position` is -1 if it is not known. */
void call_sought(const struct file_call *call, int64_t offset, int origin, int64_t position);

/* Opening gives its descriptor only at the end, with the flags of open(2). */
struct file_call call_begin_opening(enum call_id id);
void call_opened(struct file_call call, int fd, int flags);

struct file_call call_begin_closing(enum call_id id, int fd);
void call_closed(const struct file_call *call);

static inline uint64_t bytes_in(ssize_t result)
{
    return result > 0 ? (uint64_t)result : 0;
}

#endif
