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
