/* A priority queue that gives its largest key first, and of equal keys the smallest value. */
#ifndef PAPITRACE_TOOLS_COMMON_HEAP_H
#define PAPITRACE_TOOLS_COMMON_HEAP_H

#include "base/buffer.h"

struct heap_item {
    uint64_t key, value;
};

void heap_push(struct buffer *heap, struct heap_item item);
void heap_pop(struct buffer *heap);

/* NULL if it is empty. */
static inline const struct heap_item *heap_top(const struct buffer *heap)
{
    return heap->size > 0 ? BUFFER_ITEMS(heap, struct heap_item) : NULL;
}

#endif
