#include "analysis/sorter.h"

#include "common/support.h"

#include <stdlib.h>
#include <string.h>

enum {
    RUN_LENGTH = 1 << 14,
    BUCKETS = 256,
    WORDS = sizeof(struct occurrence) / sizeof(uint64_t),
    LENGTHS_SIZE = (WORDS + 1) / 2,
    PACKED_MAX = LENGTHS_SIZE + sizeof(struct occurrence),
    READING_MEMORY =
        1 << 20, /* for all runs together, unless they need more for a few records each */
    AHEAD_LEAST = 8 * PACKED_MAX
};

/* A sorted stretch of the file. Writing the file takes longer than packing it, so of each word only
 * the low bytes are kept that differ from the record before. A record begins with their counts, at
 * four bits each. */
struct run {
    struct occurrence current; /* the last that was written, and then the last that was read */
    uint64_t offset, end;      /* of what is still in the file */
    uint8_t *ahead, *next, *last;
    size_t capacity;
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && WORDS <= 16, "how records are packed");

static inline uint64_t word_of(const void *words, size_t index)
{
    uint64_t word;
    memcpy(&word, (const char *)words + index * sizeof word, sizeof word);
    return word;
}

static uint8_t *pack(uint8_t *out, const struct occurrence *one, const struct occurrence *before)
{
    uint8_t *next = out + LENGTHS_SIZE;
    uint64_t lengths = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < WORDS; i++) {
        uint64_t change = word_of(one, i) ^ word_of(before, i);
        uint64_t length = change ? 8 - (unsigned)__builtin_clzll(change) / 8 : 0;
        memcpy(next, &change, sizeof change);
        next += length;
        lengths |= length << 4 * i;
    }
    memcpy(out, &lengths, LENGTHS_SIZE);
    return next;
}

/* It reads up to a word beyond the record. */
static void unpack(struct run *run)
{
    static const uint64_t masks[16] = {0,          0xff,         0xffff,         0xffffff,
                                       0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff,
                                       UINT64_MAX};
    uint64_t lengths = word_of(run->next, 0);
    uint8_t *next = run->next + LENGTHS_SIZE;
#pragma GCC unroll 16
    for (size_t i = 0; i < WORDS; i++, lengths >>= 4) {
        uint64_t word = word_of(&run->current, i) ^ (word_of(next, 0) & masks[lengths & 15]);
        memcpy((char *)&run->current + i * sizeof word, &word, sizeof word);
        next += lengths & 15;
    }
    run->next = next;
}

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
static const record *sorted(const struct occurrence *records, size_t count)
{
    static record orders[2][RUN_LENGTH];
    static uint32_t bounds[RUN_LENGTH + 2];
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
    return orders[side];
}

static uint8_t packed[RUN_LENGTH * PACKED_MAX];

/* Returns the size of what it has put into `packed`. */
static size_t pack_all(struct run *run, const record *order, size_t count)
{
    uint8_t *end = packed;
    for (size_t i = 0; i < count; i++)
        end = pack(end, order[i], i > 0 ? order[i - 1] : &run->current);
    run->current = *order[count - 1];
    return (size_t)(end - packed);
}

static void write_run(struct sorter *sorter, const record *order, size_t count, bool continues)
{
    if (!continues)
        PUSH(&sorter->runs, struct run)->offset = sorter->file.size;
    struct run *run =
        BUFFER_ITEMS(&sorter->runs, struct run) + BUFFER_COUNT(&sorter->runs, struct run) - 1;
    scratch_append(&sorter->file, packed, pack_all(run, order, count));
    run->end = sorter->file.size;
}

void sorter_add_sorted(struct sorter *sorter, const struct occurrence *records, size_t count,
                       bool continues)
{
    record order[1024];
    for (size_t done = 0; done < count; done += COUNT_OF(order)) {
        size_t length = MIN_OF(count - done, COUNT_OF(order));
        for (size_t i = 0; i < length; i++)
            order[i] = &records[done + i];
        write_run(sorter, order, length, continues || done > 0);
    }
}

struct occurrence *sorter_add(struct sorter *sorter)
{
    if (unlikely(!sorter->pending))
        sorter->pending = must_have(malloc(RUN_LENGTH * sizeof *sorter->pending));
    if (unlikely(sorter->pending_count == RUN_LENGTH)) {
        write_run(sorter, sorted(sorter->pending, RUN_LENGTH), RUN_LENGTH, false);
        sorter->pending_count = 0;
    }
    return &sorter->pending[sorter->pending_count++];
}

/* False at the run's end. */
static bool advance(const struct sorter *sorter, struct run *run)
{
    size_t left = (size_t)(run->last - run->next);
    if (unlikely(left < PACKED_MAX && run->offset < run->end)) {
        size_t size = MIN_OF(run->end - run->offset, run->capacity - left);
        run->next = memmove(run->ahead, run->next, left);
        scratch_read(&sorter->file, run->ahead + left, size, run->offset);
        run->offset += size;
        run->last = run->ahead + left + size;
    }
    if (run->next == run->last)
        return false;
    unpack(run);
    return true;
}

static void sift_down(struct sorter *sorter, size_t parent)
{
    struct run **runs = BUFFER_ITEMS(&sorter->heap, struct run *);
    size_t count = BUFFER_COUNT(&sorter->heap, struct run *);
    for (size_t least = parent;; parent = least) {
        for (size_t child = 2 * parent + 1; child < MIN_OF(count, 2 * parent + 3); child++)
            if (precedes(&runs[child]->current, &runs[least]->current))
                least = child;
        if (least == parent)
            return;
        struct run *swapped = runs[least];
        runs[least] = runs[parent];
        runs[parent] = swapped;
    }
}

static void give_memory(struct run *run, size_t capacity)
{
    run->capacity = capacity;
    run->ahead = run->next = run->last = allocate(capacity + sizeof(uint64_t), 1);
}

/* What has not been written is a run too, which stays in memory. */
static void start_reading(struct sorter *sorter)
{
    size_t written = BUFFER_COUNT(&sorter->runs, struct run);
    if (sorter->pending_count > 0) {
        struct run *rest = PUSH(&sorter->runs, struct run);
        give_memory(rest, pack_all(rest, sorted(sorter->pending, sorter->pending_count),
                                   sorter->pending_count));
        rest->last = mempcpy(rest->ahead, packed, rest->capacity);
    }
    free(sorter->pending);
    sorter->pending = NULL;
    sorter->reading = true;
    for (size_t i = 0; i < BUFFER_COUNT(&sorter->runs, struct run); i++) {
        struct run *run = &BUFFER_ITEMS(&sorter->runs, struct run)[i];
        if (i < written)
            give_memory(run, MAX_OF(READING_MEMORY / written, (size_t)AHEAD_LEAST));
        run->current = (struct occurrence){0};
        if (advance(sorter, run))
            *PUSH(&sorter->heap, struct run *) = run;
    }
    for (size_t i = BUFFER_COUNT(&sorter->heap, struct run *); i-- > 0;)
        sift_down(sorter, i);
}

const struct occurrence *sorter_peek(struct sorter *sorter)
{
    if (unlikely(!sorter->reading))
        start_reading(sorter);
    return sorter->heap.size > 0 ? &(*BUFFER_ITEMS(&sorter->heap, struct run *))->current : NULL;
}

void sorter_take(struct sorter *sorter)
{
    struct run **runs = BUFFER_ITEMS(&sorter->heap, struct run *);
    if (!advance(sorter, runs[0])) {
        sorter->heap.size -= sizeof(struct run *);
        runs[0] = runs[BUFFER_COUNT(&sorter->heap, struct run *)];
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
    buffer_release(&sorter->heap);
    *sorter = (struct sorter){0};
}
