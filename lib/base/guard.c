#include "base/guard.h"

#include "base/compiler.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

static const int write_signals[] = {SIGXFSZ, SIGPIPE};

/* Blocking these would turn a fault, or a seccomp trap, into an unhandled death. */
static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT};

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static THREAD_LOCAL struct {
    bool guarded;
    bool holds_lock;
    bool write_failed;
    const sigset_t *host_mask;
} this_thread;

static void enter(struct guard *guard, const sigset_t *blocked)
{
    guard->saved_errno = errno;
    guard->locked = false;
    guard->outermost = !this_thread.guarded;
    if (!guard->outermost)
        return;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard->cancel_state);
    pthread_sigmask(SIG_BLOCK, blocked, &guard->saved_mask);
    this_thread.guarded = true;
    this_thread.host_mask = &guard->saved_mask;

    /* Only a signal that the host had blocked can be pending, and that one is the host's. */
    sigemptyset(&guard->pending_before);
    if (sigismember(&guard->saved_mask, SIGXFSZ) || sigismember(&guard->saved_mask, SIGPIPE))
        sigpending(&guard->pending_before);
}

void guard_enter(struct guard *guard)
{
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++)
        sigdelset(&blocked, fault_signals[i]);
    enter(guard, &blocked);
}

void guard_enter_locked(struct guard *guard)
{
    guard_enter(guard);
    if (this_thread.holds_lock)
        return;
    pthread_mutex_lock(&library_lock);
    guard->locked = this_thread.holds_lock = true;
}

void guard_enter_interruptible(struct guard *guard)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(write_signals); i++)
        sigaddset(&blocked, write_signals[i]);
    enter(guard, &blocked);
}

static void discard_write_signals(const sigset_t *pending_before)
{
    for (size_t i = 0; i < COUNT_OF(write_signals); i++) {
        if (sigismember(pending_before, write_signals[i]))
            continue;
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, write_signals[i]);
        sigtimedwait(&wanted, NULL, &(struct timespec){0});
    }
}

void guard_leave(struct guard *guard)
{
    if (guard->locked) {
        this_thread.holds_lock = false;
        pthread_mutex_unlock(&library_lock);
    }
    if (guard->outermost) {
        if (this_thread.write_failed)
            discard_write_signals(&guard->pending_before);
        this_thread.write_failed = false;
        this_thread.guarded = false;
        pthread_sigmask(SIG_SETMASK, &guard->saved_mask, NULL);
        pthread_setcancelstate(guard->cancel_state, NULL);
    }
    errno = guard->saved_errno;
}

bool guard_active(void)
{
    return this_thread.guarded;
}

void guard_get_host_mask(sigset_t *mask)
{
    if (this_thread.guarded)
        *mask = *this_thread.host_mask;
    else
        pthread_sigmask(SIG_BLOCK, NULL, mask);
}

void guard_note_failed_write(void)
{
    this_thread.write_failed = true;
}
