/* papitrace list: every run in or below some folders, finished or not. It changes nothing. */
#include "analysis/anchors.h"
#include "analysis/trace_file.h"
#include "base/files.h"
#include "base/text.h"
#include "commands/finish/liveness.h"
#include "commands/finish/runs.h"
#include "common/command.h"
#include "common/json.h"
#include "common/probe.h"
#include "common/support.h"
#include "folder/folder.h"
#include "folder/marks.h"
#include "replay/process_log.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

struct row {
    char path[PATH_MAX];
    char program[128], job[128];
    const char *state;
    uint32_t ranks;
    uint64_t date_ns; /* 0 if unknown */
    double seconds;   /* NAN if unknown */
    bool has_lasted_longer;
    uint64_t bytes;
};

static bool add_size(const char *directory, const char *name, void *bytes)
{
    char path[PATH_MAX];
    struct stat status;
    if (!path_format(path, "%s/%s", directory, name) || lstat(path, &status) != 0)
        return true;
    if (S_ISDIR(status.st_mode))
        directory_visit(path, add_size, bytes);
    else
        *(uint64_t *)bytes += (uint64_t)status.st_size;
    return true;
}

static struct row *shared_row;

/* This runs in a process of its own, since a damaged archive ends the one that reads it. */
static void read_archive(const void *anchor)
{
    struct row *row = shared_row;
    const struct trace *trace = freopen("/dev/null", "w", stderr) ? trace_open(anchor) : NULL;
    if (!trace)
        return;
    text_format(row->program, sizeof row->program, "%s", trace->run.program);
    text_format(row->job, sizeof row->job, "%s", trace->run.job);
    row->ranks = trace_count_processes(trace);
    row->date_ns = trace->date_ns == OTF2_UNDEFINED_TIMESTAMP ? 0 : trace->date_ns;
    row->seconds = trace_seconds(trace, (double)trace->length);
    row->state = trace->is_cut_short   ? "cut short"
                 : trace->lacks_events ? "incomplete"
                                       : "finished";
}

static void add_archive(struct buffer *rows, const char *directory, const char *name)
{
    char anchor[PATH_MAX];
    char part[PATH_MAX];
    int stem = (int)(strlen(name) - strlen(ANCHOR_SUFFIX));
    *shared_row = (struct row){.state = "damaged", .seconds = NAN};
    path_format(anchor, "%s/%s", directory, name);
    probe_run(read_archive, anchor);

    struct row *row = PUSH(rows, struct row);
    *row = *shared_row;
    path_format(row->path, "%s", strcmp(name, "traces" ANCHOR_SUFFIX) == 0 ? directory : anchor);
    path_format(part, "%s/%.*s.def", directory, stem, name);
    row->bytes = file_size(anchor) + file_size(part);
    path_format(part, "%s/%.*s" PROFILE_SUFFIX, directory, stem, name);
    row->bytes += file_size(part);
    path_format(part, "%s/%.*s", directory, stem, name);
    directory_visit(part, add_size, &row->bytes);
}

static bool find_archives(const char *directory, const char *name, void *rows)
{
    char path[PATH_MAX];
    struct stat status;
    if (name[0] == '.' || !path_format(path, "%s/%s", directory, name) || lstat(path, &status) != 0)
        return true;
    if (S_ISDIR(status.st_mode) && !(text_ends_with(path, "/" BUILDING_DIRECTORY)))
        directory_visit(path, find_archives, rows);
    else if (!S_ISDIR(status.st_mode) && anchor_is_named(name))
        add_archive(rows, directory, name);
    return true;
}

static void take_job(void *opaque, enum entry_kind kind, struct cursor fields)
{
    struct row *row = opaque;
    cursor_number(&fields);
    if (kind == ENTRY_FACT && strcmp(cursor_text(&fields), FACT_JOB) == 0)
        text_format(row->job, sizeof row->job, "%s", cursor_text(&fields));
}

static void add_unfinished(struct buffer *rows, const struct run *run)
{
    const struct found_journal *journals = BUFFER_ITEMS(&run->journals, struct found_journal);
    struct row *row = PUSH(rows, struct row);
    struct process_log log = {.directory = journals->directory,
                              .is_running = run_seems_alive(run),
                              .survives_read_errors = true,
                              .on_definition = take_job,
                              .context = row};
    process_log_open(&log);
    path_format(row->path, "%s", run->folder);
    text_format(row->program, sizeof row->program, "%s", log.program);
    row->ranks = run->ranks;
    row->date_ns = log.clock.first_point.real_ns;
    row->seconds =
        (double)(log.clock.last_point.monotonic_ns - log.clock.first_point.monotonic_ns) / 1e9;
    row->has_lasted_longer = !(log.flags & PROCESS_ENDED);
    row->state = log.is_running ? "running" : row->has_lasted_longer ? "died" : "unwritten";
    for (size_t i = 0; i < BUFFER_COUNT(&run->journals, struct found_journal); i++)
        directory_visit(journals[i].directory, add_size, &row->bytes);
    process_log_close(&log);
}

static int by_date(const void *a, const void *b)
{
    const struct row *first = a;
    const struct row *second = b;
    if (first->date_ns != second->date_ns)
        return first->date_ns < second->date_ns ? -1 : 1;
    return strverscmp(first->path, second->path);
}

static void format_date(const struct row *row, const char *pattern, char date[32])
{
    time_t seconds = (time_t)(row->date_ns / 1000000000);
    struct tm local;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    if (!row->date_ns || !localtime_r(&seconds, &local) || !strftime(date, 32, pattern, &local))
        date[0] = '\0';
#pragma GCC diagnostic pop
}

static void print_as_json(const struct row *rows, size_t count)
{
    struct json json = {.out = stdout};
    json_open(&json, NULL, '[');
    for (const struct row *row = rows; row < rows + count; row++) {
        char date[32];
        format_date(row, "%FT%T%z", date);
        json_open(&json, NULL, '{');
        json_text(&json, "path", row->path);
        json_text(&json, "program", row->program);
        json_text(&json, "job", row->job);
        json_number(&json, "ranks", row->ranks);
        json_text(&json, "date", date);
        json_number(&json, "seconds", row->seconds);
        json_number(&json, "bytes", (double)row->bytes);
        json_text(&json, "state", row->state);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    putchar('\n');
}

static void print_cell(const char *text, int width)
{
    char *safe = safe_for_terminal(text[0] ? text : "-");
    printf("%-*s  ", width, safe);
    free(safe);
}

static void print_as_text(const struct row *rows, size_t count)
{
    int program_width = (int)strlen("program");
    int job_width = (int)strlen("job");
    bool has_journals = false;
    for (const struct row *row = rows; row < rows + count; row++) {
        program_width = MAX_OF(program_width, (int)strlen(row->program));
        job_width = MAX_OF(job_width, (int)strlen(row->job));
        has_journals |= strcmp(row->state, "died") == 0 || strcmp(row->state, "unwritten") == 0;
    }
    printf("%-*s  %-*s  %6s  %-16s  %10s  %10s  %-10s  path\n", program_width, "program", job_width,
           "job", "ranks", "date", "length", "size", "state");
    for (const struct row *row = rows; row < rows + count; row++) {
        char date[32];
        char length[32] = "-";
        char size[SIZE_TEXT_MAX];
        format_date(row, "%F %R", date);
        if (row->seconds > 0)
            text_format(length, sizeof length, "%s%s", row->has_lasted_longer ? ">" : "",
                        text_of_duration(row->seconds).text);
        print_cell(row->program, program_width);
        print_cell(row->job, job_width);
        printf("%6u  %-16s  %10s  %10s  %-10s  ", row->ranks, date[0] ? date : "-", length,
               text_of_size(size, row->bytes), row->state);
        print_safely(stdout, row->path);
        putchar('\n');
    }
    if (has_journals)
        puts("\nA run that died or is unwritten has only journals. For its trace, run: papitrace "
             "finish PATH");
}

static bool search(struct buffer *rows, const char *given)
{
    char folder[PATH_MAX];
    path_format(folder, "%s", given);
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/';)
        folder[--length] = '\0';
    struct findings findings = {.only_looks = true};
    runs_find(&findings, folder);
    for (size_t i = 0; i < BUFFER_COUNT(&findings.runs, struct run); i++)
        add_unfinished(rows, &BUFFER_ITEMS(&findings.runs, struct run)[i]);
    runs_release(&findings);
    directory_visit(folder, find_archives, rows);
    return !findings.failed;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"format", required_argument, NULL, 'f'}, {0}};
    bool as_json = false;
    while (next_option(argc, argv, "", options) != -1)
        as_json = choose_word("--format", optarg, "text, json") == 1;
    shared_row = probe_share(sizeof *shared_row);
    struct buffer rows = {0};
    bool all_read = optind < argc || search(&rows, ".");
    for (int i = optind; i < argc; i++)
        all_read &= search(&rows, argv[i]);

    SORT(&rows, struct row, by_date);
    if (as_json)
        print_as_json(BUFFER_ITEMS(&rows, struct row), BUFFER_COUNT(&rows, struct row));
    else if (rows.size > 0)
        print_as_text(BUFFER_ITEMS(&rows, struct row), BUFFER_COUNT(&rows, struct row));
    else if (all_read)
        puts("No runs were found");
    buffer_release(&rows);
    return all_read ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command list_command = {
    .name = "list",
    .summary = "show every run in or below a folder",
    .usage = "[--format text|json] [FOLDER...]",
    .help =
        "Shows each run's program, job, ranks, date, length, size and state, the oldest first.\n"
        "Without a folder, it looks in the present one.\n\n"
        "      --format FORMAT   text or json [text]\n",
    .run = run};
