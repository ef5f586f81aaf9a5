#include "analysis/file_usage.h"

#include "common/support.h"

#include <math.h>
#include <stdlib.h>

static void add_figures(struct file_figures *figures, struct file_calls added)
{
    figures->calls[added.action] += added.calls;
    figures->bytes_read += added.action == ACTION_READ ? added.bytes : 0;
    figures->bytes_written += added.action == ACTION_WRITE ? added.bytes : 0;
    figures->ticks += added.ticks;
}

static struct file_figures *figures_of_rank(struct used_file *file, uint32_t rank)
{
    struct rank_figures *ranks = BUFFER_ITEMS(&file->ranks, struct rank_figures);
    size_t count = BUFFER_COUNT(&file->ranks, struct rank_figures);
    if (count > 0 && ranks[count - 1].rank == rank)
        return &ranks[count - 1].figures;
    struct rank_figures *added = PUSH(&file->ranks, struct rank_figures);
    added->rank = rank;
    return &added->figures;
}

static struct used_file *file_named(struct file_usage *usage, const char *path)
{
    struct used_file *file =
        FIND_OR_ADD(&usage->files, &usage->positions, hash_text(path), struct used_file);
    if (!file->path)
        file->path = copy_of(path);
    return file;
}

static void add_size(struct used_file *file, struct sized_calls added)
{
    unsigned size_class = added.size_class;
    const struct sized_calls *sizes = BUFFER_ITEMS(&file->sizes, struct sized_calls);
    size_t place = 0;
    while (place < BUFFER_COUNT(&file->sizes, struct sized_calls) &&
           (sizes[place].action != added.action || sizes[place].size_class != size_class))
        place++;
    struct sized_calls *sum = must_have(buffer_slot(&file->sizes, place, sizeof *sum));
    *sum = (struct sized_calls){added.action, size_class, sum->calls + added.calls,
                                sum->bytes + added.bytes};
}

void file_usage_add(struct file_usage *usage, const char *path, uint32_t rank,
                    struct file_calls calls)
{
    if (calls.calls == 0)
        return;
    struct used_file *file = file_named(usage, path);
    add_figures(&file->total, calls);
    add_figures(figures_of_rank(file, rank), calls);
    if (calls.action <= ACTION_WRITE)
        add_size(file, (struct sized_calls){calls.action, size_class_of(calls.bytes / calls.calls),
                                            calls.calls, calls.bytes});
}

void file_usage_pack(const struct file_usage *usage, struct buffer *out)
{
    buffer_put_number(out, BUFFER_COUNT(&usage->files, struct used_file));
    for (size_t i = 0; i < BUFFER_COUNT(&usage->files, struct used_file); i++) {
        const struct used_file *file = &BUFFER_ITEMS(&usage->files, struct used_file)[i];
        buffer_put_text(out, file->path);
        buffer_put_bytes(out, file->ranks.data, file->ranks.size);
        buffer_put_bytes(out, file->sizes.data, file->sizes.size);
    }
}

void file_usage_merge(struct file_usage *usage, struct cursor *in)
{
    for (uint64_t left = cursor_number(in); left > 0; left--) {
        struct used_file *file = file_named(usage, cursor_text(in));
        struct rank_figures rank;
        for (struct cursor ranks = cursor_bytes(in); TAKE(&ranks, &rank);) {
            *PUSH(&file->ranks, struct rank_figures) = rank;
            for (size_t action = 0; action < ACTION_COUNT; action++)
                file->total.calls[action] += rank.figures.calls[action];
            file->total.bytes_read += rank.figures.bytes_read;
            file->total.bytes_written += rank.figures.bytes_written;
            file->total.ticks += rank.figures.ticks;
        }
        struct sized_calls size;
        for (struct cursor sizes = cursor_bytes(in); TAKE(&sizes, &size);)
            add_size(file, size);
    }
}

/* The profile of an earlier release has no such part. */
void file_usage_add_thread(struct file_usage *usage, const struct profile_file *file,
                           const struct stored_process *process, struct stored_thread *thread)
{
    struct cursor *rest = &thread->rest;
    const char *path = OTHER_FILES;
    for (uint64_t left = cursor_left(rest) ? stored_length(file, thread) : 0; left > 0; left--) {
        const char *given = cursor_text(rest);
        path = given[0] ? given : path;
        uint64_t action = cursor_number(rest);
        struct file_calls calls = {.action = (enum file_action)action};
        calls.calls = cursor_number(rest);
        calls.bytes = cursor_number(rest);
        calls.ticks = (uint64_t)fmin((double)cursor_number(rest) * process->scale + 0.5, 0x1p62);
        profile_file_require(file, !rest->failed);
        if (action < ACTION_COUNT)
            file_usage_add(usage, path, process->rank, calls);
    }
}

static int by_ticks(const void *a, const void *b)
{
    const struct used_file *first = a;
    const struct used_file *second = b;
    if (first->total.ticks != second->total.ticks)
        return first->total.ticks > second->total.ticks ? -1 : 1;
    return strcmp(first->path, second->path);
}

static int by_action_and_size(const void *a, const void *b)
{
    const struct sized_calls *first = a;
    const struct sized_calls *second = b;
    if (first->action != second->action)
        return first->action < second->action ? -1 : 1;
    return (int)first->size_class - (int)second->size_class;
}

void file_usage_conclude(struct file_usage *usage)
{
    map_release(&usage->positions);
    SORT(&usage->files, struct used_file, by_ticks);
    for (size_t i = 0; i < BUFFER_COUNT(&usage->files, struct used_file); i++)
        SORT(&BUFFER_ITEMS(&usage->files, struct used_file)[i].sizes, struct sized_calls,
             by_action_and_size);
}
