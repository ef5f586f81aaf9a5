#include "adapters/functions/throttle.h"

#include "job/notice.h"
#include "job/settings.h"

#include <errno.h>
#include <time.h>

THREAD_LOCAL struct buffer usage_by_region = {.paged = true};
_Atomic int64_t long_visit_ticks = INT64_MAX;

struct usage *throttle_add_usage(uint32_t region)
{
    int saved_errno = errno;
    struct usage *usage = buffer_slot(&usage_by_region, region, sizeof *usage);
    errno = saved_errno;
    return usage;
}

/* Only the difference of two results has a meaning. */
static int64_t off_cpu_ns(void)
{
    int saved_errno = errno;
    struct timespec used;
    bool is_known = clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used) == 0;
    errno = saved_errno;
    return is_known ? (int64_t)clock_monotonic_ns() - (used.tv_sec * 1000000000 + used.tv_nsec) : 0;
}

/* On a busy machine the few visits that lose the CPU make up most of the time. Where many are long
 * the function itself waits, and that counts. */
static int64_t busy_ticks(const struct usage *usage, int64_t off_cpu_ticks)
{
    if (!usage->was_judged || usage->long_visits > usage->visits / 100)
        return usage->ticks;
    return usage->ticks - MIN_OF(usage->long_ticks, MAX_OF(off_cpu_ticks, 0));
}

void throttle_judge(struct usage *usage, uint32_t region)
{
    if (!setting_number(SETTING_THROTTLE)) {
        *usage = (struct usage){0};
        return;
    }
    int64_t rate = (int64_t)adapter_ticks_per_microsecond();
    int64_t off_cpu = off_cpu_ns();
    int64_t ticks = busy_ticks(usage, (off_cpu - usage->off_cpu_ns) / 1000 * rate);
    bool is_throttled = usage->treatment != CALLS_ARE_RECORDED ||
                        ticks / usage->visits < rate * THROTTLE_MEAN_NS / 1000;
    long_visit_ticks = rate * LONG_VISIT_NS / 1000;
    *usage = (struct usage){.treatment = is_throttled ? CALLS_ARE_FOLLOWED : CALLS_ARE_RECORDED,
                            .off_cpu_ns = off_cpu,
                            .was_judged = true};
    if (is_throttled)
        remark("frequent, short functions such as %.200s are throttled: further calls are only "
               "counted. PAPITRACE_THROTTLE=off records every call",
               adapter_region_name(region));
}

void throttle_begin_count(struct track *track, struct usage *usage, uint32_t region)
{
    if (!track_can_write(track))
        return;
    TRACK_WRITE(track, RECORD_THROTTLED, clock_tick(), count, .region = region, .calls = 1);
    usage->count_end = adapter_stream_offset();
}
