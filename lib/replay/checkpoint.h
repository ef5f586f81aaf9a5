/* The parts of a checkpoint, which doc/journal.md specifies. */
#ifndef PAPITRACE_REPLAY_CHECKPOINT_H
#define PAPITRACE_REPLAY_CHECKPOINT_H

#include "journal/snapshot.h"

/* Where in the stream an open region's rewind point lies, or one of these. */
enum {
    ORIGIN_OUTSIDE_REWINDS,
    ORIGIN_DISCARDED
};

struct checkpoint_parts {
    bool exists;
    uint64_t tick;      /* of the last record before the tail */
    uint64_t void_from; /* the head is void from here on, by a discard that is now recycled */
    struct cursor constructs, replay, consumer;
};

static inline struct checkpoint_parts checkpoint_parts_of(const struct thread_snapshot *thread)
{
    struct cursor rest =
        cursor_over(thread->checkpoint.content.data, thread->checkpoint.content.size);
    struct checkpoint_parts parts = {.tick = cursor_number(&rest) & INT64_MAX};
    parts.void_from = cursor_number(&rest) - 1;
    parts.constructs = cursor_bytes(&rest);
    parts.replay = cursor_bytes(&rest);
    parts.consumer = rest;
    parts.exists = !rest.failed;
    return parts;
}

#endif
