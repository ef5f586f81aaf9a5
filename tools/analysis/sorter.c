#include "analysis/sorter.h"

#include "base/files.h"
#include "base/text.h"
#include "common/support.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    RUN_LENGTH = 1 << 16,
    READ_AHEAD = 32
};

/* A sorted stretch of the file. The runs form a heap, ordered by their next records. */
struct run {
    uint64_t offset, end;
    size_t next, count;
    struct occurrence *ahead;
};

static int compare(const void *a, const void *b)
{
    const uint64_t *first = ((const struct occurrence *)a)->key;
    const uint64_t *second = ((const struct occurrence *)b)->key;
    for (size_t i = 0; i < SORT_KEY_WORDS; i++)
        if (first[i] != second[i])
            return first[i] < second[i] ? -1 : 1;
    return 0;
}

static _Noreturn void give_up(void)
{
    exit(fail("cannot use a temporary file (%s). Set TMPDIR to a folder with more room",
              text_of_error(errno)));
}

static void sort_pending(struct sorter *sorter)
{
    if (sorter->pending.size > 0)
        qsort(sorter->pending.data, BUFFER_COUNT(&sorter->pending, struct occurrence),
              sizeof(struct occurrence), compare);
}

static void write_run(struct sorter *sorter)
{
    if (sorter->written == 0) {
        char path[PATH_MAX];
        const char *directory = getenv("TMPDIR");
        path_format(path, "%s/papitrace-XXXXXX", directory && *directory ? directory : "/tmp");
        sorter->fd = mkstemp(path);
        if (sorter->fd < 0)
            give_up();
        unlink(path);
    }
    sort_pending(sorter);
    if (!file_write_at(sorter->fd, sorter->pending.data, sorter->pending.size, sorter->written))
        give_up();
    *PUSH(&sorter->runs, struct run) =
        (struct run){.offset = sorter->written, .end = sorter->written + sorter->pending.size};
    sorter->written += sorter->pending.size;
    buffer_clear(&sorter->pending);
}

void sorter_add(struct sorter *sorter, const struct occurrence *occurrence)
{
    if (BUFFER_COUNT(&sorter->pending, struct occurrence) == RUN_LENGTH)
        write_run(sorter);
    *PUSH(&sorter->pending, struct occurrence) = *occurrence;
}

static bool refill(const struct sorter *sorter, struct run *run)
{
    size_t size = MIN_OF(run->end - run->offset, READ_AHEAD * sizeof *run->ahead);
    if (file_read_at(sorter->fd, run->ahead, size, run->offset) != size)
        give_up();
    run->offset += size;
    run->count = size / sizeof *run->ahead;
    run->next = 0;
    return size > 0;
}

static void sift_down(struct sorter *sorter, size_t parent)
{
    struct run *runs = BUFFER_ITEMS(&sorter->runs, struct run);
    size_t count = BUFFER_COUNT(&sorter->runs, struct run);
    for (size_t least = parent;; parent = least) {
        for (size_t child = 2 * parent + 1; child < MIN_OF(count, 2 * parent + 3); child++)
            if (compare(&runs[child].ahead[runs[child].next],
                        &runs[least].ahead[runs[least].next]) < 0)
                least = child;
        if (least == parent)
            return;
        struct run swapped = runs[least];
        runs[least] = runs[parent];
        runs[parent] = swapped;
    }
}

static void start_reading(struct sorter *sorter)
{
    sorter->reading = true;
    if (sorter->written == 0) {
        sort_pending(sorter);
        return;
    }
    write_run(sorter);
    buffer_release(&sorter->pending);
    for (size_t i = BUFFER_COUNT(&sorter->runs, struct run); i-- > 0;) {
        struct run *run = &BUFFER_ITEMS(&sorter->runs, struct run)[i];
        run->ahead = allocate(READ_AHEAD, sizeof *run->ahead);
        refill(sorter, run);
        sift_down(sorter, i);
    }
}

const struct occurrence *sorter_peek(struct sorter *sorter)
{
    if (!sorter->reading)
        start_reading(sorter);
    const struct run *first = BUFFER_ITEMS(&sorter->runs, struct run);
    if (sorter->runs.size > 0)
        return &first->ahead[first->next];
    return sorter->next < BUFFER_COUNT(&sorter->pending, struct occurrence)
               ? &BUFFER_ITEMS(&sorter->pending, struct occurrence)[sorter->next]
               : NULL;
}

void sorter_take(struct sorter *sorter)
{
    struct run *first = BUFFER_ITEMS(&sorter->runs, struct run);
    if (sorter->runs.size == 0) {
        sorter->next++;
        return;
    }
    if (++first->next == first->count && !refill(sorter, first)) {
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
    if (sorter->written > 0)
        close(sorter->fd);
    buffer_release(&sorter->pending);
    buffer_release(&sorter->runs);
}
