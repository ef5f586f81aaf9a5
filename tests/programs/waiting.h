/* Lets a test program wait for a state of its other threads, rather than for some time. */
#ifndef WAITING_H
#define WAITING_H

#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOT_INSTRUMENTED __attribute__((no_instrument_function))

/* A thread that has ended counts as asleep. */
NOT_INSTRUMENTED static inline int thread_is_asleep(long thread)
{
    char text[512];
    snprintf(text, sizeof text, "/proc/self/task/%ld/stat", thread);
    FILE *status = fopen(text, "re");
    int asleep = !status || !fgets(text, sizeof text, status) || strstr(text, ") S ");
    if (status)
        fclose(status);
    return asleep;
}

NOT_INSTRUMENTED static inline void wait_until_others_sleep(void)
{
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *entry; (entry = readdir(threads));) {
        long thread = strtol(entry->d_name, NULL, 10);
        while (thread > 0 && thread != syscall(SYS_gettid) && !thread_is_asleep(thread))
            sched_yield();
    }
    closedir(threads);
}

#endif
