/* What each of the process's file descriptors stands for. One that the program got in a way that we
 * did not see, as by dup or from its parent, is examined at its first use.
 *
 * All threads share the table without a lock. The kernel gives a number to one of them at a time.
 */
#ifndef PAPITRACE_ADAPTERS_IO_DESCRIPTORS_H
#define PAPITRACE_ADAPTERS_IO_DESCRIPTORS_H

#include "adapters/io/calls.h"

#define RELAXED(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define SET_RELAXED(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

enum {
    DESCRIPTORS_MAX = 1 << 16
};

enum descriptor_state {
    DESCRIPTOR_UNKNOWN,
    DESCRIPTOR_IGNORED, /* no regular file, or not the program's */
    DESCRIPTOR_IS_FILE  /* plus the id of its handle */
};

struct descriptor {
    _Atomic uint32_t state;
    _Atomic uint16_t longest_item; /* that a stdio call of unforeseeable size has moved */
    _Atomic uint8_t visits_left; /* small calls that are shown singly before the rest are folded */
};

extern HIDDEN struct descriptor descriptors[DESCRIPTORS_MAX];

/* A call that takes longer is shown singly, however small it is. */
extern HIDDEN _Atomic uint64_t ticks_per_millisecond;

static ALWAYS_INLINE uint32_t descriptor_state(int fd)
{
    return likely((unsigned)fd < DESCRIPTORS_MAX) ? RELAXED(descriptors[fd].state)
                                                  : DESCRIPTOR_IGNORED;
}

/* Examines the descriptor if need be, and readies this thread for recording a call on it. Returns
 * its state, or DESCRIPTOR_IGNORED if this call is not to be recorded. */
__attribute__((cold)) uint32_t descriptor_prepare(int fd, enum call_id call);

/* The same for one that this call has just opened. */
uint32_t descriptor_adopt(int fd, enum call_id call);

/* For those that are closed, or now stand for something else. */
void descriptors_forget(unsigned first, unsigned last);

/* Translates the flags of open(2) to enum open_flag. */
unsigned open_flags_of(int flags);

#endif
