#include "otf2/roots.h"

#include <stdlib.h>

/* It holds until the next one of the same communicator. */
struct root {
    uint64_t comm_key;
    uint32_t first_number;
    uint32_t rank;
};

void roots_add(struct buffer *roots, struct cursor fields)
{
    struct root root = {.comm_key = cursor_number(&fields)};
    root.first_number = (uint32_t)cursor_number(&fields);
    root.rank = (uint32_t)cursor_number(&fields);
    buffer_append(roots, &root, sizeof root);
}

static void merge(void *roots, struct cursor *message)
{
    buffer_append(roots, message->next, cursor_left(message));
    ((struct buffer *)roots)->failed |= message->failed;
}

static void pack(void *context, struct buffer *message)
{
    const struct buffer *roots = context;
    buffer_append(message, roots->data, roots->size);
    message->failed |= roots->failed;
}

static int compare(const void *a, const void *b)
{
    const struct root *first = a;
    const struct root *second = b;
    if (first->comm_key != second->comm_key)
        return first->comm_key < second->comm_key ? -1 : 1;
    return (first->first_number > second->first_number) -
           (first->first_number < second->first_number);
}

void roots_share(struct buffer *roots, const struct crew *crew)
{
    crew_reduce(crew, merge, pack, roots);
    if (crew->rank == 0 && roots->size > 0)
        qsort(roots->data, BUFFER_COUNT(roots, struct root), sizeof(struct root), compare);
    crew_broadcast(crew, roots);
}

uint32_t roots_find(const struct buffer *roots, uint64_t comm_key, uint32_t number)
{
    const struct root *list = BUFFER_ITEMS(roots, struct root);
    const struct root wanted = {comm_key, number, 0};
    size_t low = 0;
    for (size_t high = BUFFER_COUNT(roots, struct root); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare(&list[middle], &wanted) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && list[low - 1].comm_key == comm_key ? list[low - 1].rank : UINT32_MAX;
}
