/* What a thread rewound. A discard comes after what it discards, so this takes a pass of its own.
 */
#ifndef PAPITRACE_ARCHIVE_DISCARDS_H
#define PAPITRACE_ARCHIVE_DISCARDS_H

#include "archive/process.h"

/* Stream offsets: the records that start at or after `from`, and before `to`. */
struct discard {
    uint64_t from, to;
};

/* Appends the discards in rising order, joined where they touch. False if it could not read. */
bool discards_find(struct buffer *discards, struct process *process,
                   const struct thread_snapshot *thread);

#endif
