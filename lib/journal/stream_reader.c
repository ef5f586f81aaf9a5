#include "journal/stream_reader.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    SEARCH_STEP = 1 << 16
};

void stream_reader_open(struct stream_reader *reader, const char *directory,
                        const struct thread_snapshot *thread)
{
    *reader = (struct stream_reader){.thread = thread, .fd = -1};
    char path[PATH_MAX];
    if (thread->file_size > 0 &&
        path_format(path, "%s/" STREAM_PREFIX "%u", directory, thread->thread)) {
        reader->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        reader->failed = reader->fd < 0 && errno != ENOENT;
    }
}

static size_t read_noting_error(struct stream_reader *reader, void *data, size_t size,
                                uint64_t offset)
{
    size_t got = reader->fd < 0 ? 0 : file_read_at(reader->fd, data, size, offset);
    if (got < size && reader->fd >= 0 && errno)
        reader->read_error = errno;
    return got;
}

/* Reads into the reader's storage, which is only ever grown, since clearing it would cost time. */
static size_t load(struct stream_reader *reader, size_t size, uint64_t offset)
{
    if (size > reader->storage.size &&
        !buffer_extend(&reader->storage, size - reader->storage.size)) {
        reader->failed = true;
        return 0;
    }
    return read_noting_error(reader, reader->storage.data, size, offset);
}

static bool read_block_at(struct stream_reader *reader, uint64_t offset, struct block *block)
{
    struct block_header header;
    if (read_noting_error(reader, &header, sizeof header, offset) != sizeof header ||
        header.magic != BLOCK_MAGIC || header.offset != offset || header.length > BLOCK_SIZE_MAX)
        return false;
    uint64_t end = offset + sizeof header + header.length;
    if (end > reader->thread->file_size ||
        load(reader, header.length, offset + sizeof header) != header.length ||
        hash_bytes(reader->storage.data, header.length) != header.checksum)
        return false;
    *block = (struct block){cursor_over(reader->storage.data, header.length), end, 0,
                            .follows_loss = offset > reader->position};
    return true;
}

/* The next place after `offset` where a block might start, or the file's size. */
static uint64_t find_magic_after(struct stream_reader *reader, uint64_t offset)
{
    const uint32_t magic = BLOCK_MAGIC;
    for (offset++; offset < reader->thread->file_size;) {
        size_t got = load(reader, SEARCH_STEP, offset);
        if (got < sizeof magic && reader->read_error && !reader->failed) {
            offset += SEARCH_STEP; /* what lies beyond a bad sector may be readable */
            continue;
        }
        if (got < sizeof magic)
            break;
        const uint8_t *found = memmem(reader->storage.data, got, &magic, sizeof magic);
        if (found)
            return offset + (uint64_t)(found - reader->storage.data);
        offset += got - (sizeof magic - 1);
    }
    return reader->thread->file_size;
}

bool stream_reader_next(struct stream_reader *reader, struct block *block)
{
    const struct thread_snapshot *thread = reader->thread;
    if (reader->finished)
        return false;
    for (uint64_t offset = reader->position; offset < thread->file_size && !reader->failed;
         offset = find_magic_after(reader, offset)) {
        if (read_block_at(reader, offset, block)) {
            reader->lost_bytes += offset - reader->position;
            reader->position = block->end_offset;
            return true;
        }
    }

    /* A spill that was cut short is no loss: the window still holds its records. */
    reader->finished = true;
    bool window_is_newer = thread->spilled >= reader->position && thread->unspilled.size > 0;
    uint64_t expected = thread->has_window ? thread->spilled : thread->file_size;
    if (thread->ended && !window_is_newer)
        expected = MAX_OF(expected, thread->final_size);
    if (expected > reader->position)
        reader->lost_bytes += expected - reader->position;
    uint64_t readable = thread->spilled + sizeof(struct block_header) + thread->unspilled.size;
    if (thread->spilled >= reader->position && thread->committed > readable)
        reader->lost_bytes += thread->committed - readable;
    if (!window_is_newer || reader->failed)
        return false;
    *block = (struct block){cursor_over(thread->unspilled.data, thread->unspilled.size),
                            thread->spilled + sizeof(struct block_header) + thread->unspilled.size,
                            0, .follows_loss = thread->spilled > reader->position};
    return true;
}

void stream_reader_close(struct stream_reader *reader)
{
    if (reader->fd >= 0)
        close(reader->fd);
    buffer_release(&reader->storage);
}
