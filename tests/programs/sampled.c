/* Workloads for the sampler. Each uses a set amount of CPU time, however busy the machine is. The
 * first argument names one, and the second is its size. */
#include "sampled.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef MARKED
#include <papitrace.h>
#else
#define papitrace_region_begin(name) (void)0
#define papitrace_region_end(name) (void)0
#endif

#ifdef WITH_MPI
#include <mpi.h>
#endif

static long size;
static char **operands;

BURNER(seventy)
BURNER(twenty)
BURNER(ten)

FRAME static void solve(void)
{
    seventy(size * 7 / 10);
    twenty(size * 2 / 10);
    KEEP_FRAME();
}

static void planted(void)
{
    papitrace_region_begin("first");
    solve();
    papitrace_region_end("first");
    papitrace_region_begin("second");
    ten(size / 10);
    papitrace_region_end("second");
}

/* The regions are far shorter than a round of the sampler, and fill many windows. */
static void alternating(void)
{
    for (long end = cpu_milliseconds() + size; cpu_milliseconds() < end;) {
        for (int i = 0; i < 1000; i++) {
            papitrace_region_begin("first");
            seventy(0);
            papitrace_region_end("first");
            papitrace_region_begin("second");
            twenty(0);
            papitrace_region_end("second");
        }
    }
}

static void napping(void)
{
    seventy(size);
    papitrace_region_begin("nap");
    struct timespec left = {0, size * 1000000};
    if (nanosleep(&left, NULL) != 0)
        exit(EXIT_FAILURE);
    papitrace_region_end("nap");
}

static void system_calls(void)
{
    static char zeros[1 << 22];
    FILE *source = fopen("/dev/zero", "r");
    ten(size / 2);
    for (long end = cpu_milliseconds() + size; source && cpu_milliseconds() < end;)
        if (read(fileno(source), zeros, sizeof zeros) < 0)
            exit(EXIT_FAILURE);
    if (source)
        fclose(source);
}

FRAME static void descend(int levels)
{
    char padding[1024];
    levels > 0 ? descend(levels - 1) : seventy(size);
    __asm__ volatile("" : : "r"(padding) : "memory");
}

static void deep(void)
{
    descend(100);
}

static void *work_on_thread(void *unused)
{
    twenty(size);
    return unused;
}

static void two_workers(void)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, work_on_thread, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

static void main_leaves_first(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work_on_thread, NULL);
    pthread_exit(NULL);
}

static pthread_barrier_t barrier;

static void *wait_twice(void *unused)
{
    ten(1);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

static void print_rings(void)
{
    unsigned long bytes = 0;
    char line[PATH_MAX + 128];
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char *end; maps && fgets(line, sizeof line, maps);) {
        unsigned long start = strtoul(line, &end, 16);
        bytes += strstr(line, "[perf_event]") ? strtoul(end + 1, NULL, 16) - start : 0;
    }
    if (maps)
        fclose(maps);
    printf("%lu\n", bytes);
}

/* They have the smallest stacks that the C library allows. */
static void thousand_threads(void)
{
    enum {
        COUNT = 1000
    };
    pthread_t threads[COUNT];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, (size_t)PTHREAD_STACK_MIN);
    pthread_barrier_init(&barrier, NULL, COUNT + 1);
    for (int i = 0; i < COUNT; i++)
        if (pthread_create(&threads[i], &small, wait_twice, NULL) != 0)
            exit(EXIT_FAILURE);
    pthread_barrier_wait(&barrier);
    two_workers();
    print_rings();
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < COUNT; i++)
        pthread_join(threads[i], NULL);
}

static volatile sig_atomic_t ticks;

static void count_tick(int number)
{
    (void)number;
    ticks++;
}

static void own_timer(void)
{
    signal(SIGPROF, count_tick);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    seventy(size);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    printf("%d\n", (int)ticks);
}

static void forking(void)
{
    for (int i = 0; i < 20; i++) {
        int status = 0;
        seventy(size / 20);
        pid_t child = fork();
        if (child == 0) {
            papitrace_region_begin("child");
            ten(i == 0 ? size : 0);
            papitrace_region_end("child");
            exit(7);
        }
        if (waitpid(child, &status, 0) != child || status != 7 << 8)
            exit(EXIT_FAILURE);
    }
}

/* The later libraries get the addresses of the earlier ones. */
static void plugins(void)
{
    for (char **path = operands; *path; path++) {
        void *library = dlopen(*path, RTLD_NOW);
        void (*work)(long) = library ? (void (*)(long))dlsym(library, "plugin_work") : NULL;
        if (!work)
            exit(EXIT_FAILURE);
        work(size);
        dlclose(library);
    }
}

static void endless(void)
{
    for (;;)
        seventy(size);
}

#ifdef MARKED
static void paused(void)
{
    papitrace_region_begin("first");
    seventy(size);
    papitrace_recording_disable();
    twenty(size);
    papitrace_recording_enable();
    papitrace_region_end("first");
}

static void late_settings(void)
{
    ten(size);
    if (strcmp(operands[0], "setenv") == 0 ? setenv("PAPITRACE_OUTPUT", operands[1], 1)
                                           : papitrace_set("OUTPUT", operands[1]))
        exit(EXIT_FAILURE);
    planted();
}
#endif

#ifdef WITH_MPI
FRAME static void exchange(int rank)
{
    double data[100] = {0};
    for (int i = 0; i < 3; i++) {
        if (rank == 0)
            MPI_Recv(data, 100, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* late */
        else {
            seventy(size);
            MPI_Send(data, 100, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        }
    }
    KEEP_FRAME();
}

static void mpi_ranks(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD); /* once */
    exchange(rank);
    for (long i = 0; i < strtol(operands[0], NULL, 10); i++)
        MPI_Barrier(MPI_COMM_WORLD); /* often */
    MPI_Finalize();
    KEEP_FRAME();
}
#endif

int main(int argc, char **argv)
{
#define CASE(name) {#name, name},
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        // clang-format off
        CASE(planted) CASE(alternating) CASE(napping) CASE(system_calls) CASE(deep)
        CASE(two_workers) CASE(main_leaves_first) CASE(thousand_threads) CASE(own_timer)
        CASE(forking) CASE(plugins) CASE(endless)
#ifdef MARKED
        CASE(paused) CASE(late_settings)
#endif
#ifdef WITH_MPI
        CASE(mpi_ranks)
#endif
        // clang-format on
    };
    for (size_t i = 0; argc > 2 && i < sizeof cases / sizeof cases[0]; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            size = strtol(argv[2], NULL, 10);
            operands = argv + 3;
            cases[i].run();
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
