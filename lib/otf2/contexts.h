/* The other form of a location's events, for PAPITRACE_CONTEXTS: regions as calling contexts, with
 * the thread's samples between them. It is private to this folder. */
#ifndef PAPITRACE_OTF2_CONTEXTS_H
#define PAPITRACE_OTF2_CONTEXTS_H

#include "otf2/event_writer.h"
#include "otf2/samples.h"

struct contexts {
    const struct samples *samples;
    const struct timed_sample *next, *end;
    uint32_t open; /* the context of the innermost region, or NO_ID */
    uint32_t last; /* that of the last event */
    bool is_switched_off;
    uint64_t first_tick, last_tick; /* of the samples that were written */
    struct buffer frames;
};

struct contexts contexts_of(const struct samples *samples, const struct thread_snapshot *thread);

/* Writes the samples up to a tick. It must come before every event. */
void contexts_catch_up(struct contexts *contexts, struct event_writer *writer, uint64_t tick);
void contexts_enter(struct contexts *contexts, struct event_writer *writer, uint32_t region);
void contexts_leave(struct contexts *contexts, struct event_writer *writer);

#endif
