#include "commands/report/files.h"

#include "base/text.h"
#include "common/terminal.h"

#include <math.h>

static const struct used_file *files_of(const struct analysis *analysis, size_t *count)
{
    *count = BUFFER_COUNT(&analysis->file_usage.files, struct used_file);
    return BUFFER_ITEMS(&analysis->file_usage.files, struct used_file);
}

static double seconds_of(const struct analysis *analysis, const struct file_figures *figures)
{
    return trace_seconds(analysis->trace, (double)figures->ticks);
}

/* The mean size in the class that has the most calls. */
static uint64_t usual_size(const struct used_file *file)
{
    struct sized_calls most = {0};
    for (size_t i = 0; i < BUFFER_COUNT(&file->sizes, struct sized_calls); i++)
        if (BUFFER_ITEMS(&file->sizes, struct sized_calls)[i].calls >= most.calls)
            most = BUFFER_ITEMS(&file->sizes, struct sized_calls)[i];
    return most.calls ? most.bytes / most.calls : 0;
}

static void print_path(const struct analysis *analysis, const struct used_file *file)
{
    const struct rank_figures *ranks = BUFFER_ITEMS(&file->ranks, struct rank_figures);
    const struct rank_figures *slowest = ranks;
    size_t count = BUFFER_COUNT(&file->ranks, struct rank_figures);
    for (size_t i = 1; i < count; i++)
        if (ranks[i].figures.ticks > slowest->figures.ticks)
            slowest = &ranks[i];
    if (trace_count_processes(analysis->trace) == 1)
        print_last_cell("%s", file->path);
    else if (count == 1)
        print_last_cell("%s (rank %u)", file->path, slowest->rank);
    else
        print_last_cell("%s (%zu ranks; most on rank %u, %s)", file->path, count, slowest->rank,
                        text_of_duration(seconds_of(analysis, &slowest->figures)).text);
}

void files_as_text(const struct analysis *analysis, size_t top)
{
    size_t count = 0;
    const struct used_file *files = files_of(analysis, &count);
    if (count > 0)
        printf("\nFiles\n%10s%10s%10s%10s%11s  path\n", "time", "read", "written", "transfers",
               "usual size");
    for (size_t i = 0; i < MIN_OF(count, top); i++) {
        const struct file_figures *total = &files[i].total;
        char sizes[3][SIZE_TEXT_MAX];
        print_cells(
            "%10s%10s%10s%10s%11s", text_of_duration(seconds_of(analysis, total)).text,
            text_of_size(sizes[0], total->bytes_read), text_of_size(sizes[1], total->bytes_written),
            text_of_count((double)(total->calls[ACTION_READ] + total->calls[ACTION_WRITE])).text,
            text_of_size(sizes[2], usual_size(&files[i])));
        print_path(analysis, &files[i]);
    }
    print_rest(count, top, "files");
}

static void put_figures(const struct analysis *analysis, const struct file_figures *figures,
                        struct json *json)
{
    static const char *const names[ACTION_COUNT] = {
        [ACTION_READ] = "reads", [ACTION_WRITE] = "writes", [ACTION_FLUSH] = "flushes",
        [ACTION_SEEK] = "seeks", [ACTION_OPEN] = "opens",   [ACTION_CLOSE] = "closes"};
    json_number(json, "bytes_read", (double)figures->bytes_read);
    json_number(json, "bytes_written", (double)figures->bytes_written);
    json_number(json, "seconds", seconds_of(analysis, figures));
    for (size_t action = 0; action < ACTION_COUNT; action++)
        json_number(json, names[action], (double)figures->calls[action]);
}

static void put_sizes(const struct used_file *file, struct json *json)
{
    json_open(json, "sizes", '[');
    for (size_t i = 0; i < BUFFER_COUNT(&file->sizes, struct sized_calls); i++) {
        const struct sized_calls *size = &BUFFER_ITEMS(&file->sizes, struct sized_calls)[i];
        json_open(json, NULL, '{');
        json_text(json, "operation", size->action == ACTION_READ ? "read" : "write");
        json_number(json, "below_bytes", ldexp(1, (int)size->size_class));
        json_number(json, "calls", (double)size->calls);
        json_number(json, "bytes", (double)size->bytes);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_ranks(const struct analysis *analysis, const struct used_file *file,
                      struct json *json)
{
    json_open(json, "ranks", '[');
    for (size_t i = 0; i < BUFFER_COUNT(&file->ranks, struct rank_figures); i++) {
        const struct rank_figures *rank = &BUFFER_ITEMS(&file->ranks, struct rank_figures)[i];
        json_open(json, NULL, '{');
        json_number(json, "rank", rank->rank);
        put_figures(analysis, &rank->figures, json);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void files_as_json(const struct analysis *analysis, size_t top, struct json *json)
{
    size_t count = 0;
    const struct used_file *files = files_of(analysis, &count);
    json_open(json, "files", '[');
    for (size_t i = 0; i < MIN_OF(count, top); i++) {
        json_open(json, NULL, '{');
        json_text(json, "path", files[i].path);
        put_figures(analysis, &files[i].total, json);
        put_sizes(&files[i], json);
        put_ranks(analysis, &files[i], json);
        json_close(json, '}');
    }
    json_close(json, ']');
}
