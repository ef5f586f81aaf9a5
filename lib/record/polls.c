#include "record/polls.h"

#include "base/clock.h"

static void begin_count(struct recorder *recorder, uint32_t region)
{
    struct stream *stream = &recorder->stream;
    if (stream->cursor != recorder->polls_end || recorder->polled_regions == POLL_COUNTS_MAX)
        recorder->polled_regions = 0;
    STREAM_WRITE(stream, RECORD_FAILED_POLLS, clock_tick(), count, .region = region, .calls = 1);
    recorder->polls[recorder->polled_regions++] =
        (struct poll_count){region, stream->cursor - sizeof(uint64_t)};
    recorder->polls_end = stream->cursor;
}

void polls_count_slow(uint32_t region)
{
    int status;
    struct recorder *recorder =
        region_state(region) == REGION_RECORDED ? recorder_acquire(&status) : NULL;
    if (!recorder)
        return;
    if (recorder_can_write(recorder) && !polls_add_in_place(recorder, region))
        begin_count(recorder, region);
    recorder_release(recorder);
}
