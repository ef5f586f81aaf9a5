#include "journal/sink.h"

#include "base/checks.h"
#include "base/hash.h"
#include "base/text.h"
#include "host/guard.h"
#include "journal/journal.h"
#include "journal/room.h"

#include <errno.h>
#include <string.h>

void sink_open(struct block_sink *sink, uint32_t thread, unsigned expansion)
{
    *sink = (struct block_sink){.file.directory = journal_directory(), .expansion = expansion};
    text_format(sink->file.name, sizeof sink->file.name, STREAM_PREFIX "%u", thread);
}

static bool has_room(const struct block_sink *sink, const struct window *window, size_t size)
{
    GUARD(LOCK_JOURNAL);
    return window_is_current(window) &&
           room_take(size, window->header->spilled + size + window->size, sink->expansion);
}

static bool append(struct block_sink *sink, const struct window *window, size_t size)
{
    uint8_t *block = window_block(window);
    struct block_header header = {BLOCK_MAGIC, (uint32_t)(size - sizeof header),
                                  window->header->spilled, 0};
    header.checksum = hash_bytes(block + sizeof header, header.length);
    memcpy(block, &header, sizeof header);
    TEST_POINT("block sealed");
    if (journal_file_write(&sink->file, block, size, header.offset))
        return true;
    int error = errno;
    GUARD(LOCK_JOURNAL);
    if (window_is_current(window))
        room_fail("write", error);
    return false;
}

bool sink_take(struct block_sink *sink, const struct window *window, size_t size)
{
    ASSERT(guard_active() && WINDOW_DATA_OFFSET + size <= window->size);
    if (!has_room(sink, window, size) || !append(sink, window, size))
        return false;
    TEST_POINT("block written");

    /* This is sequentially consistent, so a reader sees it before any byte of the next block. */
    atomic_fetch_add(&window->header->spilled, size);
    TEST_POINT("block spilled");
    return true;
}

void sink_close(struct block_sink *sink)
{
    journal_file_close(&sink->file);
}
