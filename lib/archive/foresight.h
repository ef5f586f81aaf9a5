/* What later records of a stream say about earlier ones, which takes a pass of its own. */
#ifndef PAPITRACE_ARCHIVE_FORESIGHT_H
#define PAPITRACE_ARCHIVE_FORESIGHT_H

#include "archive/process.h"

/* Stream offsets: the records that start at or after `from`, and before `to`. */
struct stretch {
    uint64_t from, to;
};

/* Each is a list of stretches in rising order. */
struct foresight {
    struct buffer discards;    /* what the thread rewound, joined where they touch */
    struct buffer collectives; /* those with other records between their begin and their end */
};

/* False if it could not read. Only a thread that needs the pass gets it. */
bool foresight_take(struct foresight *foresight, struct process *process,
                    const struct thread_snapshot *thread);
void foresight_release(struct foresight *foresight);

#endif
