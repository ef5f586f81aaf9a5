/* Puts a thread's counters into the journal: their definitions, and their values in records. */
#ifndef PAPITRACE_RECORD_SAMPLES_H
#define PAPITRACE_RECORD_SAMPLES_H

#include "counters/counters.h"
#include "record/recorder.h"

#include <errno.h>

/* These three need the library lock. */
void samples_forget_definitions(void);
void samples_log_definitions(struct recorder *recorder);
void samples_log_revisions(struct recorder *recorder);

/* Names the thread's counter set in a record. Values are differences from zero again after it. */
uint8_t *samples_put_set(struct recorder *recorder, uint8_t *next);

/* After a failed read. If the counters cannot be restarted, the thread goes on without them. */
void samples_recover(struct recorder *recorder);

static ALWAYS_INLINE void samples_read(struct recorder *recorder)
{
    int saved_errno = errno;
    if (unlikely(!counters_read(recorder->counters)))
        samples_recover(recorder);
    else if (unlikely(recorder->counters->revised))
        stream_ask_for_care(&recorder->stream);
    errno = saved_errno;
}

/* Adds the values last read to a record. */
static inline uint8_t *samples_put_values(struct recorder *recorder, uint8_t *next)
{
    const struct counters *counters = recorder->counters;
    for (size_t i = 0, count = counters ? counters->count : 0; i < count; i++) {
        next = varint_put(next, zigzag_encode(counters->values[i] - recorder->written_values[i]));
        recorder->written_values[i] = counters->values[i];
    }
    return next;
}

#endif
