/* Shields the host from the library's slow paths, and those paths from the host.
 *
 * Inside a guard the thread cannot be cancelled and no signal handler runs on it. Leaving restores
 * errno, and discards any SIGXFSZ or SIGPIPE that the library's own writes raised. Guards nest.
 * Every lock is taken inside one, so no handler ever finds its own thread holding one.
 */
#ifndef PAPITRACE_HOST_GUARD_H
#define PAPITRACE_HOST_GUARD_H

#include <signal.h>
#include <stdbool.h>

/* Each lock is private to the one file or folder that owns its state, as scripts/check-includes
 * verifies. They are listed here because they must be taken in this order. A thread may take again
 * one that it holds. */
enum lock {
    NO_LOCK = 0,
    LOCK_SYMBOLS = 1,
    LOCK_OPENMP = 2,
    LOCK_SESSION = 4,
    LOCK_SAMPLER = 8,
    LOCK_PRIVATE_LIBRARIES = 16,
    LOCK_JOURNAL = 32,
    LOCK_NOTICES = 64,
    EVERY_LOCK = 127 /* for fork */
};

struct guard {
    unsigned char outer_level;
    unsigned char locks_taken;
    int saved_errno;
    int cancel_state;
    bool was_pending[2];
    sigset_t saved_mask;
};

void guard_enter(struct guard *guard, enum lock locks);

/* For long work. The host's signals are delivered as usual, so the job can still be stopped. */
void guard_enter_interruptible(struct guard *guard);
void guard_leave(struct guard *guard);

/* These guard the rest of the block that they stand in. */
#define GUARD(lock)                                                                                \
    __attribute__((cleanup(guard_leave))) struct guard block_guard;                                \
    guard_enter(&block_guard, lock)
#define GUARD_INTERRUPTIBLY()                                                                      \
    __attribute__((cleanup(guard_leave))) struct guard block_guard;                                \
    guard_enter_interruptible(&block_guard)

/* True when this thread is inside a guard, so that a call from the host is a re-entry. */
bool guard_active(void);

/* Gives the signals that the host has blocked on this thread. */
void guard_get_host_mask(sigset_t *mask);

#endif
