/* Sorts any number of records in bounded memory, through a temporary file. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_SORTER_H
#define PAPITRACE_TOOLS_ANALYSIS_SORTER_H

#include "base/buffer.h"

enum {
    SORT_KEY_WORDS = 4
};

/* Something that happened in an MPI call. What the key means is up to each sorter's user. */
struct occurrence {
    uint64_t key[SORT_KEY_WORDS];
    uint64_t entered; /* the call around it */
    uint64_t time;
    uint64_t amount;
    uint32_t location;
    uint32_t node, site; /* the call's path and its call site; each may be NONE */
};

struct sorter {
    struct buffer pending;
    struct buffer runs;
    int fd;
    uint64_t written;
    bool reading;
    size_t next; /* in `pending`, if all fitted there */
};

void sorter_add(struct sorter *sorter, const struct occurrence *occurrence);

/* The smallest record not yet taken, or NULL. Nothing may be added afterwards. */
const struct occurrence *sorter_peek(struct sorter *sorter);
void sorter_take(struct sorter *sorter);
void sorter_release(struct sorter *sorter);

#endif
