#include "record/tallies.h"

#include "base/clock.h"

static void open_tally(struct recorder *recorder, uint32_t region)
{
    struct stream *stream = &recorder->stream;
    if (stream->cursor != recorder->tallies_end || recorder->tally_count == OPEN_TALLIES_MAX)
        recorder->tally_count = 0;
    uint8_t *count = stream_put_count(stream, RECORD_TALLY, region, clock_tick());
    recorder->tallies[recorder->tally_count++] = (struct open_tally){region, count};
    recorder->tallies_end = stream->cursor;
}

void record_first_tally(uint32_t region)
{
    int status;
    struct recorder *recorder =
        region_state(region) == REGION_RECORDED ? recorder_acquire(&status) : NULL;
    if (!recorder)
        return;
    if (recorder_can_write(recorder) && !tally_add_in_place(recorder, region))
        open_tally(recorder, region);
    recorder_release(recorder);
}
