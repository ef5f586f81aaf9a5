/* Spins, sleeps, is preempted and moves between CPUs, each inside a region. For each visit, prints
 * the task clock that a counter of its own saw just inside the region, and just outside it. */
#include <linux/perf_event.h>
#include <papitrace.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int counter;
static cpu_set_t allowed;

static long task_clock(void)
{
    long ns;
    if (read(counter, &ns, sizeof ns) != sizeof ns)
        abort();
    return ns;
}

static void spin(long ns)
{
    for (long start = task_clock(); task_clock() - start < ns;)
        continue;
}

static void move_to_next_cpu(void)
{
    static size_t cpu;
    cpu_set_t one;
    do
        cpu = (cpu + 1) % CPU_SETSIZE;
    while (!CPU_ISSET(cpu, &allowed));
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
}

/* It inherits this thread's one CPU, so the two take turns. */
static void *compete(void *is_done)
{
    for (volatile long i = 0; i < 300000; i++)
        continue;
    *(_Atomic int *)is_done = 1;
    return NULL;
}

static void be_preempted(void)
{
    pthread_t rival;
    _Atomic int is_done = 0;
    pthread_create(&rival, NULL, compete, &is_done);
    while (!is_done)
        continue;
    pthread_join(rival, NULL);
}

static void work(int round)
{
    if (round % 8 == 0)
        move_to_next_cpu();
    else if (round % 8 == 2)
        usleep(300);
    else if (round % 64 == 4)
        be_preempted();
    else
        spin(round == 801 ? 80000000 : round % 7 * round * 50L);
}

int main(void)
{
    struct perf_event_attr attributes = {.size = sizeof attributes,
                                         .type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .exclude_kernel = 1};
    counter = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int round = 0; round < 1000; round++) {
        long before = task_clock();
        papitrace_region_begin("work");
        long start = task_clock();
        work(round);
        long end = task_clock();
        papitrace_region_end("work");
        long after = task_clock();
        printf("%ld %ld\n", end - start, after - before);
    }
    return 0;
}
