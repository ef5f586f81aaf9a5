/* Sorts any number of records in bounded memory, through a temporary file. It is quickest if the
 * records that share the first two words of their key come in order, rising or falling. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_SORTER_H
#define PAPITRACE_TOOLS_ANALYSIS_SORTER_H

#include "analysis/scratch.h"
#include "base/buffer.h"
#include "common/support.h"

enum {
    SORT_KEY_WORDS = 4
};

/* One end of a dependency. What the key, `time`, `amount` and `detail` mean is up to each sorter's
 * user. The call that begins a request and the one that may wait for it need not be the same. */
struct occurrence {
    uint64_t key[SORT_KEY_WORDS];
    uint64_t entered, left; /* of the call that may wait */
    uint64_t time, amount;
    uint32_t location, node, site; /* of that call too; the last two may be NONE */
    uint32_t origin, call;         /* the location and the region of the call that began it */
    uint32_t detail;
};

struct sorter {
    struct occurrence *pending;
    size_t pending_count;
    struct scratch file;
    struct buffer runs; /* in the order in which they were written */
    struct buffer heap; /* of pointers to those that have records left, once reading has begun */
    bool reading;
};

/* The new record, to be filled in at once. */
struct occurrence *sorter_add(struct sorter *sorter);

/* Adds records that are in order, as a new run or as more of the last one that this has added. */
void sorter_add_sorted(struct sorter *sorter, const struct occurrence *records, size_t count,
                       bool continues);

/* The smallest record not yet taken, or NULL. Nothing may be added afterwards. */
const struct occurrence *sorter_peek(struct sorter *sorter);
void sorter_take(struct sorter *sorter);

/* Leaves it empty and ready for use. */
void sorter_release(struct sorter *sorter);

#endif
