#include "common/progress.h"

#include "base/clock.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    PROGRESS_INTERVAL_NS = 200000000
};

static struct {
    const char *activity; /* NULL if nothing is to be shown */
    uint64_t total, done;
    uint64_t next_ns;
    bool shown;
} progress;

void progress_begin(const char *activity, uint64_t total)
{
    progress.activity = isatty(STDERR_FILENO) && total > 0 ? activity : NULL;
    progress.total = total;
    progress.done = 0;
    if (progress.next_ns == 0)
        progress.next_ns = clock_monotonic_ns() + NS_PER_SECOND;
}

void progress_add(uint64_t amount)
{
    progress.done += amount;
    if (!progress.activity || clock_monotonic_ns() < progress.next_ns)
        return;
    fprintf(stderr, "\r%s: %3.0f%%", progress.activity,
            100 * (double)MIN_OF(progress.done, progress.total) / (double)progress.total);
    progress.next_ns = clock_monotonic_ns() + PROGRESS_INTERVAL_NS;
    progress.shown = true;
}

void progress_end(void)
{
    if (progress.shown)
        fprintf(stderr, "\r%*s\r", (int)strlen(progress.activity) + 6, "");
    progress.activity = NULL;
    progress.shown = false;
}
