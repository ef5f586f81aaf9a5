/* One thread's stream of records: appended to its window, and spilled to its sink in blocks.
 * Only that thread may use it. A record is written after the cursor and then committed, so a reader
 * never sees half of one. */
#ifndef PAPITRACE_JOURNAL_STREAM_H
#define PAPITRACE_JOURNAL_STREAM_H

#include "journal/records.h"
#include "journal/sink.h"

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
    struct block_sink sink;
    uint32_t thread;
    uint32_t flags; /* of enum thread_flag */
};

/* True when the writer must leave the hot path: because a spill is due, because the stream is not
 * open yet, or because stream_request_pause was called. */
static inline bool stream_needs_pause(const struct stream *stream)
{
    return (uintptr_t)stream->cursor >= (uintptr_t)stream->limit;
}

static inline void stream_request_pause(struct stream *stream)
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

static inline void stream_end_pause(struct stream *stream)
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
    TEST_POINT("short record stored");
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
    ASSERT(end <= stream_end(stream) && end - stream->cursor <= RECORD_SIZE_MAX);
    uint16_t length = (uint16_t)(end - stream->cursor - RECORD_HEADER_SIZE);
    memcpy(stream->cursor + 1, &length, sizeof length);
    TEST_POINT("long record stored");
    stream_commit(stream, end);
}

/* These take the name of the kind's layout in records.def, and then initialise its struct. The
 * first returns where the layout's REST goes, and stream_end_record must follow. */
#define STREAM_BEGIN(stream, kind, tick, layout, ...)                                              \
    __extension__({                                                                                \
        const struct layout##_record given_fields = {__VA_ARGS__};                                 \
        record_put_##layout(stream_begin_record(stream, kind, tick), kind, &given_fields);         \
    })
#define STREAM_WRITE(stream, ...) stream_end_record(stream, STREAM_BEGIN(stream, __VA_ARGS__))

/* These add to a field of the type COUNT. */
static ALWAYS_INLINE void stream_add(uint8_t *count, uint64_t amount)
{
    uint64_t value;
    memcpy(&value, count, sizeof value);
    value += amount;
    memcpy(count, &value, sizeof value);
}

static ALWAYS_INLINE void stream_increment(uint8_t *count)
{
    stream_add(count, 1);
}

/* True while what was written at this offset is still in the window. */
static ALWAYS_INLINE bool stream_holds(const struct stream *stream, uint64_t offset)
{
    return offset > 0 &&
           offset > atomic_load_explicit(&stream->window.header->spilled, memory_order_relaxed);
}

/* Notes one more thing that the thread waits for, in case it never returns. The next record ends
 * all such notes. */
static ALWAYS_INLINE void stream_note_awaited(struct stream *stream, struct awaited awaited)
{
    struct window_header *header = stream->window.header;
    uint64_t offset = stream_offset(stream);
    uint32_t count = header->awaited_at == offset ? header->awaited_count : 0;
    if (likely(count < AWAITED_MAX))
        header->awaited[count] = awaited;
    header->awaited_count = count + 1;
    atomic_signal_fence(memory_order_release);
    header->awaited_at = offset;
}

/* True if that is noted already, or the list has overflowed. */
static inline bool stream_has_noted(const struct stream *stream, struct awaited awaited)
{
    const struct window_header *header = stream->window.header;
    uint32_t count = header->awaited_at == stream_offset(stream) ? header->awaited_count : 0;
    for (uint32_t i = 0; i < count; i++)
        if (i == AWAITED_MAX || memcmp(&header->awaited[i], &awaited, sizeof awaited) == 0)
            return true;
    return false;
}

/* These need a guard. After an open or a spill, the next record must be a RECORD_BLOCK_START. */
bool stream_open(struct stream *stream, uint32_t thread, unsigned expansion);
bool stream_spill(struct stream *stream);

/* With `spills`, what is left is spilled and the window goes to the next thread. Without, nothing
 * is written, as is right for a stream whose journal is finished or belongs to the parent. */
void stream_close(struct stream *stream, bool spills);

/* An idle stream waits for another thread to go on with it, and holds no descriptor meanwhile. */
void stream_set_idle(struct stream *stream, bool is_idle);

/* Warns readers of something that they must know before they start on the stream. */
void stream_set_flag(struct stream *stream, enum thread_flag flag);

#endif
