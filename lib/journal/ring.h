/* The arithmetic of a stream whose blocks are recycled, which its writer and its readers share.
 *
 *     file:     | head | ring         | checkpoint | checkpoint |
 *     stream:   | head | ... recycled ... | tail |
 *
 * A checkpoint sums up every block before its offset, and the tail begins there. No block is
 * overwritten until a checkpoint covers it, so each record is in just one of the two. */
#ifndef PAPITRACE_JOURNAL_RING_H
#define PAPITRACE_JOURNAL_RING_H

#include "base/compiler.h"
#include "journal/format.h"

#include <stddef.h>

struct file_piece {
    uint64_t position;
    size_t size;
};

/* Where the bytes at this stream offset lie. At the ring's end, the piece is shorter than `size`.
 */
static inline struct file_piece ring_locate(const struct ring_layout *ring, uint64_t offset,
                                            size_t size)
{
    if (ring->size == 0 || offset < ring->base)
        return (struct file_piece){offset, size};
    uint64_t within = (offset - ring->base) % ring->size;
    return (struct file_piece){ring->head_end + within,
                               (size_t)MIN_OF((uint64_t)size, ring->size - within)};
}

#endif
