#include "counters/usage.h"

#include "base/clock.h"
#include "counters/generic.h"

#include <linux/perf_event.h>
#include <time.h>

static bool count_in(const struct rusage *usage, const struct kernel_event *event, uint64_t *count)
{
    switch (event->config[0]) {
    case PERF_COUNT_SW_PAGE_FAULTS:
        *count = (uint64_t)(usage->ru_minflt + usage->ru_majflt);
        return true;
    case PERF_COUNT_SW_PAGE_FAULTS_MIN:
        *count = (uint64_t)usage->ru_minflt;
        return true;
    case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
        *count = (uint64_t)usage->ru_majflt;
        return true;
    case PERF_COUNT_SW_CONTEXT_SWITCHES:
        *count = (uint64_t)(usage->ru_nvcsw + usage->ru_nivcsw);
        return true;
    default:
        return false;
    }
}

/* These counts know no modes, so they cannot stand for an event that leaves out where most of them
 * happen. */
bool usage_has(const struct kernel_event *event)
{
    enum software_kind kind = software_kind_of(event);
    return (event->modes & (kind == SOFTWARE_SWITCHES ? MODE_KERNEL : MODE_USER)) &&
           (kind == SOFTWARE_CLOCK || count_in(&(struct rusage){0}, event, &(uint64_t){0}));
}

bool usage_read(const struct kernel_event *event, struct usage_cache *cache, uint64_t *count)
{
    if (software_kind_of(event) == SOFTWARE_CLOCK) {
        *count = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        return *count > 0;
    }
    cache->is_filled = cache->is_filled || getrusage(RUSAGE_THREAD, &cache->usage) == 0;
    return cache->is_filled && count_in(&cache->usage, event, count);
}
