#include "journal/snapshot.h"

#include "base/text.h"
#include "journal/window_copy.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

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

static void take_window(struct snapshot *snapshot, const struct buffer *image)
{
    const struct window_header *header = BUFFER_ITEMS(image, struct window_header);
    for (size_t i = 0; i < TALLY_COUNT; i++)
        snapshot->tallies[i] += header->tallies[i];
    struct thread_snapshot *thread =
        header->thread == NO_THREAD ? NULL : snapshot_thread(snapshot, header->thread);
    if (!thread || (thread->has_window && thread->spilled > header->spilled))
        return;
    const size_t records = window_data_offset(header) + sizeof(struct block_header);
    buffer_clear(&thread->unspilled);
    if (image->size > records)
        buffer_append(&thread->unspilled, image->data + records, image->size - records);
    snapshot->failed |= thread->unspilled.failed;
    thread->has_window = true;
    thread->spilled = header->spilled & INT64_MAX;
    thread->committed = header->committed & INT64_MAX;
    thread->awaited_peer = header->awaited_peer;
    bool awaits =
        header->data_offset == WINDOW_DATA_OFFSET && header->awaited_at == header->committed;
    thread->awaited_count = awaits ? header->awaited_count : 0;
    buffer_clear(&thread->awaited);
    if (thread->awaited_count > 0)
        buffer_append(&thread->awaited, header->awaited,
                      MIN_OF(thread->awaited_count, (uint32_t)AWAITED_MAX) *
                          sizeof(struct awaited));
}

/* A file that is gone is no error: what it held shows as missing. */
static void note_error(struct snapshot *snapshot)
{
    if (errno != 0 && errno != ENOENT)
        snapshot->read_error = errno;
}

struct window_search {
    struct snapshot *snapshot;
    const char *preferred; /* a directory whose windows are newer than these copies, or NULL */
};

static bool visit_window(const char *directory, const char *name, void *context)
{
    const struct window_search *search = context;
    uint32_t number;
    if (!name_number(name, WINDOW_PREFIX, &number) ||
        (search->preferred && path_exists(search->preferred, name)))
        return true;
    struct buffer image = {0};
    enum window_copy_result result = window_copy(&image, directory, name);
    if (result == WINDOW_COPIED)
        take_window(search->snapshot, &image);
    if (result == WINDOW_READ_FAILED)
        note_error(search->snapshot);
    search->snapshot->failed |= result == WINDOW_UNREADABLE;
    buffer_release(&image);
    return !search->snapshot->failed;
}

static void visit_copy(const struct buffer *image, void *context)
{
    const struct window_search *search = context;
    char name[32];
    text_format(name, sizeof name, WINDOW_PREFIX "%u",
                BUFFER_ITEMS(image, struct window_header)->number);
    if (!search->preferred || !path_exists(search->preferred, name))
        take_window(search->snapshot, image);
}

static bool visit_stream(const char *directory, const char *name, void *context)
{
    char path[PATH_MAX];
    uint32_t number;
    struct stat status;
    if (!name_number(name, STREAM_PREFIX, &number))
        return true;
    if (!path_format(path, "%s/%s", directory, name) || stat(path, &status) != 0) {
        note_error(context);
        return true;
    }
    struct thread_snapshot *thread = snapshot_thread(context, number);
    if (thread)
        thread->file_size = (uint64_t)status.st_size;
    return true;
}

void snapshot_take(struct snapshot *snapshot, const char *directory)
{
    *snapshot = (struct snapshot){0};
    char local[PATH_MAX];
    struct window_search search = {snapshot, NULL};
    if (window_local_directory(local, directory) && directory_visit(local, visit_window, &search))
        search.preferred = local;
    else
        note_error(snapshot);
    bool has_copies = path_exists(directory, WINDOW_POINTER_FILE);
    snapshot->has_only_copies = has_copies && !search.preferred;
    errno = has_copies ? window_visit_copies(directory, visit_copy, &search) : 0;
    note_error(snapshot);
    if (!directory_visit(directory, visit_window, &search) ||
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
    for (size_t i = 0; i < BUFFER_COUNT(&snapshot->threads, struct thread_snapshot); i++) {
        struct thread_snapshot *thread =
            &BUFFER_ITEMS(&snapshot->threads, struct thread_snapshot)[i];
        buffer_release(&thread->unspilled);
        buffer_release(&thread->awaited);
        buffer_release(&thread->samples);
        buffer_release(&thread->checkpoint.content);
        buffer_release(&thread->checkpoint.tail_start);
    }
    buffer_release(&snapshot->threads);
    map_release(&snapshot->positions);
}
