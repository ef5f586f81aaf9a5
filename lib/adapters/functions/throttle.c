#include "adapters/functions/throttle.h"

#include "job/notice.h"
#include "job/settings.h"

#include <errno.h>

THREAD_LOCAL struct buffer usage_by_region = {.paged = true};

struct usage *throttle_add_usage(uint32_t region)
{
    int saved_errno = errno;
    struct usage *usage = buffer_slot(&usage_by_region, region, sizeof *usage);
    errno = saved_errno;
    return usage;
}

void throttle_judge(struct usage *usage, uint32_t region)
{
    usage->throttled |=
        setting_number(SETTING_THROTTLE) &&
        usage->ticks / usage->visits < adapter_ticks_per_microsecond() * THROTTLE_MEAN_NS / 1000;
    usage->ticks = usage->visits = 0;
    if (usage->throttled)
        remark("functions that are called very often and are very short, such as %.200s, are "
               "throttled: further calls are only counted. papitrace report names them all, and "
               "PAPITRACE_THROTTLE=off records every call",
               adapter_region_name(region));
}

void throttle_begin_count(struct track *track, struct usage *usage, uint32_t region)
{
    if (!track_can_write(track))
        return;
    TRACK_WRITE(track, RECORD_THROTTLED, clock_tick(), count, .region = region, .calls = 1);
    usage->count_end = adapter_stream_offset();
}
