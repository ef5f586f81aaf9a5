/* What the stand-ins for stdio know of a stream. They read the fields that glibc's own macros read,
 * without its lock: a stale value costs only the time of one call.
 *
 * Most calls only copy to or from the stream's buffer, which takes less time than reading the clock
 * twice. So only a call that may reach the kernel is timed. */
#ifndef PAPITRACE_ADAPTERS_IO_STREAMS_H
#define PAPITRACE_ADAPTERS_IO_STREAMS_H

#include "adapters/io/events.h"

#include <stdio.h>

enum {
    STREAM_HAS_DESCRIPTOR = 0x2000 /* in a stream in memory, the number is never set */
};

static ALWAYS_INLINE int stream_descriptor(const FILE *stream)
{
    return likely(stream && (stream->_flags & STREAM_HAS_DESCRIPTOR)) ? stream->_fileno : -1;
}

/* It is not positive for a stream without a buffer, or one that is flushed at each line. */
static ALWAYS_INLINE ptrdiff_t stream_room(const FILE *stream)
{
    return stream->_IO_write_end - stream->_IO_write_ptr;
}

static ALWAYS_INLINE ptrdiff_t stream_unread(const FILE *stream)
{
    return stream->_IO_read_end - stream->_IO_read_ptr;
}

/* For a recorded call that moves `size` bytes, where the buffer can serve `buffered`. */
static ALWAYS_INLINE void stream_time_if_needed(struct file_call *call, ptrdiff_t buffered,
                                                size_t size)
{
    if (unlikely(size >= SMALL_CALL_LIMIT || buffered <= (ptrdiff_t)size ||
                 RELAXED(descriptors[call->fd].visits_left) > 0))
        call->start = clock_tick();
}

/* The size of a line or a formatted item is known only afterwards. The longest so far stands in. */
static ALWAYS_INLINE size_t stream_likely_size(const struct file_call *call)
{
    return RELAXED(descriptors[call->fd].longest_item);
}

static ALWAYS_INLINE void stream_moved_item(const struct file_call *call, uint64_t size)
{
    if (unlikely(size > stream_likely_size(call)))
        SET_RELAXED(descriptors[call->fd].longest_item,
                    (uint16_t)MIN_OF(size, (uint64_t)SMALL_CALL_LIMIT));
    call_moved(call, size, size);
}

/* These define a stand-in whose stream has `buffered` bytes to serve it with. The first is for a
 * call that asks for `size` bytes, and the second for one that does not say. `moved` may use the
 * call's `result`. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists of parameters and arguments
#define MOVES_SIZE(type, name, id, stream, buffered, size, moved, parameters, arguments)           \
    STAND_IN(type, name, parameters)                                                               \
    {                                                                                              \
        struct file_call call = call_begin_untimed(CALL_##id, stream_descriptor(stream));          \
        if (!call_is_recorded(&call))                                                              \
            return NEXT(name) arguments;                                                           \
        size_t requested = size;                                                                   \
        stream_time_if_needed(&call, buffered(stream), requested);                                 \
        type result = NEXT(name) arguments;                                                        \
        call_moved(&call, requested, moved);                                                       \
        return result;                                                                             \
    }

#define MOVES_ITEM(type, name, id, stream, buffered, moved, parameters, arguments)                 \
    STAND_IN(type, name, parameters)                                                               \
    {                                                                                              \
        struct file_call call = call_begin_untimed(CALL_##id, stream_descriptor(stream));          \
        if (!call_is_recorded(&call))                                                              \
            return NEXT(name) arguments;                                                           \
        stream_time_if_needed(&call, buffered(stream), stream_likely_size(&call));                 \
        type result = NEXT(name) arguments;                                                        \
        stream_moved_item(&call, moved);                                                           \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

#endif
