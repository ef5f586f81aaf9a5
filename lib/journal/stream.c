#include "journal/stream.h"

#include "base/guard.h"
#include "base/hash.h"
#include "base/text.h"
#include "journal/journal.h"
#include "journal/room.h"

#include <errno.h>

static uint8_t *block_of(const struct stream *stream)
{
    return (uint8_t *)stream->window.header + WINDOW_DATA_OFFSET;
}

static void start_block(struct stream *stream, uint64_t offset)
{
    stream->cursor = block_of(stream) + sizeof(struct block_header);
    stream->cursor_to_offset = offset - (uintptr_t)block_of(stream);
    stream->last_tick = 0;
}

bool stream_open(struct stream *stream, uint32_t thread, unsigned expansion)
{
    *stream = (struct stream){.thread = thread, .expansion = expansion};
    text_format(stream->file.name, sizeof stream->file.name, STREAM_PREFIX "%u", thread);
    struct guard guard;
    guard_enter_locked(&guard);
    bool acquired = window_acquire(&stream->window, thread, expansion);
    guard_leave(&guard);
    if (acquired) {
        stream_end_care(stream);
        start_block(stream, 0);
    }
    return acquired;
}

/* The write happens outside the lock, so threads spill side by side. */
static bool write_block(struct stream *stream)
{
    uint8_t *block = block_of(stream);
    size_t size = (size_t)(stream->cursor - block);
    uint64_t end = stream_offset(stream);

    struct guard guard;
    guard_enter_locked(&guard);
    bool allowed = window_is_current(&stream->window) &&
                   room_take(size, end + stream->window.size, stream->expansion);
    guard_leave(&guard);
    if (!allowed)
        return false;

    struct block_header header = {BLOCK_MAGIC, (uint32_t)(size - sizeof header), end - size, 0};
    header.checksum = hash_bytes(block + sizeof header, header.length);
    memcpy(block, &header, sizeof header);
    if (!journal_file_write(&stream->file, block, size, header.offset)) {
        int error = errno;
        guard_enter_locked(&guard);
        if (window_is_current(&stream->window))
            room_fail("write", error);
        guard_leave(&guard);
        return false;
    }
    /* Sequentially consistent, so a reader sees this before any byte of the next block. */
    atomic_store(&stream->window.header->spilled, end);
    return true;
}

bool stream_spill(struct stream *stream)
{
    if (!write_block(stream))
        return false;
    start_block(stream, stream_offset(stream));
    return true;
}

static void release(struct stream *stream, bool spilled)
{
    struct guard guard;
    guard_enter_locked(&guard);
    if (spilled && window_is_current(&stream->window))
        JOURNAL_LOG(ENTRY_THREAD_END, stream->thread, stream_offset(stream));
    window_release(&stream->window, spilled);
    guard_leave(&guard);
    journal_file_close(&stream->file);
    *stream = (struct stream){0};
}

void stream_close(struct stream *stream)
{
    if (stream_is_open(stream))
        release(stream, write_block(stream));
}

void stream_abandon(struct stream *stream)
{
    if (stream_is_open(stream))
        release(stream, false);
}
