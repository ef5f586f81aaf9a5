/* The members of a group as runs of evenly spaced ranks: rows, columns and the world take one. */
#ifndef PAPITRACE_JOURNAL_MEMBERS_H
#define PAPITRACE_JOURNAL_MEMBERS_H

#include "base/buffer.h"

void members_compress(struct buffer *runs, const int *ranks, size_t count);

/* Appends each member as a uint64_t. False unless all are below `limit`, and at most that many. */
bool members_expand(struct buffer *members, struct cursor runs, uint64_t limit);

/* How many members the runs claim, without checking them. */
uint64_t members_count(struct cursor runs);

/* The member at this index, or UINT64_MAX. */
uint64_t members_at(struct cursor runs, uint64_t index);

#endif
