/* One thread's stream of records: appended to its window, and spilled to its file in blocks. */
#ifndef PAPITRACE_JOURNAL_STREAM_H
#define PAPITRACE_JOURNAL_STREAM_H

#include "base/compiler.h"
#include "base/varint.h"
#include "journal/file.h"
#include "journal/window.h"

#include <string.h>

/* Past `limit` a spill is due, but this much more still fits. That lets a Leave be written before
 * the spill, so the spill is not counted into its region. */
enum {
    STREAM_SLACK = 4096,
    RECORD_SIZE_MAX = 768
};

struct stream {
    uint8_t *cursor;
    uint8_t *limit;
    uint64_t last_tick;
    uint64_t cursor_to_offset;
    struct window window;
    struct journal_file file;
    uint32_t thread;
    unsigned expansion; /* see room_take */
};

/* True when a spill is due, when the stream is not open yet, or when its owner asked for a pause.
 */
static inline bool stream_needs_care(const struct stream *stream)
{
    return (uintptr_t)stream->cursor >= (uintptr_t)stream->limit;
}

static inline void stream_ask_for_care(struct stream *stream)
{
    stream->limit = NULL;
}

static inline uint8_t *stream_end(const struct stream *stream)
{
    return (uint8_t *)stream->window.header + stream->window.size;
}

static inline size_t stream_space(const struct stream *stream)
{
    return (size_t)(stream_end(stream) - stream->cursor);
}

static inline void stream_end_care(struct stream *stream)
{
    stream->limit = stream_end(stream) - STREAM_SLACK;
}

static inline bool stream_is_open(const struct stream *stream)
{
    return stream->window.header != NULL;
}

static inline uint64_t stream_offset(const struct stream *stream)
{
    return (uintptr_t)stream->cursor + stream->cursor_to_offset;
}

/* From here on, the records up to `end` survive the process. */
static inline void stream_commit(struct stream *stream, uint8_t *end)
{
    stream->cursor = end;
    atomic_store_explicit(&stream->window.header->committed, stream_offset(stream),
                          memory_order_release);
}

/* Writes an Enter or Leave in its short form, if it fits that. */
static ALWAYS_INLINE bool stream_put_short(struct stream *stream, bool leaves, uint32_t region,
                                           uint64_t tick)
{
    uint64_t delta = tick - stream->last_tick;
    if (unlikely((delta >> SHORT_DELTA_BITS) | (region >> SHORT_REGION_BITS)))
        return false;
    uint32_t word = SHORT_RECORD | (leaves ? SHORT_RECORD_LEAVES : 0U) |
                    region << SHORT_REGION_SHIFT | (uint32_t)delta << SHORT_DELTA_SHIFT;
    uint8_t *cursor = stream->cursor;
    stream->last_tick = tick;
    memcpy(cursor, &word, sizeof word);
    stream_commit(stream, cursor + sizeof word);
    return true;
}

/* Starts a record and returns where its fields go. Time never runs backwards in a stream. */
static inline uint8_t *stream_begin_record(struct stream *stream, enum record_kind kind,
                                           uint64_t tick)
{
    uint64_t delta = tick > stream->last_tick ? tick - stream->last_tick : 0;
    stream->last_tick += delta;
    stream->cursor[0] = (uint8_t)(kind << 1);
    return varint_put(stream->cursor + RECORD_HEADER_SIZE, delta);
}

static inline void stream_end_record(struct stream *stream, uint8_t *end)
{
    uint16_t length = (uint16_t)(end - stream->cursor - RECORD_HEADER_SIZE);
    memcpy(stream->cursor + 1, &length, sizeof length);
    stream_commit(stream, end);
}

/* Writes a record of a region and a count of one, and returns where that count is. */
static inline uint8_t *stream_put_count(struct stream *stream, enum record_kind kind,
                                        uint32_t region, uint64_t tick)
{
    const uint64_t one = 1;
    uint8_t *count = varint_put(stream_begin_record(stream, kind, tick), region);
    memcpy(count, &one, sizeof one);
    stream_end_record(stream, count + sizeof one);
    return count;
}

static ALWAYS_INLINE void stream_increment(uint8_t *count)
{
    uint64_t value;
    memcpy(&value, count, sizeof value);
    value++;
    memcpy(count, &value, sizeof value);
}

/* True while what was written at this offset is still in the window. */
static ALWAYS_INLINE bool stream_holds(const struct stream *stream, uint64_t offset)
{
    return offset > 0 &&
           offset > atomic_load_explicit(&stream->window.header->spilled, memory_order_relaxed);
}

/* These need a guard. After an open or a spill, the next record must be a RECORD_BLOCK_START. */
bool stream_open(struct stream *stream, uint32_t thread, unsigned expansion);
bool stream_spill(struct stream *stream);

/* Spills what is left, and gives the window to the next thread. */
void stream_close(struct stream *stream);

/* Lets go without writing: for a stream whose journal is finished, or is the parent's. */
void stream_abandon(struct stream *stream);

#endif
