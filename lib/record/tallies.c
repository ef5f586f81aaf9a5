#include "record/tallies.h"

#include "base/clock.h"

static void open_tally(struct recorder *recorder, uint32_t region)
{
    struct stream *stream = &recorder->stream;
    if (stream->cursor != recorder->tallies_end || recorder->tally_count == OPEN_TALLIES_MAX)
        recorder->tally_count = 0;
    const uint64_t one = 1;
    uint8_t *count = varint_put(stream_begin_record(stream, RECORD_TALLY, clock_tick()), region);
    memcpy(count, &one, sizeof one);
    stream_end_record(stream, count + sizeof one);
    recorder->tallies[recorder->tally_count++] = (struct open_tally){region, count};
    recorder->tallies_end = stream->cursor;
}

void record_first_tally(uint32_t region)
{
    if (region_state(region) != REGION_RECORDED || recorder_ready() != 0 ||
        recorder_is_muted(this_recorder))
        return;
    struct recorder *recorder = this_recorder;
    recorder_hold(recorder);
    if (!tally_add_in_place(recorder, region) &&
        (!stream_needs_care(&recorder->stream) || recorder_take_care(recorder, true)))
        open_tally(recorder, region);
    recorder_release(recorder);
}
