/* Shields the host from the library's slow paths, and those paths from the host.
 *
 * Inside a guard the thread cannot be cancelled and no signal handler runs on it. Leaving restores
 * errno, and discards any SIGXFSZ or SIGPIPE that the library's own writes raised. */
#ifndef PAPITRACE_BASE_GUARD_H
#define PAPITRACE_BASE_GUARD_H

#include <signal.h>
#include <stdbool.h>

struct guard {
    bool outermost;
    bool locked;
    int saved_errno;
    int cancel_state;
    sigset_t saved_mask;
    sigset_t pending_before;
};

void guard_enter(struct guard *guard);

/* Also takes the one lock over all process-wide state. Guards nest, locked or not. */
void guard_enter_locked(struct guard *guard);

/* For long work: the host's signals are delivered as usual, so the job can still be stopped. */
void guard_enter_interruptible(struct guard *guard);

void guard_leave(struct guard *guard);

/* True when this thread is inside a guard, so a call from the host is a re-entry. */
bool guard_active(void);

/* The signals that the host has blocked on this thread. */
void guard_get_host_mask(sigset_t *mask);

/* Tells the guard that a write failed, and may therefore have raised a signal. */
void guard_note_failed_write(void);

#endif
