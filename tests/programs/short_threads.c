/* short_threads COUNT [together]: that many threads, in turn or all alive at once, each with a
 * hundred regions of its own. */
#include <papitrace.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_barrier_t all_alive;

static void *task(void *number)
{
    char name[64];
    for (int i = 0; i < 100; i++) {
        snprintf(name, sizeof name, "task %ld %d", (long)number, i);
        papitrace_region_begin(name);
        papitrace_region_end(name);
    }
    pthread_barrier_wait(&all_alive);
    return NULL;
}

int main(int argc, char **argv)
{
    static pthread_t threads[10000];
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    long at_once = argc > 2 ? count : 1;
    pthread_barrier_init(&all_alive, NULL, (unsigned)at_once);
    for (long first = 0; first < count; first += at_once) {
        for (long i = 0; i < at_once; i++)
            if (pthread_create(&threads[i], NULL, task, (void *)(first + i)) != 0)
                return 1;
        for (long i = 0; i < at_once; i++)
            pthread_join(threads[i], NULL);
    }
    return 0;
}
