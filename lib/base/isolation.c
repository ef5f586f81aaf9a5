#include "base/isolation.h"

#include "base/guard.h"
#include "base/stacks.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PROBE_SECONDS = 2,
    PROBE_BYTES = 1 << 16 /* too large for malloc's cache, which needs no lock */
};

static bool is_handled(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 &&
           ((action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) ||
            ((unsigned)action.sa_flags & SA_RESETHAND));
}

/* A signal is blocked while its handler runs, unless that is of the kind that signal() installs in
 * strict ISO C. MPI libraries and runtimes use that kind too, but only for faults, and
 * programs to ignore SIGPIPE. */
static bool may_be_in_handler(int number, const sigset_t *blocked)
{
    struct sigaction action;
    bool is_common = number == SIGPIPE || number == SIGSEGV || number == SIGBUS ||
                     number == SIGFPE || number == SIGILL || number == SIGABRT;
    return is_handled(number) && (sigismember(blocked, number) == 1 ||
                                  (!is_common && sigaction(number, NULL, &action) == 0 &&
                                   (action.sa_flags & SA_NODEFER)));
}

bool isolation_is_needed(void)
{
    int saved_errno = errno;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    bool needed = stack_is_for_signals();
    for (int number = 1; number < NSIG && !needed; number++)
        needed = may_be_in_handler(number, &blocked);
    errno = saved_errno;
    return needed;
}

/* The copy runs none of the host's handlers, leaves no core, and does not outlive the host. */
static void detach_from_host(void)
{
    for (int number = 1; number < NSIG; number++)
        if (number == SIGALRM || is_handled(number))
            signal(number, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* No other thread is copied, so a lock that is free now stays free, and one that is held stays so.
 */
static void die_if_c_library_is_locked(void)
{
    sigset_t watchdog;
    sigemptyset(&watchdog);
    sigaddset(&watchdog, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &watchdog, NULL);
    alarm(PROBE_SECONDS);
    void *volatile memory = malloc(PROBE_BYTES);
    free(memory);
    FILE *file = fopen("/dev/null", "re");
    if (file)
        fclose(file);
    alarm(0);
}

enum isolated_result isolation_call(bool (*work)(void *context), void *context)
{
    /* Unlike fork, this takes no lock of malloc's, runs no handlers and sends no SIGCHLD. */
    struct guard locked;
    guard_enter_locked(&locked);
    long copy = syscall(SYS_clone, 0, 0, 0, 0, 0);
    guard_leave(&locked);
    if (copy == 0) {
        detach_from_host();
        die_if_c_library_is_locked();
        _exit(work(context) ? ISOLATED_TRUE : ISOLATED_FALSE);
    }
    int status = 0;
    pid_t ended = -1;
    while (copy > 0 && (ended = waitpid((pid_t)copy, &status, __WALL)) < 0 && errno == EINTR)
        continue;
    return ended > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : ISOLATED_DIED;
}
