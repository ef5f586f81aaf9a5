/* Where a thread's full blocks go. This is the one place that decides what becomes of a block, and
 * it appends each to the thread's stream file. A block that it has taken survives the process. */
#ifndef PAPITRACE_JOURNAL_SINK_H
#define PAPITRACE_JOURNAL_SINK_H

#include "journal/file.h"
#include "journal/window.h"

struct block_sink {
    struct journal_file file;
    unsigned expansion; /* see room_take */
};

void sink_open(struct block_sink *sink, uint32_t thread, unsigned expansion);

/* Takes the `size` bytes of the block in the window, its header included, and marks the window as
 * spilled. A refusal is final and has been reported. Needs a guard, and holds no lock while it
 * writes, so that threads spill side by side. */
bool sink_take(struct block_sink *sink, const struct window *window, size_t size);
void sink_close(struct block_sink *sink);

#endif
