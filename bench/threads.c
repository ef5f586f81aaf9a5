/* threads AT_ONCE: prints the CPU microseconds of a thread without, then with, one region. */
#include <papitrace.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    THREADS = 300
};

static pthread_barrier_t all_alive;

static void *live(void *name)
{
    if (name) {
        papitrace_region_begin(name);
        papitrace_region_end(name);
    }
    pthread_barrier_wait(&all_alive);
    return NULL;
}

static double microseconds_each(long at_once, char *name)
{
    pthread_t threads[THREADS];
    clock_t start = clock();
    for (long done = 0; done < THREADS; done += at_once) {
        for (long i = 0; i < at_once; i++)
            if (pthread_create(&threads[i], NULL, live, name) != 0)
                exit(EXIT_FAILURE);
        for (long i = 0; i < at_once; i++)
            pthread_join(threads[i], NULL);
    }
    return (double)(clock() - start) * 1e6 / CLOCKS_PER_SEC / THREADS;
}

int main(int argc, char **argv)
{
    static char name[] = "task";
    long at_once = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    if (at_once < 1 || THREADS % at_once != 0)
        return EXIT_FAILURE;
    PAPITRACE_SCOPE("main");
    pthread_barrier_init(&all_alive, NULL, (unsigned)at_once);
    double untraced = microseconds_each(at_once, NULL);
    printf("%f %f\n", untraced, microseconds_each(at_once, name));
    return 0;
}
