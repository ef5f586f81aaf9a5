#include "common/heap.h"

#include "common/support.h"

static bool precedes(struct heap_item a, struct heap_item b)
{
    return a.key != b.key ? a.key > b.key : a.value < b.value;
}

void heap_push(struct buffer *heap, struct heap_item item)
{
    size_t place = BUFFER_COUNT(heap, struct heap_item);
    *PUSH(heap, struct heap_item) = item;
    struct heap_item *items = BUFFER_ITEMS(heap, struct heap_item);
    for (; place > 0 && precedes(item, items[(place - 1) / 2]); place = (place - 1) / 2)
        items[place] = items[(place - 1) / 2];
    items[place] = item;
}

void heap_pop(struct buffer *heap)
{
    heap->size -= sizeof(struct heap_item);
    struct heap_item *items = BUFFER_ITEMS(heap, struct heap_item);
    size_t count = BUFFER_COUNT(heap, struct heap_item);
    size_t place = 0;
    for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && precedes(items[child + 1], items[child]);
        if (!precedes(items[child], items[count]))
            break;
        items[place] = items[child];
    }
    items[place] = items[count];
}
