/* Failed polls are only counted. A run of them is one record for each region, which is updated
 * in place, so a loop that polls does not fill the journal. */
#ifndef PAPITRACE_RECORD_POLLS_H
#define PAPITRACE_RECORD_POLLS_H

#include "record/recorder.h"

void polls_count_slow(uint32_t region);

static ALWAYS_INLINE bool polls_add_in_place(struct recorder *recorder, uint32_t region)
{
    if (recorder->stream.cursor != recorder->polls_end)
        return false;
    for (size_t i = 0; i < recorder->polled_regions; i++) {
        if (recorder->polls[i].region == region) {
            stream_increment(recorder->polls[i].calls);
            return true;
        }
    }
    return false;
}

static ALWAYS_INLINE void polls_count(uint32_t region)
{
    struct recorder *recorder = this_recorder;
    bool added = false;
    if (likely(recorder->gate == epoch_now())) {
        recorder_hold(recorder);
        added = polls_add_in_place(recorder, region);
        recorder_release(recorder);
    }
    if (unlikely(!added))
        polls_count_slow(region);
}

#endif
