/* Windows: small files, mapped shared, that hold each thread's newest records. The kernel keeps
 * their pages when the process dies. Every function needs the journal's lock. */
#ifndef PAPITRACE_JOURNAL_WINDOW_H
#define PAPITRACE_JOURNAL_WINDOW_H

#include "journal/format.h"

#include <stdbool.h>
#include <stddef.h>

struct window {
    struct window_header *header;
    size_t size;
    uint32_t number;
    uint32_t generation;
    bool is_idle;
};

/* Where the block that is being filled begins. This needs no lock. */
static inline uint8_t *window_block(const struct window *window)
{
    return (uint8_t *)window->header + WINDOW_DATA_OFFSET;
}

/* Gives the thread an empty window: that of an ended thread if there is one. */
bool window_acquire(struct window *window, uint32_t thread);

/* An idle window keeps its records, but no thread writes to it. */
void window_set_idle(struct window *window, bool is_idle);

/* Only a window whose records are all spilled is `reusable`. */
void window_release(struct window *window, bool reusable);

/* False once the window's journal has been closed. */
bool window_is_current(const struct window *window);

void windows_forget(void);

#endif
