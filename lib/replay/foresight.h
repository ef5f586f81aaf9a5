/* What later records of a stream say about earlier ones. Finding that out takes a pass of its
 * own, which only a thread with the right flag in the log gets. */
#ifndef PAPITRACE_REPLAY_FORESIGHT_H
#define PAPITRACE_REPLAY_FORESIGHT_H

#include "replay/process_log.h"

/* Stream offsets: the records that start at or after `from`, and before `to`. */
struct stretch {
    uint64_t from, to;
    uint64_t last_tick;
};

/* Each is a list of stretches in rising order. */
struct foresight {
    struct buffer discards;    /* what the thread rewound, joined where they touch */
    struct buffer collectives; /* those with other records between their begin and their end */
};

/* False if it could not read. Sets `read_error` to an errno if it had to skip something. */
bool foresight_take(struct foresight *foresight, const struct process_log *log,
                    const struct thread_snapshot *thread, int *read_error);
void foresight_release(struct foresight *foresight);

#endif
