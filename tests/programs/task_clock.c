/* Spins, sleeps, is preempted and moves between CPUs, each inside a region. For each visit, prints
 * the task clock that a counter of its own saw just inside the region, and just outside it.
 * With MPI, the region is a call that does the work in a callback. */
#include <linux/perf_event.h>
#include <papitrace.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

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

static int round_now;
static long inside;

static void work_and_measure(void)
{
    long start = task_clock();
    work(round_now);
    inside = task_clock() - start;
}

#ifdef WITH_MPI
// NOLINTNEXTLINE(readability-non-const-parameter)
static int on_copy(MPI_Comm comm, int key, void *state, void *value, void *copy, int *is_copied)
{
    (void)comm, (void)key, (void)state, (void)value, (void)copy;
    work_and_measure();
    *is_copied = 0;
    return MPI_SUCCESS;
}

static void visit(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(MPI_COMM_SELF, &copy);
}
#else
static void visit(void)
{
    PAPITRACE_SCOPE("work");
    work_and_measure();
}
#endif

int main(void)
{
#ifdef WITH_MPI
    int key;
    MPI_Init(NULL, NULL);
    MPI_Comm_create_keyval(on_copy, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
#endif
    struct perf_event_attr attributes = {.size = sizeof attributes,
                                         .type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .exclude_kernel = 1};
    counter = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (round_now = 0; round_now < 1000; round_now++) {
        long before = task_clock();
        visit();
        printf("%ld %ld\n", inside, task_clock() - before);
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
