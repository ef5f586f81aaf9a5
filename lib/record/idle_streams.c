#include "record/idle_streams.h"

#include "counters/counters.h"

struct idle_stream {
    struct stream stream;
    uint32_t counter_set;
    uint64_t counter_bases[COUNTERS_PER_SET_MAX];
};

static struct buffer idle = {.paged = true};

/* A location's totals must not fall, so the next thread's counts are added to this one's. */
void idle_streams_add(struct recorder *recorder)
{
    idle.failed = false;
    struct idle_stream *kept = BUFFER_PUSH(&idle, struct idle_stream);
    if (!kept)
        return;
    const struct counters *counters = recorder->counters;
    for (size_t i = 0; counters && i < counters->count; i++) {
        unsigned flags = counters->list[i].definition.flags & (COUNTER_INSTANT | COUNTER_DOUBLE);
        if (!flags)
            kept->counter_bases[i] = recorder->counter_bases[i] + *counters->values[i];
        if (flags == COUNTER_DOUBLE)
            stream_set_flag(&recorder->stream, THREAD_CHANGES_COUNTERS);
    }
    stream_set_idle(&recorder->stream, true);
    kept->stream = recorder->stream;
    kept->counter_set = recorder->counter_set;
    recorder->stream = (struct stream){0};
}

bool idle_streams_take(struct recorder *recorder)
{
    struct idle_stream *streams = BUFFER_ITEMS(&idle, struct idle_stream);
    size_t count = BUFFER_COUNT(&idle, struct idle_stream);
    for (size_t i = count; i-- > 0;) {
        if (streams[i].counter_set != recorder->counter_set ||
            streams[i].stream.sink.counters.set != recorder->counter_set)
            continue;
        recorder->stream = streams[i].stream;
        memcpy(recorder->counter_bases, streams[i].counter_bases, sizeof recorder->counter_bases);
        streams[i] = streams[count - 1];
        idle.size -= sizeof *streams;
        stream_set_idle(&recorder->stream, false);
        stream_set_flag(&recorder->stream, THREAD_IS_SHARED);
        return true;
    }
    return false;
}

void idle_streams_close(void)
{
    for (size_t i = 0; i < BUFFER_COUNT(&idle, struct idle_stream); i++)
        stream_close(&BUFFER_ITEMS(&idle, struct idle_stream)[i].stream, false);
    buffer_release(&idle);
}
