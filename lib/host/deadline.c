#include "host/deadline.h"

#include "host/guard.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    INTERRUPTION_INTERVAL_NS = 100 * 1000 * 1000
};

static struct {
    void (*on_late)(void *context);
    void *context;
    sigset_t host_mask;
    volatile sig_atomic_t is_late;
} watch;

static void on_deadline(int number, siginfo_t *about, void *interrupted)
{
    (void)number, (void)about;
    if (watch.is_late)
        return;
    int saved_errno = errno;
    watch.is_late = true;
    watch.on_late(watch.context);
    sigset_t *mask = &((ucontext_t *)interrupted)->uc_sigmask;
    for (int other = 1; other <= SIGRTMAX; other++)
        if (sigismember(&watch.host_mask, other) == 0)
            sigdelset(mask, other);
    errno = saved_errno;
}

/* Those that the host neither blocks nor handles, apart from the two that our writes can raise. */
static sigset_t untouched_signals(void)
{
    sigset_t untouched;
    sigemptyset(&untouched);
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction action;
        if (number != SIGPIPE && number != SIGXFSZ && sigismember(&watch.host_mask, number) == 0 &&
            sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaddset(&untouched, number);
    }
    return untouched;
}

/* The system calls spare us librt. The result is negative if there is no timer. */
static int start_timer(int number)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = number};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    struct itimerspec times = {.it_value.tv_sec = DEADLINE_SECONDS,
                               .it_interval.tv_nsec = INTERRUPTION_INTERVAL_NS};
    int timer = -1;
    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) != 0)
        return -1;
    syscall(SYS_timer_settime, timer, 0, &times, NULL);
    return timer;
}

bool deadline_call(void (*work)(void *context), void (*on_late)(void *context), void *context)
{
    watch.on_late = on_late;
    watch.context = context;
    watch.is_late = false;
    guard_get_host_mask(&watch.host_mask);
    sigset_t untouched = untouched_signals();
    int number = SIGRTMAX;
    while (number >= SIGRTMIN && sigismember(&untouched, number) != 1)
        number--;

    struct sigaction ours = {.sa_sigaction = on_deadline, .sa_flags = SA_SIGINFO};
    struct sigaction before;
    bool has_handler = number >= SIGRTMIN && sigaction(number, &ours, &before) == 0;
    int timer = has_handler ? start_timer(number) : -1;
    sigset_t mask;
    pthread_sigmask(SIG_UNBLOCK, &untouched, &mask);
    work(context);
    if (timer >= 0)
        syscall(SYS_timer_delete, timer);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);

    /* Another thread may have claimed the signal meanwhile. */
    if (has_handler && sigaction(number, NULL, &ours) == 0 && ours.sa_sigaction == on_deadline)
        sigaction(number, &before, NULL);
    return !watch.is_late;
}
