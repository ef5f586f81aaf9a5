/* The one word that recording threads check before each event. The session advances it with
 * every change that they must notice, so the hot path needs no lock. An old value never comes
 * back. */
#ifndef PAPITRACE_RECORD_EPOCH_H
#define PAPITRACE_RECORD_EPOCH_H

#include "base/compiler.h"

#include <stdatomic.h>
#include <stdint.h>

enum {
    EPOCH_STEP = 4, /* leaves two bits for a recorder's gate */
    EPOCH_PAGE_SIZE = 4096
};

/* The word has a page of its own, which the kernel zeroes in a forked child. */
extern INNER_DATA struct epoch_page {
    _Alignas(EPOCH_PAGE_SIZE) char padding[EPOCH_PAGE_SIZE / 4 - 64]; /* see struct recorder */
    _Atomic uint64_t value;
} epoch_page;

static inline uint64_t epoch_now(void)
{
    return atomic_load_explicit(&epoch_page.value, memory_order_relaxed);
}

/* Only the session calls these. The last one is for the child of a fork. */
void epoch_prepare(void);
void epoch_advance(void);
void epoch_void(void);

#endif
