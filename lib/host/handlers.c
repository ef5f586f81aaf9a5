#include "host/handlers.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <unwind.h>

/* A signal is blocked while its handler runs, unless that has SA_NODEFER. MPI libraries and
 * runtimes use that flag too, but only for faults, and programs do to ignore SIGPIPE. */
static bool may_be_handling(int number, const sigset_t *blocked)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 ||
        ((action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) &&
         !((unsigned)action.sa_flags & SA_RESETHAND)))
        return false;
    bool is_common = number == SIGPIPE || number == SIGSEGV || number == SIGBUS ||
                     number == SIGFPE || number == SIGILL || number == SIGABRT;
    return sigismember(blocked, number) == 1 || (!is_common && (action.sa_flags & SA_NODEFER));
}

/* The walk stops at the frame of a signal. Only beyond a thread's first frame is the address 0. */
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *has_reached_start)
{
    int was_interrupted = 0;
    *(bool *)has_reached_start =
        _Unwind_GetIPInfo(frame, &was_interrupted) == 0 && !was_interrupted;
    return was_interrupted ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* The signals' settings clear most programs of suspicion, and the stack clears the others. */
bool handler_may_be_running(void)
{
    int saved_errno = errno;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    bool is_suspected = false;
    for (int number = 1; number < NSIG && !is_suspected; number++)
        is_suspected = may_be_handling(number, &blocked);
    bool has_reached_start = false;
    if (is_suspected)
        _Unwind_Backtrace(visit_frame, &has_reached_start);
    errno = saved_errno;
    return is_suspected && !has_reached_start;
}
