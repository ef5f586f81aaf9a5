/* A thread's profile up to its last record: its checkpoint, if it has one, and all that follows. */
#ifndef PAPITRACE_PROFILE_WHOLE_H
#define PAPITRACE_PROFILE_WHOLE_H

#include "profile/fold.h"
#include "replay/process_log.h"

struct whole_profile {
    struct fold fold; /* comes first */
    const struct process_log *log;
    const struct thread_snapshot *thread;
    struct replay_findings findings;
    uint64_t last_tick;
    struct last_place place; /* its regions are in `open` */
    struct buffer open;
};

/* Takes each thread's profile in turn. False if memory ran out or a journal could not be read. */
typedef bool profile_visitor(struct whole_profile *profile, void *context);
bool whole_visit_threads(struct process_log *log, profile_visitor *visit, void *context,
                         void (*progress)(uint64_t bytes));

/* The numbers of a path, all of them 0 if it has no visit. NULL when memory has run out. */
static inline const uint64_t *whole_row(struct whole_profile *profile, size_t path)
{
    return ledger_row(&profile->fold.calls, (uint32_t)path, 0);
}

#endif
