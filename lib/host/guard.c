#include "host/guard.h"

#include "base/checks.h"
#include "base/files.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

static const int write_signals[] = {SIGXFSZ, SIGPIPE};

/* Blocking these would turn a fault, or a seccomp trap, into an unhandled death. */
static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT};

enum level {
    UNGUARDED,
    INTERRUPTIBLE,
    SHIELDED
};

static pthread_mutex_t mutexes[CHAR_BIT] = {[0 ... CHAR_BIT - 1] = PTHREAD_MUTEX_INITIALIZER};

static THREAD_LOCAL struct {
    unsigned char level;
    unsigned char locks_held;
    const sigset_t *host_mask;
} this_thread;

static void block_signals(enum level level, sigset_t *saved_mask)
{
    sigset_t blocked;
    (level == SHIELDED ? sigfillset : sigemptyset)(&blocked);
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++)
        sigdelset(&blocked, fault_signals[i]);
    for (size_t i = 0; i < COUNT_OF(write_signals); i++)
        sigaddset(&blocked, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, saved_mask);
}

static bool is_pending(int number)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, number);
}

static void enter(struct guard *guard, enum level level)
{
    guard->saved_errno = errno;
    guard->locks_taken = 0;
    guard->outer_level = this_thread.level;
    if (guard->outer_level == UNGUARDED)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard->cancel_state);
    if (level > guard->outer_level) {
        block_signals(level, &guard->saved_mask);
        this_thread.level = (unsigned char)level;
    }
    if (guard->outer_level != UNGUARDED)
        return;
    this_thread.host_mask = &guard->saved_mask;

    /* Only a signal that the host had blocked can be pending, and that one is the host's. */
    for (size_t i = 0; i < COUNT_OF(write_signals); i++)
        guard->was_pending[i] =
            sigismember(&guard->saved_mask, write_signals[i]) && is_pending(write_signals[i]);
}

void guard_enter(struct guard *guard, enum lock locks)
{
    enter(guard, SHIELDED);
    guard->locks_taken = (unsigned char)(locks & ~(unsigned)this_thread.locks_held);
    for (unsigned i = 0; guard->locks_taken >> i; i++) {
        if (guard->locks_taken >> i & 1) {
            ASSERT(this_thread.locks_held >> i == 0);
            pthread_mutex_lock(&mutexes[i]);
        }
    }
    this_thread.locks_held |= guard->locks_taken;
}

void guard_enter_interruptible(struct guard *guard)
{
    enter(guard, INTERRUPTIBLE);
}

static void discard_signal(int number)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, number);
    sigtimedwait(&wanted, NULL, &(struct timespec){0});
}

void guard_leave(struct guard *guard)
{
    this_thread.locks_held ^= guard->locks_taken;
    for (unsigned i = 0; guard->locks_taken >> i; i++)
        if (guard->locks_taken >> i & 1)
            pthread_mutex_unlock(&mutexes[i]);

    if (guard->outer_level == UNGUARDED && file_take_failed_write())
        for (size_t i = 0; i < COUNT_OF(write_signals); i++)
            if (!guard->was_pending[i])
                discard_signal(write_signals[i]);
    if (this_thread.level > guard->outer_level) {
        this_thread.level = guard->outer_level;
        pthread_sigmask(SIG_SETMASK, &guard->saved_mask, NULL);
    }
    if (guard->outer_level == UNGUARDED)
        pthread_setcancelstate(guard->cancel_state, NULL);
    errno = guard->saved_errno;
}

bool guard_active(void)
{
    return this_thread.level != UNGUARDED;
}

void guard_get_host_mask(sigset_t *mask)
{
    if (guard_active())
        *mask = *this_thread.host_mask;
    else
        pthread_sigmask(SIG_BLOCK, NULL, mask);
}
