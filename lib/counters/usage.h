/* What the kernel counts for every thread anyway. It serves where perf_event_open is refused, and
 * for the context switches of a user who may not count in kernel mode. */
#ifndef PAPITRACE_COUNTERS_USAGE_H
#define PAPITRACE_COUNTERS_USAGE_H

#include "counters/counter.h"

#include <sys/resource.h>

/* Lets several events share one call. It starts out zeroed. */
struct usage_cache {
    bool is_filled;
    struct rusage usage;
};

bool usage_has(const struct kernel_event *event);

/* The count since the thread began. */
bool usage_read(const struct kernel_event *event, struct usage_cache *cache, uint64_t *count);

#endif
