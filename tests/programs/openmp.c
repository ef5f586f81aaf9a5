/* openmp CASE */
#include "waiting.h"

#include <omp.h>
#include <papitrace.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static int sum;

APART static void work(void)
{
    papitrace_region_begin("work");
    papitrace_region_end("work");
}

APART static void constructs(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(3) /* the line of the parallel region */
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 9; i++)
            work();
#pragma omp single
        work();
#pragma omp critical
        sum++;
#pragma omp barrier
        omp_set_lock(&lock);
        sum++;
        omp_unset_lock(&lock);
#pragma omp single nowait
        work();
    }
    omp_set_lock(&lock);
    sum += omp_test_lock(&lock);
    omp_unset_lock(&lock);
}

APART static void sizes(void)
{
    static const int threads[] = {2, 4, 1, 3, 2, 4};
    for (size_t i = 0; i < sizeof threads / sizeof threads[0]; i++) {
#pragma omp parallel num_threads(threads[i])
        work();
    }
}

APART static void nested(void)
{
    omp_set_max_active_levels(2);
    for (int round = 0; round < 20; round++) {
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2 + round % 2)
        work();
    }
}

APART static int fibonacci(int n)
{
    int a = n;
    int b = 0;
    if (n >= 2) {
#pragma omp task untied shared(a)
        {
            a = fibonacci(n - 1);
            work();
        }
#pragma omp task shared(b) untied
        b = fibonacci(n - 2);
#pragma omp taskwait
    }
    return a + b;
}

APART static void tasks(void)
{
#pragma omp parallel num_threads(3)
#pragma omp single
    {
        sum = fibonacci(12);
#pragma omp task
#pragma omp task if (sum < 0)
        work();
    }
}

/* Returns in the master only once the other thread sleeps in the barrier that follows. */
APART static void let_the_other_go_first(void)
{
    static atomic_bool has_gone;
    if (omp_get_thread_num() != 0) {
        has_gone = 1;
        return;
    }
    while (!atomic_exchange(&has_gone, 0))
        sched_yield();
    wait_until_others_sleep();
}

/* Thread 1 waits at least 0.1 s for the master, twice. Then the program is serial. */
APART static void imbalance(void)
{
    for (int round = 0; round < 2; round++) {
#pragma omp parallel num_threads(2)
        {
            let_the_other_go_first();
            /* Even usleep(0) sleeps, which the master would take for the barrier. */
            if (omp_get_thread_num() == 0)
                usleep(100000);
        }
        papitrace_region_begin("serial");
        papitrace_region_end("serial");
    }
}

/* Its call to the runtime is a tail call. */
APART static void die(void)
{
#pragma omp parallel num_threads(2)
    {
        work();
#pragma omp barrier
        let_the_other_go_first();
        if (omp_get_thread_num() == 0)
            raise(SIGKILL);
    }
}

APART static void killed(void)
{
    sizes();
    die();
    sum++;
}

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Thread 1 spins on a lock, which shows in its CPU time. The master then holds it for 20 ms more.
 */
APART static void contention(void)
{
    static atomic_int stage;
    static clockid_t spinner;
    papitrace_region_begin("caller");
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 1) {
            pthread_getcpuclockid(pthread_self(), &spinner);
            while (stage == 0)
                sched_yield();
            stage = 2;
        }
#pragma omp critical
        if (omp_get_thread_num() == 0) {
            papitrace_region_begin("held");
            for (stage = 1; stage == 1;)
                sched_yield();
            for (double start = seconds_on(spinner); seconds_on(spinner) < start + 1e-3;)
                usleep(1000);
            usleep(20000);
            papitrace_region_end("held");
        }
    }
    papitrace_region_end("caller");
}

APART static void across(void)
{
#pragma omp parallel num_threads(2)
    papitrace_region_begin("across");
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 1)
            pthread_setname_np(pthread_self(), "helper");
        papitrace_region_end("across");
    }
}

APART static void switched(void)
{
    papitrace_recording_disable();
    sizes();
    papitrace_recording_enable();
#pragma omp parallel num_threads(2)
    work();
    papitrace_rewind_begin("attempt");
#pragma omp parallel num_threads(2)
    sum = 0;
    papitrace_rewind_end("attempt", 0);
}

APART static void league(void)
{
#pragma omp teams num_teams(2)
#pragma omp parallel num_threads(1)
    work();
}

APART static void forked(void)
{
    sizes();
    if (fork() == 0)
        sizes();
    else
        wait(NULL);
}

APART static void cpus(void)
{
#pragma omp parallel num_threads(2) reduction(| : sum)
    sum |= 1 << sched_getcpu() % 31;
    sum = __builtin_popcount((unsigned)sum);
}

#ifdef WITH_DETACH
APART static void detached(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        omp_event_handle_t event;
#pragma omp task detach(event)
        work();
        omp_fulfill_event(event);
#pragma omp taskwait
        sum = omp_get_num_threads();
    }
}
#endif

int main(int argc, char **argv)
{
#define CASE(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(constructs), CASE(sizes),  CASE(nested), CASE(tasks),
                 CASE(imbalance),  CASE(killed), CASE(across), CASE(contention),
                 CASE(switched),   CASE(league), CASE(forked), CASE(cpus),
#ifdef WITH_DETACH
                 CASE(detached)
#endif
    };
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof cases[0]; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    printf("%d\n", sum);
    return 0;
}
