/* Calls that are only counted. A run of them is one record for each region, updated in place. */
#ifndef PAPITRACE_RECORD_TALLIES_H
#define PAPITRACE_RECORD_TALLIES_H

#include "record/recorder.h"

void record_first_tally(uint32_t region);

static ALWAYS_INLINE bool tally_add_in_place(struct recorder *recorder, uint32_t region)
{
    if (recorder->stream.cursor != recorder->tallies_end)
        return false;
    for (size_t i = 0; i < recorder->tally_count; i++) {
        if (recorder->tallies[i].region == region) {
            stream_increment(recorder->tallies[i].count);
            return true;
        }
    }
    return false;
}

static ALWAYS_INLINE void record_tally(uint32_t region)
{
    struct recorder *recorder = this_recorder;
    bool added = false;
    if (likely(recorder->gate == session_epoch())) {
        recorder_hold(recorder);
        added = tally_add_in_place(recorder, region);
        recorder_release(recorder);
    }
    if (unlikely(!added))
        record_first_tally(region);
}

#endif
