#include "journal/stream_reader.h"

#include "base/files.h"
#include "journal/ring.h"

#include <errno.h>
#include <unistd.h>

enum {
    SEARCH_STEP = 1 << 16,
    TAIL_COPY_MAX = 64 << 20,
    TAIL_COPY_ATTEMPTS = 20
};

void stream_reader_open(struct stream_reader *reader, const char *directory,
                        const struct thread_snapshot *thread)
{
    bool has_ring = thread->ring.size > 0;
    *reader = (struct stream_reader){
        .thread = thread,
        .fd = -1,
        .limit = has_ring ? MIN_OF(thread->ring.head_end, thread->file_size) : thread->file_size,
        .is_in_head = has_ring};
    char path[PATH_MAX];
    if (thread->file_size > 0 &&
        path_format(path, "%s/" STREAM_PREFIX "%u", directory, thread->thread)) {
        reader->fd = file_open_to_read(path);
        reader->failed = reader->fd < 0 && errno != ENOENT;
    }
}

bool stream_reader_cross_gap(struct stream_reader *reader)
{
    if (!reader->is_in_head)
        return false;
    const struct thread_snapshot *thread = reader->thread;
    bool has_tail = thread->checkpoint.content.size > 0;
    reader->is_in_head = reader->finished = false;
    reader->position = has_tail ? thread->checkpoint.offset : thread->ring.head_end;
    reader->limit =
        reader->position + (has_tail ? MIN_OF(thread->ring.size, thread->file_size) : 0);
    return true;
}

static size_t read_piece(struct stream_reader *reader, void *data, struct file_piece piece)
{
    size_t got = reader->fd < 0 ? 0 : file_read_at(reader->fd, data, piece.size, piece.position);
    if (got < piece.size && reader->fd >= 0 && errno)
        reader->read_error = errno;
    return got;
}

static size_t read_noting_error(struct stream_reader *reader, void *data, size_t size,
                                uint64_t offset)
{
    const struct checkpoint *checkpoint = &reader->thread->checkpoint;
    uint64_t in_copy = offset - checkpoint->offset;
    if (!reader->is_in_head && in_copy < checkpoint->tail_start.size &&
        size <= checkpoint->tail_start.size - in_copy) {
        memcpy(data, checkpoint->tail_start.data + in_copy, size);
        return size;
    }
    size_t done = 0;
    while (done < size) {
        struct file_piece piece = ring_locate(&reader->thread->ring, offset + done, size - done);
        size_t got = read_piece(reader, (uint8_t *)data + done, piece);
        done += got;
        if (got < piece.size)
            break;
    }
    return done;
}

/* Takes the slot's checkpoint if it is whole, and newer than the one that is there. */
static void read_slot(struct stream_reader *reader, unsigned slot, struct checkpoint *newest)
{
    const struct ring_layout *ring = &reader->thread->ring;
    struct block_header header;
    struct file_piece piece = {ring->slots_at + slot * ring->slot_size, sizeof header};
    if (read_piece(reader, &header, piece) != sizeof header || header.magic != CHECKPOINT_MAGIC ||
        header.length > MIN_OF(ring->slot_size, reader->thread->file_size) ||
        header.offset < ring->base || header.offset > INT64_MAX ||
        (newest->content.size > 0 && header.offset <= newest->offset))
        return;
    struct buffer content = {0};
    piece = (struct file_piece){piece.position + sizeof header, header.length};
    reader->failed |= !buffer_extend(&content, header.length);
    if (content.failed || read_piece(reader, content.data, piece) != header.length ||
        hash_bytes(content.data, content.size) != header.checksum) {
        buffer_release(&content);
        return;
    }
    buffer_release(&newest->content);
    newest->content = content;
    newest->offset = header.offset;
}

/* True if the checkpoint has changed. */
static bool read_slots(struct stream_reader *reader, struct checkpoint *newest)
{
    uint64_t before = newest->content.size > 0 ? newest->offset : UINT64_MAX;
    for (unsigned slot = 0; slot < CHECKPOINT_SLOTS; slot++)
        read_slot(reader, slot, newest);
    return newest->content.size > 0 && newest->offset != before;
}

/* A running process overwrites nothing of the tail before it has written a newer checkpoint. */
int stream_reader_find_tail(const char *directory, struct thread_snapshot *thread, bool is_running)
{
    struct checkpoint *checkpoint = &thread->checkpoint;
    struct stream_reader reader;
    if (is_running)
        thread->file_size = thread->ring.slots_at + CHECKPOINT_SLOTS * thread->ring.slot_size;
    stream_reader_open(&reader, directory, thread);
    int open_error = reader.failed ? errno : 0;
    size_t size = (size_t)MIN_OF(thread->ring.size, (uint64_t)TAIL_COPY_MAX);
    for (int attempt = 1; read_slots(&reader, checkpoint) && is_running; attempt++) {
        buffer_clear(&checkpoint->tail_start);
        uint8_t *copy = buffer_extend(&checkpoint->tail_start, size);
        if (copy)
            checkpoint->tail_start.size =
                read_noting_error(&reader, copy, size, checkpoint->offset);
        if (attempt == TAIL_COPY_ATTEMPTS)
            break;
    }
    stream_reader_close(&reader);
    if (open_error)
        return open_error;
    return reader.failed ? ENOMEM : reader.read_error;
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
    if (end > reader->limit ||
        load(reader, header.length, offset + sizeof header) != header.length ||
        hash_bytes(reader->storage.data, header.length) != header.checksum)
        return false;
    *block = (struct block){cursor_over(reader->storage.data, header.length), end, 0,
                            .follows_loss = offset > reader->position};
    return true;
}

/* The next place after `offset` where a block might start, or the limit. */
static uint64_t find_magic_after(struct stream_reader *reader, uint64_t offset)
{
    const uint32_t magic = BLOCK_MAGIC;
    for (offset++; offset < reader->limit;) {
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
    return reader->limit;
}

bool stream_reader_next(struct stream_reader *reader, struct block *block)
{
    const struct thread_snapshot *thread = reader->thread;
    if (reader->finished)
        return false;
    for (uint64_t offset = reader->position; offset < reader->limit && !reader->failed;
         offset = find_magic_after(reader, offset)) {
        if (read_block_at(reader, offset, block)) {
            reader->lost_bytes += offset - reader->position;
            reader->position = block->end_offset;
            return true;
        }
    }

    reader->finished = true;
    if (reader->is_in_head) {
        reader->lost_bytes += thread->ring.head_end - reader->position;
        return false;
    }

    /* A spill that was cut short is no loss: the window still holds its records. */
    bool window_is_newer = thread->spilled >= reader->position && thread->unspilled.size > 0;
    uint64_t expected = thread->ring.size > 0 ? 0 : thread->file_size;
    if (thread->has_window)
        expected = thread->spilled;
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
