/* Decides what becomes of a thread's full blocks. They are appended to its stream's file until the
 * budget is spent. From then on the newer half of that file is a ring, and the blocks that are
 * about to be overwritten go into a digest. Only that thread may use its sink, inside a guard. */
#ifndef PAPITRACE_JOURNAL_SINK_H
#define PAPITRACE_JOURNAL_SINK_H

#include "journal/block.h"
#include "journal/file.h"
#include "journal/window.h"

/* What a digest must know of a thread's counters, as it cannot look into the log. */
struct counter_layout {
    uint32_t set;
    uint8_t count;
    uint64_t doubles; /* a bit for each counter whose values are floating-point numbers */
};

/* Sums up a stream from its first block on. The functions return false when memory is short. */
struct digest {
    uint64_t tick;     /* of the last record that it has taken */
    uint64_t head_end; /* the sink sets this before it gives any block beyond the head */
    bool (*take)(struct digest *digest, struct block block);
    bool (*save)(struct digest *digest, struct buffer *checkpoint);
    void (*release)(struct digest *digest);
};

struct block_sink {
    struct journal_file file;
    uint32_t thread;
    unsigned expansion; /* how many times larger OTF2 may make these records */

    /* The owner sets these two. Without a digest, a stream simply grows. */
    struct digest *(*make_digest)(struct counter_layout counters);
    struct counter_layout counters;

    struct digest *digest;
    uint64_t digested; /* the stream offset that it has reached */
    uint64_t secured;  /* that of the newest checkpoint */
    unsigned next_slot;
    struct ring_layout ring;
    struct buffer scratch;
};

void sink_open(struct block_sink *sink, uint32_t thread, unsigned expansion);

/* Takes the first `size` bytes of the window's block. It holds no lock while it writes, so that
 * threads spill side by side. */
bool sink_take(struct block_sink *sink, const struct window *window, size_t size);
void sink_close(struct block_sink *sink);

#endif
