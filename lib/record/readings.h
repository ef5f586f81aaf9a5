/* Reads a thread's counters, and writes the records that carry their values. Values are stored
 * as differences from the last record of the block. Every function needs a held recorder. */
#ifndef PAPITRACE_RECORD_READINGS_H
#define PAPITRACE_RECORD_READINGS_H

#include "counters/counters.h"
#include "journal/log.h"
#include "record/own_cost.h"
#include "record/recorder_state.h"

/* For a new block or set, where values are differences from zero again. */
void readings_start_afresh(struct recorder *recorder);

/* If the counters can be neither read nor restarted, the thread goes on without them. */
uint64_t readings_read_slow(struct recorder *recorder);

/* Reads the counters, and returns the tick that they belong to. */
static ALWAYS_INLINE uint64_t readings_read(struct recorder *recorder)
{
    uint64_t tick;
    if (unlikely(own_cost_wants_timed_reading() ||
                 !counters_read_quickly(recorder->counters, &tick)))
        return readings_read_slow(recorder);
    own_cost_add_quick_reading();
    return tick;
}

enum {
    READING_STACK_BYTES = 1024 /* more than a reading of the counters uses */
};

/* Takes the page faults that the tracer would otherwise cause inside a region that is about to
 * begin: in the window, whose pages fault again after each write-back, and on the stack. */
static ALWAYS_INLINE void readings_take_own_faults(struct stream *stream)
{
    volatile uint8_t stack[READING_STACK_BYTES];
    uint8_t *cursor = stream->cursor;
    stream_commit(stream, cursor);
    *(volatile uint8_t *)cursor = 0;
    *(volatile uint8_t *)(cursor + RECORD_SIZE_MAX) = 0;
    stack[0] = 0;
    __asm__ volatile("" : : "m"(stack) : "memory"); /* or the compiler keeps only that one byte */
}

/* True if a short record will do at this tick, as a reader can work out the values from it. */
static ALWAYS_INLINE bool readings_are_implied(struct recorder *recorder, uint64_t tick)
{
    return !recorder->counters || software_is_steady(&recorder->counters->software, tick);
}

void readings_write_rate(struct recorder *recorder);

/* Writes a record of the layout `boundary`, with the values last read. Short records can then
 * follow for as long as only the clocks among the counters move. */
static ALWAYS_INLINE void readings_write_inline(struct recorder *recorder, enum record_kind kind,
                                                uint32_t region, uint64_t tick)
{
    struct stream *stream = &recorder->stream;
    struct counters *counters = recorder->counters;
    uint8_t *next = STREAM_BEGIN(stream, kind, tick, boundary, .region = region);
    for (size_t i = 0, count = counters ? counters->count : 0; i < count; i++) {
        uint64_t value = *counters->values[i];
        uint64_t change = value - recorder->written_values[i];
        recorder->written_values[i] = value;
        next = varint_put(next, zigzag_encode(change));
    }
    stream_end_record(stream, next);

    if (counters && counters->can_be_steady &&
        software_begin_steady(&counters->software, stream->last_tick) &&
        unlikely(recorder->written_rate != counters->software.rate))
        readings_write_rate(recorder);
    if (unlikely(tick > atomic_load_explicit(&journal_clock_point_due, memory_order_relaxed)))
        stream_request_pause(stream);
}

void readings_write(struct recorder *recorder, enum record_kind kind, uint32_t region,
                    uint64_t tick);

/* Notes the present time in `stamp`, and reads the counters if there are any. */
static ALWAYS_INLINE void readings_stamp(struct recorder *recorder)
{
    recorder->stamp = recorder->counters ? readings_read(recorder) : clock_tick();
}

#endif
