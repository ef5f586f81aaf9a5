/* stacks thread | handler | timeouts: built with -finstrument-functions. */
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#define APART __attribute__((noinline))
#define UNTRACED __attribute__((no_instrument_function))

enum {
    ENOUGH_TO_SPILL = 50000,
    ROUNDS = 200
};

static volatile long calls;
static sigjmp_buf landing;

APART static void work(void)
{
    calls++;
}

APART static void busy(void)
{
    for (int i = 0; i < ENOUGH_TO_SPILL; i++)
        work();
}

UNTRACED static void *run_to_exit(void *unused)
{
    (void)unused;
    busy();
    exit(0);
}

/* The thread makes the first call of all, and writes the trace too. */
UNTRACED static void on_least_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    if (pthread_create(&thread, &attributes, run_to_exit, NULL) == 0)
        pthread_join(thread, NULL);
}

static char *volatile handler_frame;

UNTRACED static void be_busy(int number)
{
    (void)number;
    handler_frame = __builtin_frame_address(0);
    busy();
}

/* Prints how many bytes were used below the handler's frame. */
UNTRACED static void on_signal_stack(void)
{
    static char stack[1 << 20];
    memset(stack, 1, sizeof stack);
    work();
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = be_busy, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    const char *lowest = stack;
    while (*lowest == 1)
        lowest++;
    printf("%td\n", handler_frame - lowest);
}

UNTRACED static void give_up(int number)
{
    siglongjmp(landing, number);
}

APART static void solve(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 250}, NULL);
    for (;;)
        work();
}

APART static void after(void)
{
    __asm__ volatile("");
}

/* Prints how often the work was done. */
APART static void timeouts(void)
{
    signal(SIGALRM, give_up);
    for (volatile int round = 0; round < ROUNDS; round++) {
        if (!sigsetjmp(landing, 1))
            solve();
        after();
    }
    printf("%ld\n", calls);
}

UNTRACED int main(int argc, char **argv)
{
    const char *wanted = argc > 1 ? argv[1] : "";
    if (strcmp(wanted, "thread") == 0)
        on_least_stack();
    else if (strcmp(wanted, "handler") == 0)
        on_signal_stack();
    else
        timeouts();
    return 0;
}
