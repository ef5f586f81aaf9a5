#include "journal/sink.h"

#include "base/checks.h"
#include "base/hash.h"
#include "base/text.h"
#include "host/guard.h"
#include "journal/journal.h"
#include "journal/log.h"
#include "journal/ring.h"
#include "journal/room.h"

#include <errno.h>
#include <string.h>

enum {
    LEAST_WINDOWS_IN_STREAM = 4, /* one for the head, two for the ring, and one for rounding */
    BLOCKS_AHEAD_PER_SPILL = 2,
    USUAL_STRIDE = 4 << 20,
    SMALLEST_SLOT = 4096
};

/* One spill. */
struct handover {
    struct block_sink *sink;
    const struct window *window;
    uint64_t start, end; /* the stream offsets of its block */
};

void sink_open(struct block_sink *sink, uint32_t thread, unsigned expansion)
{
    *sink = (struct block_sink){.file.directory = journal_directory(),
                                .thread = thread,
                                .expansion = expansion,
                                .scratch.paged = true};
    text_format(sink->file.name, sizeof sink->file.name, STREAM_PREFIX "%u", thread);
    journal_file_create(&sink->file);
}

static bool give_up(const struct handover *handover, const char *action, int error)
{
    GUARD(LOCK_JOURNAL);
    if (window_is_current(handover->window))
        room_fail(action, error);
    return false;
}

static bool transfer(const struct handover *handover, bool writes, uint8_t *data, size_t size,
                     uint64_t offset)
{
    struct block_sink *sink = handover->sink;
    for (size_t done = 0; done < size;) {
        struct file_piece piece = ring_locate(&sink->ring, offset + done, size - done);
        if (!(writes ? journal_file_write(&sink->file, data + done, piece.size, piece.position)
                     : journal_file_read(&sink->file, data + done, piece.size, piece.position)))
            return give_up(handover, writes ? "write" : "read", errno);
        done += piece.size;
    }
    return true;
}

static void seal(uint8_t *block, size_t size, uint32_t magic, uint64_t offset)
{
    struct block_header header = {magic, (uint32_t)(size - sizeof header), offset, 0};
    header.checksum = hash_bytes(block + sizeof header, header.length);
    memcpy(block, &header, sizeof header);
}

/* No block is longer than the window, so one read of that size gets all of it. */
static bool digest_next_block(const struct handover *handover)
{
    struct block_sink *sink = handover->sink;
    size_t size =
        (size_t)MIN_OF((uint64_t)handover->window->size, handover->start - sink->digested);
    if (!sink->digest)
        sink->digest = sink->make_digest(sink->counters);
    uint8_t *block = buffer_slot(&sink->scratch, 0, handover->window->size);
    if (!sink->digest || !block)
        return give_up(handover, "sum up", ENOMEM);
    if (!transfer(handover, false, block, size, sink->digested))
        return false;

    struct block_header header;
    memcpy(&header, block, sizeof header);
    if (header.offset != sink->digested || sizeof header + header.length > size ||
        header.checksum != hash_bytes(block + sizeof header, header.length))
        return give_up(handover, "read", EIO);
    sink->digested += sizeof header + header.length;
    struct block records = {.records = cursor_over(block + sizeof header, header.length),
                            .end_offset = sink->digested};
    return sink->digest->take(sink->digest, records) || give_up(handover, "sum up", ENOMEM);
}

static bool digest_up_to(const struct handover *handover, uint64_t offset)
{
    while (handover->sink->digested < MIN_OF(offset, handover->start))
        if (!digest_next_block(handover))
            return false;
    return true;
}

static bool digest_first_half(const struct handover *handover, size_t most_blocks)
{
    for (; most_blocks > 0 &&
           handover->sink->digested + handover->window->size <= handover->start / 2;
         most_blocks--)
        if (!digest_next_block(handover))
            return false;
    return true;
}

/* Leaves it in `scratch`. */
static bool make_checkpoint(const struct handover *handover)
{
    struct block_sink *sink = handover->sink;
    struct buffer *checkpoint = &sink->scratch;
    buffer_clear(checkpoint);
    buffer_extend(checkpoint, sizeof(struct block_header));
    if (!sink->digest->save(sink->digest, checkpoint) || checkpoint->size > UINT32_MAX)
        return give_up(handover, "sum up", ENOMEM);
    seal(checkpoint->data, checkpoint->size, CHECKPOINT_MAGIC, sink->digested);
    return true;
}

/* The slots take turns, so a death in the middle of a write leaves the checkpoint before it. */
static bool write_checkpoint(const struct handover *handover, const struct ring_layout *ring)
{
    struct block_sink *sink = handover->sink;
    uint64_t position = ring->slots_at + sink->next_slot * ring->slot_size;
    if (!journal_file_write(&sink->file, sink->scratch.data, sink->scratch.size, position))
        return give_up(handover, "write", errno);
    TEST_POINT("checkpoint written");
    sink->next_slot = (sink->next_slot + 1) % CHECKPOINT_SLOTS;
    sink->secured = sink->digested;
    return true;
}

/* The new slots lie beyond the old, which stay valid until the log names the new layout. */
static bool change_layout(const struct handover *handover, struct ring_layout ring)
{
    struct block_sink *sink = handover->sink;
    ring.slots_at =
        MAX_OF(ring.head_end + ring.size, ring.slots_at + CHECKPOINT_SLOTS * ring.slot_size);
    ring.slot_size = MAX_OF((uint64_t)SMALLEST_SLOT, 2 * (uint64_t)sink->scratch.size);
    if (!write_checkpoint(handover, &ring))
        return false;
    GUARD(LOCK_JOURNAL);
    if (!window_is_current(handover->window) ||
        !JOURNAL_LOG(ENTRY_RING, log_number(sink->thread), log_number(ring.head_end),
                     log_number(ring.head_tick), log_number(ring.base), log_number(ring.size),
                     log_number(ring.slots_at), log_number(ring.slot_size)))
        return false;
    TEST_POINT("ring logged");
    sink->ring = ring;
    room_explain_gap();
    return true;
}

static bool begin_ring(const struct handover *handover)
{
    struct block_sink *sink = handover->sink;
    if (!digest_first_half(handover, SIZE_MAX) || !make_checkpoint(handover))
        return false;
    sink->digest->head_end = sink->digested;
    return change_layout(handover, (struct ring_layout){.head_end = sink->digested,
                                                        .head_tick = sink->digest->tick,
                                                        .base = sink->digested,
                                                        .size = handover->start - sink->digested});
}

/* A checkpoint that is large beside its ring would be written too often. So the ring grows, which
 * it can only do while it is empty. */
static bool enlarge_slots(const struct handover *handover)
{
    struct block_sink *sink = handover->sink;
    struct ring_layout ring = sink->ring;
    if (sink->scratch.size > ring.size / 4) {
        if (!digest_up_to(handover, handover->start) || !make_checkpoint(handover))
            return false;
        ring.base = handover->start;
        ring.size = MAX_OF(ring.size, 8 * (uint64_t)sink->scratch.size);
    }
    return change_layout(handover, ring);
}

/* Frees more than this block needs, so that not every spill writes a checkpoint. */
static bool recycle(const struct handover *handover)
{
    struct block_sink *sink = handover->sink;
    const struct ring_layout *ring = &sink->ring;
    if (handover->end - sink->secured <= ring->size)
        return true;
    uint64_t stride = MIN_OF(ring->size / 4, MAX_OF((uint64_t)USUAL_STRIDE, 4 * ring->slot_size));
    if (!digest_up_to(handover, handover->end - ring->size + stride) || !make_checkpoint(handover))
        return false;
    return sink->scratch.size > ring->slot_size ? enlarge_slots(handover)
                                                : write_checkpoint(handover, ring);
}

enum fate {
    BLOCK_IS_REFUSED,
    BLOCK_IS_APPENDED,
    BLOCK_NEARS_BUDGET,
    BLOCK_PASSES_BUDGET,
    BLOCK_GOES_INTO_RING
};

static enum fate decide(const struct handover *handover)
{
    GUARD(LOCK_JOURNAL);
    const struct block_sink *sink = handover->sink;
    size_t window_size = handover->window->size;
    if (!window_is_current(handover->window) || room_has_failed())
        return BLOCK_IS_REFUSED;
    if (sink->ring.size > 0)
        return BLOCK_GOES_INTO_RING;
    bool fits =
        room_take(handover->end - handover->start, handover->end + window_size, sink->expansion);
    if (!sink->make_digest || handover->start < LEAST_WINDOWS_IN_STREAM * window_size)
        return BLOCK_IS_APPENDED;
    if (!fits)
        return BLOCK_PASSES_BUDGET;
    return room_is_half_spent() ? BLOCK_NEARS_BUDGET : BLOCK_IS_APPENDED;
}

/* The head is digested ahead of need, a little at each spill. All of it at once would stop this
 * rank for seconds, and every other rank would wait. */
static bool make_room(const struct handover *handover)
{
    switch (decide(handover)) {
    case BLOCK_IS_APPENDED:
        return true;
    case BLOCK_NEARS_BUDGET:
        return digest_first_half(handover, BLOCKS_AHEAD_PER_SPILL);
    case BLOCK_PASSES_BUDGET:
        return begin_ring(handover) && recycle(handover);
    case BLOCK_GOES_INTO_RING:
        return recycle(handover);
    case BLOCK_IS_REFUSED:
        break;
    }
    return false;
}

bool sink_take(struct block_sink *sink, const struct window *window, size_t size)
{
    ASSERT(guard_active() && WINDOW_DATA_OFFSET + size <= window->size);
    const struct handover handover = {sink, window, window->header->spilled,
                                      window->header->spilled + size};
    if (!make_room(&handover))
        return false;
    seal(window_block(window), size, BLOCK_MAGIC, handover.start);
    TEST_POINT("block sealed");
    if (!transfer(&handover, true, window_block(window), size, handover.start))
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
    buffer_release(&sink->scratch);
    if (sink->digest)
        sink->digest->release(sink->digest);
}
