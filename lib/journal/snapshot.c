#include "journal/snapshot.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct thread_snapshot *snapshot_thread(struct snapshot *snapshot, uint32_t thread)
{
    uint64_t position = map_get(&snapshot->positions, thread);
    if (position)
        return &BUFFER_ITEMS(&snapshot->threads, struct thread_snapshot)[position - 1];
    struct thread_snapshot *added = BUFFER_PUSH(&snapshot->threads, struct thread_snapshot);
    if (!added || !map_put(&snapshot->positions, thread,
                           BUFFER_COUNT(&snapshot->threads, struct thread_snapshot))) {
        snapshot->failed = true;
        return NULL;
    }
    added->thread = thread;
    return added;
}

static bool read_header(int fd, struct window_header *header)
{
    return file_read_at(fd, header, sizeof *header, 0) == sizeof *header &&
           header->magic == WINDOW_MAGIC;
}

/* Committed bytes change only after `spilled` or the thread has, so a copy made between two equal
 * readings of those is sound. If the thread spilled meanwhile, its file holds those records. */
static void copy_window(struct snapshot *snapshot, int fd)
{
    struct window_header before;
    struct window_header after;
    if (!read_header(fd, &before))
        return;
    for (size_t i = 0; i < TALLY_COUNT; i++)
        snapshot->tallies[i] += before.tallies[i];
    uint64_t size = before.committed - before.spilled;
    struct thread_snapshot *thread = NULL;
    if (before.thread != NO_THREAD && size <= BLOCK_SIZE_MAX)
        thread = snapshot_thread(snapshot, before.thread);
    if (!thread || (thread->has_window && thread->spilled > before.spilled))
        return;

    size = size > sizeof(struct block_header) ? size - sizeof(struct block_header) : 0;
    buffer_clear(&thread->unspilled);
    void *copy = buffer_extend(&thread->unspilled, size);
    snapshot->failed |= !copy;
    uint64_t records = WINDOW_DATA_OFFSET + sizeof(struct block_header);
    thread->unspilled.size = copy ? file_read_at(fd, copy, size, records) : 0;
    thread->has_window = thread->unspilled.size == size;
    thread->spilled = before.spilled;
    thread->awaited_peer = before.awaited_peer;
    if (!read_header(fd, &after) || after.thread != before.thread ||
        after.spilled != before.spilled)
        thread->unspilled.size = 0;
}

static bool visit_window(const char *directory, const char *name, void *context)
{
    struct snapshot *snapshot = context;
    char path[PATH_MAX];
    uint32_t number;
    if (!name_number(name, WINDOW_PREFIX, &number) || !path_format(path, "%s/%s", directory, name))
        return true;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd >= 0) {
        copy_window(snapshot, fd);
        close(fd);
    }
    snapshot->failed |= fd < 0 && errno != ENOENT;
    return true;
}

static bool visit_stream(const char *directory, const char *name, void *context)
{
    char path[PATH_MAX];
    uint32_t number;
    struct stat status;
    if (name_number(name, STREAM_PREFIX, &number) && path_format(path, "%s/%s", directory, name) &&
        stat(path, &status) == 0) {
        struct thread_snapshot *thread = snapshot_thread(context, number);
        if (thread)
            thread->file_size = (uint64_t)status.st_size;
    }
    return true;
}

void snapshot_take(struct snapshot *snapshot, const char *directory)
{
    *snapshot = (struct snapshot){0};
    if (!directory_visit(directory, visit_window, snapshot) ||
        !directory_visit(directory, visit_stream, snapshot))
        snapshot->failed |= errno != ENOENT;
}

static int by_thread(const void *a, const void *b)
{
    uint32_t first = ((const struct thread_snapshot *)a)->thread;
    uint32_t second = ((const struct thread_snapshot *)b)->thread;
    return (first > second) - (first < second);
}

void snapshot_sort(struct snapshot *snapshot)
{
    if (snapshot->threads.size > 0)
        qsort(snapshot->threads.data, BUFFER_COUNT(&snapshot->threads, struct thread_snapshot),
              sizeof(struct thread_snapshot), by_thread);
}

void snapshot_release(struct snapshot *snapshot)
{
    for (size_t i = 0; i < BUFFER_COUNT(&snapshot->threads, struct thread_snapshot); i++)
        buffer_release(&BUFFER_ITEMS(&snapshot->threads, struct thread_snapshot)[i].unspilled);
    buffer_release(&snapshot->threads);
    map_release(&snapshot->positions);
}
