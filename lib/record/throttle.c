#include "record/throttle.h"

#include "base/clock.h"
#include "base/guard.h"
#include "base/notice.h"
#include "base/settings.h"

#include <errno.h>

struct usage *throttle_add_usage(struct recorder *recorder, uint32_t region)
{
    int saved_errno = errno;
    bool added = buffer_extend(&recorder->usage,
                               ((size_t)region + 1) * sizeof(struct usage) - recorder->usage.size);
    errno = saved_errno;
    return added ? &BUFFER_ITEMS(&recorder->usage, struct usage)[region] : NULL;
}

/* Integers only: the program may trap inexact floating-point results, or look at their flag. */
static bool is_brief(uint64_t mean_ticks)
{
    struct clock_point now = clock_take_point();
    uint64_t elapsed_us = (now.monotonic_ns - session.started.monotonic_ns) / 1000;
    uint64_t ticks_per_us = (now.tick - session.started.tick) / MAX_OF(elapsed_us, UINT64_C(1));
    return mean_ticks < ticks_per_us * THROTTLE_MEAN_NS / 1000;
}

void throttle_judge(struct usage *usage, uint32_t region)
{
    struct guard guard;
    guard_enter_locked(&guard);
    usage->throttled |= setting_number(SETTING_THROTTLE) && is_brief(usage->ticks / usage->visits);
    usage->ticks = usage->visits = 0;
    if (usage->throttled)
        remark("functions that are called very often and are very short, such as %.200s, are "
               "throttled: further calls are only counted. papitrace report names them all, and "
               "PAPITRACE_THROTTLE=off records every call",
               regions_by_id[region]->name);
    guard_leave(&guard);
}

void throttle_begin_count(struct recorder *recorder, struct usage *usage, uint32_t region)
{
    if (!recorder_can_write(recorder))
        return;
    struct stream *stream = &recorder->stream;
    stream_put_count(stream, RECORD_THROTTLED, region, clock_tick());
    usage->count_offset = stream_offset(stream) - sizeof(uint64_t);
}
