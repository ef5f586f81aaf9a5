/* The consumer that writes a replay as OTF2 events, and its way of writing each kind of record.
 * It is private to this folder. */
#ifndef PAPITRACE_OTF2_EVENT_WRITER_H
#define PAPITRACE_OTF2_EVENT_WRITER_H

#include "otf2/process.h"
#include "replay/consumer.h"

#include <otf2/otf2.h>

struct event_writer {
    struct consumer consumer; /* comes first, so that a pointer to it is one to the whole */
    struct process *process;
    const struct thread_snapshot *thread;
    struct location_row *location;
    OTF2_EvtWriter *out;
    OTF2_AttributeList *attributes; /* OTF2 empties it with each record that carries it */
    bool marks_leave;               /* it has something for the next Leave */

    /* Of the present counters. */
    uint32_t metric;
    uint64_t members;
    OTF2_Type types[COUNTERS_PER_SET_MAX];
};

/* After a failure OTF2's writer must not be used again. */
#define EMIT_AT(writer, tick, attributes, kind, ...)                                               \
    ((writer)->consumer.failed =                                                                   \
         (writer)->consumer.failed ||                                                              \
         OTF2_EvtWriter_##kind((writer)->out, attributes, tick, ##__VA_ARGS__) != OTF2_SUCCESS)
#define EMIT(writer, kind, ...)                                                                    \
    EMIT_AT(writer, (writer)->consumer.now.tick, NULL, kind, ##__VA_ARGS__)

static ALWAYS_INLINE void event_writer_emit_counters(struct event_writer *writer, uint32_t metric)
{
    const struct moment *now = &writer->consumer.now;
    if (now->counter_count > 0)
        EMIT(writer, Metric, metric, now->counter_count, writer->types,
             (const OTF2_MetricValue *)now->values);
}

uint32_t event_writer_attribute(struct event_writer *writer, const char *name,
                                const char *description, OTF2_Type type);

/* Adds a number to `attributes`, for the next record that carries them. */
void event_writer_attach(struct event_writer *writer, const char *name, const char *description,
                         uint64_t value);

void event_writer_record(struct consumer *consumer, const struct record *record);

#endif
