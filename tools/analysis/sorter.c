#include "analysis/sorter.h"

#include "common/support.h"

#include <stdlib.h>
#include <string.h>

enum {
    RUN_LENGTH = 1 << 14,
    BUCKETS = 256,
    AHEAD_LEAST = 8,
    AHEAD_MOST = 512
};

/* A sorted stretch of the file. The runs form a heap, ordered by their next records. */
struct run {
    uint64_t offset, end;
    struct occurrence *ahead, *next, *last;
};

typedef const struct occurrence *record;

static inline bool precedes(record a, record b)
{
    for (size_t i = 0; i + 1 < SORT_KEY_WORDS; i++)
        if (a->key[i] != b->key[i])
            return a->key[i] < b->key[i];
    return a->key[SORT_KEY_WORDS - 1] < b->key[SORT_KEY_WORDS - 1];
}

static size_t bucket_of(record one)
{
    return hash_mix(hash_mix(1, one->key[0]), one->key[1]) % BUCKETS;
}

/* Channels take turns in the input. Once they are apart, each is in order already. */
static void separate(const struct occurrence *records, size_t count, record *out)
{
    uint32_t starts[BUCKETS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[bucket_of(&records[i]) + 1]++;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        starts[bucket + 1] += starts[bucket];
    for (size_t i = 0; i < count; i++)
        out[starts[bucket_of(&records[i])]++] = &records[i];
}

/* Returns the end of the rising or falling stretch that begins at `start`, and makes it rise. */
static uint32_t straighten(record *order, uint32_t start, size_t count)
{
    uint32_t end = start + 1;
    bool falls = end < count && precedes(order[end], order[start]);
    while (end < count && precedes(order[end], order[end - 1]) == falls)
        end++;
    for (uint32_t low = start, high = end - 1; falls && low < high; low++, high--) {
        record swapped = order[low];
        order[low] = order[high];
        order[high] = swapped;
    }
    return end;
}

static void merge(const record *from, record *to, size_t start, size_t middle, size_t end)
{
    size_t first = start;
    size_t second = middle;
    for (size_t place = start; place < end; place++)
        to[place] = second == end || (first < middle && !precedes(from[second], from[first]))
                        ? from[first++]
                        : from[second++];
}

/* A merge sort of the stretches that are in order. Its result lasts until the next call. */
static const struct occurrence *sorted(const struct occurrence *records, size_t count)
{
    static record orders[2][RUN_LENGTH];
    static uint32_t bounds[RUN_LENGTH + 2];
    static struct occurrence result[RUN_LENGTH];
    size_t stretches = 0;
    size_t side = 0;
    separate(records, count, orders[0]);
    for (; bounds[stretches] < count; stretches++)
        bounds[stretches + 1] = straighten(orders[0], bounds[stretches], count);
    for (; stretches > 1; side = 1 - side, stretches = (stretches + 1) / 2) {
        bounds[stretches + 1] = bounds[stretches];
        for (size_t i = 0; i < stretches; i += 2) {
            merge(orders[side], orders[1 - side], bounds[i], bounds[i + 1], bounds[i + 2]);
            bounds[i / 2 + 1] = bounds[i + 2];
        }
    }
    for (size_t i = 0; i < count; i++)
        result[i] = *orders[side][i];
    return result;
}

void sorter_add_sorted(struct sorter *sorter, const struct occurrence *records, size_t count,
                       bool continues)
{
    if (!continues)
        PUSH(&sorter->runs, struct run)->offset = sorter->file.size;
    scratch_append(&sorter->file, records, count * sizeof *records);
    BUFFER_ITEMS(&sorter->runs, struct run)
    [BUFFER_COUNT(&sorter->runs, struct run) - 1].end = sorter->file.size;
}

struct occurrence *sorter_add(struct sorter *sorter)
{
    if (unlikely(!sorter->pending))
        sorter->pending = must_have(malloc(RUN_LENGTH * sizeof *sorter->pending));
    if (unlikely(sorter->pending_count == RUN_LENGTH)) {
        sorter_add_sorted(sorter, sorted(sorter->pending, RUN_LENGTH), RUN_LENGTH, false);
        sorter->pending_count = 0;
    }
    return &sorter->pending[sorter->pending_count++];
}

static bool refill(const struct sorter *sorter, struct run *run)
{
    size_t size = MIN_OF(run->end - run->offset, sorter->ahead * sizeof *run->ahead);
    scratch_read(&sorter->file, run->ahead, size, run->offset);
    run->offset += size;
    run->next = run->ahead;
    run->last = run->ahead + size / sizeof *run->ahead;
    return size > 0;
}

static void sift_down(struct sorter *sorter, size_t parent)
{
    struct run *runs = BUFFER_ITEMS(&sorter->runs, struct run);
    size_t count = BUFFER_COUNT(&sorter->runs, struct run);
    for (size_t least = parent;; parent = least) {
        for (size_t child = 2 * parent + 1; child < MIN_OF(count, 2 * parent + 3); child++)
            if (precedes(runs[child].next, runs[least].next))
                least = child;
        if (least == parent)
            return;
        struct run swapped = runs[least];
        runs[least] = runs[parent];
        runs[parent] = swapped;
    }
}

/* What has not been written is a run too, and is in memory already. */
static void start_reading(struct sorter *sorter)
{
    struct occurrence *rest = sorter->pending;
    size_t count = sorter->pending_count;
    if (count > 0) {
        memcpy(rest, sorted(rest, count), count * sizeof *rest);
        *PUSH(&sorter->runs, struct run) = (struct run){0, 0, rest, rest, rest + count};
    }
    size_t runs = BUFFER_COUNT(&sorter->runs, struct run);
    sorter->pending = NULL;
    sorter->reading = true;
    sorter->ahead = MIN_OF(AHEAD_LEAST + RUN_LENGTH / (runs + 1), (size_t)AHEAD_MOST);
    for (size_t i = runs; i-- > 0;) {
        struct run *run = &BUFFER_ITEMS(&sorter->runs, struct run)[i];
        if (!run->ahead) {
            run->ahead = allocate(sorter->ahead, sizeof *run->ahead);
            refill(sorter, run);
        }
        sift_down(sorter, i);
    }
}

const struct occurrence *sorter_peek(struct sorter *sorter)
{
    if (unlikely(!sorter->reading))
        start_reading(sorter);
    return sorter->runs.size > 0 ? BUFFER_ITEMS(&sorter->runs, struct run)->next : NULL;
}

void sorter_take(struct sorter *sorter)
{
    struct run *first = BUFFER_ITEMS(&sorter->runs, struct run);
    if (++first->next == first->last && !refill(sorter, first)) {
        free(first->ahead);
        sorter->runs.size -= sizeof *first;
        *first = first[BUFFER_COUNT(&sorter->runs, struct run)];
    }
    sift_down(sorter, 0);
}

void sorter_release(struct sorter *sorter)
{
    for (size_t i = 0; i < BUFFER_COUNT(&sorter->runs, struct run); i++)
        free(BUFFER_ITEMS(&sorter->runs, struct run)[i].ahead);
    scratch_close(&sorter->file);
    free(sorter->pending);
    buffer_release(&sorter->runs);
    *sorter = (struct sorter){0};
}
