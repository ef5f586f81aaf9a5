/* The sums of the process's samples: a tree of bounded size, whose paths are regions and then
 * frames. A node is known by its place plus one, and 0 is the root. */
#ifndef PAPITRACE_SAMPLER_TREE_H
#define PAPITRACE_SAMPLER_TREE_H

#include "journal/format.h"
#include "sampler/unwinder.h"

/* The regions that were open at some time. */
struct tree_place {
    uint32_t node;
    uint32_t mpi_call; /* the innermost, if it is one, or 0. The node has only those outside it */
};

/* The regions are listed from the outside in. */
struct tree_place tree_place_of(const uint32_t *regions, size_t count, bool ends_in_mpi);

/* Returns the sample's node. */
uint32_t tree_add_sample(struct tree_place place, const struct unwound *stack, uint64_t ns);

/* For time without a stack. With NULL, its regions are not known. */
void tree_add_time(const struct tree_place *place, enum sample_kind kind, uint64_t ns);

void tree_put(struct buffer *out);
void tree_clear(void);

#endif
