#include "record/readings.h"

#include "host/stacks.h"
#include "job/notice.h"
#include "record/session.h"

#include <errno.h>

void readings_start_afresh(struct recorder *recorder)
{
    for (size_t i = 0; recorder->counters && i < recorder->counters->count; i++)
        recorder->written_values[i] = -recorder->counter_bases[i];
    recorder->written_rate = 0;
    if (recorder->counters)
        recorder->counters->software.steady_until = 0;
    own_cost_log(recorder->stream.thread, recorder->counters != NULL);
}

void readings_write_rate(struct recorder *recorder)
{
    recorder->written_rate = recorder->counters->software.rate;
    STREAM_WRITE(&recorder->stream, RECORD_CLOCK_RATE, 0, clock_rate,
                 .rate = recorder->written_rate, .clocks = recorder->counters->clocks);
}

void readings_write(struct recorder *recorder, enum record_kind kind, uint32_t region,
                    uint64_t tick)
{
    readings_write_inline(recorder, kind, region, tick);
}

static void recover(void *opaque)
{
    struct recorder *recorder = opaque;
    if (session_reopen_counters(recorder)) {
        notice("the counters were restarted, and missed what happened in between: the program "
               "seems to have closed their file descriptors");
        return;
    }
    notice("a thread's counters could no longer be read or restarted, so its later regions "
           "have none: the program seems to have closed their file descriptors");
    stream_set_flag(&recorder->stream, THREAD_CHANGES_COUNTERS);
    readings_start_afresh(recorder);
    STREAM_WRITE(&recorder->stream, RECORD_COUNTER_SET, 0, counter_set, .id = 0);
}

/* A short record stands in for a reading too. Only the software counters keep count of those, and
 * they do so from one real read to the next. */
static bool read_and_time(struct counters *counters, uint64_t *tick)
{
    uint64_t carried = counters->software.reads;
    uint64_t began = clock_tick();
    bool has_read = counters_read(counters, tick);
    uint64_t ended = clock_tick();
    uint64_t readings = own_cost.untimed + 1;
    if (counters->can_be_steady)
        readings = counters->software.reads == 0 ? carried + 1 : 0;
    own_cost_add_timed_reading(began, ended, readings);
    return has_read;
}

uint64_t readings_read_slow(struct recorder *recorder)
{
    int saved_errno = errno;
    uint64_t tick;
    if (unlikely(!read_and_time(recorder->counters, &tick))) {
        stack_call_guarded(NO_LOCK, recover, recorder);
        tick = clock_tick();
    }
    if (unlikely(recorder->counters && recorder->counters->needs_maintenance))
        stream_request_pause(&recorder->stream);
    errno = saved_errno;
    return tick;
}
