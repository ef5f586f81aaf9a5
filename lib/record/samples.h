/* Puts a thread's counters into the journal: their definitions, and their values in records. */
#ifndef PAPITRACE_RECORD_SAMPLES_H
#define PAPITRACE_RECORD_SAMPLES_H

#include "counters/counters.h"
#include "record/recorder.h"

/* These three need the library lock. */
void samples_forget_definitions(void);
void samples_log_definitions(struct recorder *recorder);
void samples_take_care(struct recorder *recorder);

/* Names the thread's counter set in a record. Values are differences from zero again after it. */
uint8_t *samples_put_set(struct recorder *recorder, uint8_t *next);

/* If the counters can be neither read nor restarted, the thread goes on without them. */
uint64_t samples_read_slowly(struct recorder *recorder);

/* Reads the counters, and returns the tick that they belong to. */
static ALWAYS_INLINE uint64_t samples_read(struct recorder *recorder)
{
    uint64_t tick;
    return likely(counters_read_quickly(recorder->counters, &tick)) ? tick
                                                                    : samples_read_slowly(recorder);
}

enum {
    LEAVE_STACK_BYTES = 1024 /* more than a reading of the counters uses */
};

/* Takes the page faults that the tracer would otherwise cause inside a region that is about to
 * begin: in the window, whose pages fault again after each write-back, and on the stack. */
static ALWAYS_INLINE void samples_take_own_faults(struct stream *stream)
{
    volatile uint8_t stack[LEAVE_STACK_BYTES];
    uint8_t *cursor = stream->cursor;
    stream_commit(stream, cursor);
    *(volatile uint8_t *)cursor = 0;
    *(volatile uint8_t *)(cursor + RECORD_SIZE_MAX) = 0;
    stack[0] = 0;
    __asm__ volatile("" : : "m"(stack) : "memory"); /* or the compiler keeps only that one byte */
}

/* True if a short record will do at this tick, as a reader can work out the values from it. */
static ALWAYS_INLINE bool samples_are_implied(struct recorder *recorder, uint64_t tick)
{
    return !recorder->counters || software_is_steady(&recorder->counters->software, tick);
}

void samples_put_rate(struct recorder *recorder);

/* Must follow each record with values, since later short records go on from those. */
static ALWAYS_INLINE void samples_note_written(struct recorder *recorder)
{
    struct counters *counters = recorder->counters;
    if (counters && counters->can_be_steady &&
        software_begin_steady(&counters->software, recorder->stream.last_tick) &&
        unlikely(recorder->written_rate != counters->software.rate))
        samples_put_rate(recorder);
}

/* Adds the values last read to a record. */
static ALWAYS_INLINE uint8_t *samples_put_values(struct recorder *recorder, uint8_t *next)
{
    const struct counters *counters = recorder->counters;
    for (size_t i = 0, count = counters ? counters->count : 0; i < count; i++) {
        uint64_t value = *counters->values[i];
        uint64_t change = value - recorder->written_values[i];
        recorder->written_values[i] = value;
        next = varint_put(next, zigzag_encode(change));
    }
    return next;
}

#endif
