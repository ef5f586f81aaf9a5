/* pairs FLOOR WORK COUNT [THREADS]: does two kinds of work COUNT times in each thread, in short
 * alternating slices so that both meet the same machine, and prints the nanoseconds for each. */
#include "timing.h"

#include <papi.h>
#include <papitrace.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static void idle(long count)
{
    (void)count;
}

static void by_handle(long count)
{
    papitrace_region region = papitrace_region_define("solver_iteration", __FILE__, __LINE__);
    for (long i = 0; i < count; i++) {
        papitrace_region_enter(region);
        papitrace_region_leave(region);
    }
}

static void switched_off(long count)
{
    papitrace_recording_disable();
    by_handle(count);
}

static void *one_pair(void *unused)
{
    by_handle(1);
    return unused;
}

static void in_new_threads(long count)
{
    pthread_t thread;
    for (long i = 0; i < count; i++)
        if (pthread_create(&thread, NULL, one_pair, NULL) == 0)
            pthread_join(thread, NULL);
}

static void by_name(long count)
{
    for (long i = 0; i < count; i++) {
        papitrace_region_begin("solver_iteration");
        papitrace_region_end("solver_iteration");
    }
}

static void by_name_in_buffer(long count)
{
    static char name[] = "solver_iteration";
    for (long i = 0; i < count; i++) {
        papitrace_region_begin(name);
        papitrace_region_end(name);
    }
}

static int start_with(int set, const char *first, const char *second)
{
    int failed =
        PAPI_add_named_event(set, first) || PAPI_add_named_event(set, second) || PAPI_start(set);
    if (failed)
        PAPI_cleanup_eventset(set);
    return !failed;
}

/* PAPI reads the same two counters as papitrace: the defaults, unless run.py names the software
 * ones. Status 3 tells it that this floor does not work here. */
static void papi_reads(long count)
{
    static int set = PAPI_NULL;
    const char *events = getenv("PAPITRACE_EVENTS");
    if (set == PAPI_NULL &&
        (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
         !(((!events || !*events) && start_with(set, "PAPI_TOT_CYC", "PAPI_TOT_INS")) ||
           start_with(set, "perf::TASK-CLOCK", "perf::PAGE-FAULTS"))))
        exit(3);
    long long values[2];
    for (long i = 0; i < 2 * count; i++)
        PAPI_read(set, values);
}

/* With no descriptor to spare for counters, papitrace falls back on these two calls as well. */
static void usage_reads(long count)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){7, 7});
    struct rusage usage;
    struct timespec time;
    for (long i = 0; i < 2 * count; i++) {
        getrusage(RUSAGE_THREAD, &usage);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    }
}

static const struct work {
    const char *name;
    void (*run)(long count);
} works[] = {{"clock", clock_reads}, {"handle", by_handle},  {"name", by_name},
             {"papi", papi_reads},   {"usage", usage_reads}, {"threads", in_new_threads},
             {"idle", idle},         {"off", switched_off},  {"buffer", by_name_in_buffer}};

enum {
    SLICES = 50
};

static const struct work *chosen[2];
static long slice_size;
static pthread_barrier_t all_warm;

static void *measure(void *opaque)
{
    double *results = opaque;
    chosen[0]->run(1);
    chosen[1]->run(1);
    pthread_barrier_wait(&all_warm);
    for (int turn = 0; turn < 2 * SLICES; turn++) {
        double start = now_ns();
        chosen[turn % 2]->run(slice_size);
        results[turn % 2] += (now_ns() - start) / (double)(slice_size * SLICES);
    }
    return NULL;
}

static const struct work *work_named(const char *name)
{
    for (size_t i = 0; i < sizeof works / sizeof works[0]; i++)
        if (strcmp(name, works[i].name) == 0)
            return &works[i];
    exit(2);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    chosen[0] = work_named(argv[1]);
    chosen[1] = work_named(argv[2]);
    slice_size = strtol(argv[3], NULL, 10) / SLICES;
    unsigned threads = argc > 4 && strcmp(argv[4], "2") == 0 ? 2 : 1;
    pthread_barrier_init(&all_warm, NULL, threads);

    double results[2][2] = {{0}};
    pthread_t second;
    if (threads == 2)
        pthread_create(&second, NULL, measure, results[1]);
    measure(results[0]);
    if (threads == 2)
        pthread_join(second, NULL);
    printf("%f %f\n", (results[0][0] + results[1][0]) / threads,
           (results[0][1] + results[1][1]) / threads);
    return 0;
}
