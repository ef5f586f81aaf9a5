#include "commands/finish/runs.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "common/support.h"
#include "folder/folder.h"
#include "folder/ownership.h"
#include "job/settings.h"
#include "journal/log_reader.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define INTERVAL_OF_VERSION_1 "2s"

enum {
    RANKS_MAX = 1 << 24,
    STARTING_SECONDS = CLOCK_SKEW_SECONDS + 60
};

static struct found_journal examine(const char *directory)
{
    struct found_journal journal = {.directory = copy_of(directory)};
    const char *host = "an unknown host";
    const char *interval = setting_definitions[SETTING_SYNC_INTERVAL].preset;
    bool ended = false;
    bool later = false;
    struct log_reader log;
    struct cursor fields;
    uint64_t kind;
    bool readable = log_reader_open(&log, directory) == LOG_READABLE;
    while (readable && log_reader_next(&log, &kind, &fields)) {
        if (kind == ENTRY_PROCESS) {
            journal.pid = (long)(cursor_number(&fields) & INT32_MAX);
            host = cursor_text(&fields);
            for (int skipped = 0; skipped < 3; skipped++) /* clock, program and command */
                cursor_bytes(&fields);
            journal.identity = cursor_number(&fields);
        } else if (kind == ENTRY_RANK) {
            journal.rank = (uint32_t)(cursor_number(&fields) % RANKS_MAX);
            journal.ranks = (uint32_t)(cursor_number(&fields) % RANKS_MAX);
            journal.run_id = cursor_number(&fields);
        } else if (kind == ENTRY_SETTING) {
            const char *name = cursor_text(&fields);
            const char *value = cursor_text(&fields);
            later |= strcmp(name, setting_definitions[SETTING_FINISH].name) == 0 &&
                     text_equal_nocase(value, "later");
            if (strcmp(name, setting_definitions[SETTING_SYNC_INTERVAL].name) == 0)
                interval = value;
        }
        ended |= kind == ENTRY_END;
    }
    journal.host = copy_of(host);
    journal.version = log.version;
    text_parse_duration(log.version == 1 ? INTERVAL_OF_VERSION_1 : interval,
                        &journal.sync_interval_ns);
    journal.is_released = ended && later;
    log_reader_close(&log);
    return journal;
}

static void add_journal(struct run *run, struct found_journal journal)
{
    run->ranks = MAX_OF(run->ranks, MAX_OF(journal.ranks, journal.rank + 1));
    run->run_id = run->run_id ? run->run_id : journal.run_id;
    *PUSH(&run->journals, struct found_journal) = journal;
}

static struct run *add_run(struct findings *findings, const char *folder, bool is_claimed)
{
    struct run *run = PUSH(&findings->runs, struct run);
    *run = (struct run){.folder = copy_of(folder), .is_claimed = is_claimed};
    return run;
}

static void release_run(struct run *run)
{
    for (size_t i = 0; i < BUFFER_COUNT(&run->journals, struct found_journal); i++) {
        free(BUFFER_ITEMS(&run->journals, struct found_journal)[i].directory);
        free(BUFFER_ITEMS(&run->journals, struct found_journal)[i].host);
    }
    buffer_release(&run->journals);
    free(run->folder);
}

static bool visit_rank(const char *directory, const char *name, void *run)
{
    char path[PATH_MAX];
    uint32_t rank;
    if (name_number(name, "", &rank) && rank < RANKS_MAX &&
        path_format(path, "%s/%s", directory, name) && ownership_may_be_journal(path)) {
        struct found_journal journal = examine(path);
        journal.rank = rank;
        add_journal(run, journal);
    }
    return true;
}

/* A directory that has just gone was a live process's too. */
static bool is_recent(const char *directory)
{
    struct stat status;
    return stat(directory, &status) != 0 ? errno == ENOENT
                                         : status.st_mtime + STARTING_SECONDS > time(NULL);
}

/* Nothing tells a process that is about to write its log from one that died just then. Neither has
 * recorded anything, so nothing is lost by taking it for alive for a while. The stream is looked
 * for first, because it is made last. */
static struct found_journal examine_staging(const char *staging)
{
    bool has_stream = path_exists(staging, STREAM_PREFIX "0");
    struct found_journal journal = examine(staging);
    journal.is_starting = !has_stream && journal.pid == 0 && is_recent(staging);
    return journal;
}

/* A rank that died before it could move its journal still belongs to its job's run. */
static void add_staging(struct findings *findings, const char *folder, const char *staging,
                        bool *has_empty_claim)
{
    struct found_journal journal = examine_staging(staging);
    struct run *runs = BUFFER_ITEMS(&findings->runs, struct run);
    size_t index = journal.run_id ? BUFFER_COUNT(&findings->runs, struct run) : 0;
    while (index > 0 && runs[index - 1].run_id != journal.run_id)
        index--;
    add_journal(index > 0 ? &runs[index - 1] : add_run(findings, folder, *has_empty_claim),
                journal);
    *has_empty_claim &= index > 0;
}

static bool is_directory(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

enum claim {
    NOT_CLAIMED, /* although the user may have a directory of that name */
    CLAIM_WITH_JOURNALS,
    EMPTY_CLAIM /* its claimant died before moving a journal in */
};

/* False if there are none. A run that is not known in full is left alone. */
static bool add_ranks(struct findings *findings, const char *folder, const char *journals,
                      bool is_claimed)
{
    struct run *run = add_run(findings, folder, is_claimed);
    bool is_read = directory_visit(journals, visit_rank, run);
    if (!is_read)
        findings->failed =
            fail("cannot read %s (%s). Journals are private to the user who ran the job", journals,
                 text_of_error(errno));
    if (is_read && run->journals.size > 0)
        return true;
    release_run(run);
    findings->runs.size -= sizeof *run;
    return false;
}

static enum claim look_for_claim(struct findings *findings, const char *folder)
{
    char journals[PATH_MAX];
    if (!path_format(journals, "%s/" JOURNALS_DIRECTORY, folder) || !is_directory(journals) ||
        !ownership_has_run(journals))
        return NOT_CLAIMED;
    return add_ranks(findings, folder, journals, true) || findings->failed ? CLAIM_WITH_JOURNALS
                                                                           : EMPTY_CLAIM;
}

static bool holds_run_files(const char *name, const char *path, enum claim claim)
{
    char anchor[PATH_MAX];
    return (claim != NOT_CLAIMED && strcmp(name, JOURNALS_DIRECTORY) == 0) ||
           text_starts_with_nocase(name, SET_ASIDE_PREFIX) ||
           (path_format(anchor, "%s.otf2", path) && access(anchor, F_OK) == 0);
}

static void search(struct findings *findings, const char *folder, bool is_top)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0 && is_top)
        findings->failed = fail("cannot read %s (%s)", folder, text_of_error(errno));
    if (!findings->only_looks)
        ownership_sweep(folder);
    enum claim claim = look_for_claim(findings, folder);
    bool has_empty_claim = claim == EMPTY_CLAIM;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char path[PATH_MAX];
        findings->finished_count += text_ends_with(name, ".otf2");
        if (path_format(path, "%s/%s", folder, name) && is_directory(path)) {
            if (folder_is_staging(name))
                add_staging(findings, folder, path, &has_empty_claim);
            else if (name[0] != '.' && !holds_run_files(name, path, claim))
                search(findings, path, false);
        }
        free(entries[i]);
    }
    free(entries);
}

void runs_find(struct findings *findings, const char *folder)
{
    const char *name = strrchr(folder, '/');
    if (name && text_starts_with_nocase(name + 1, SET_ASIDE_PREFIX)) {
        char parent[PATH_MAX];
        path_format(parent, "%.*s", (int)MAX_OF(name - folder, 1), folder);
        add_ranks(findings, parent, folder, false);
    } else {
        search(findings, folder, true);
    }
}

void runs_release(struct findings *findings)
{
    for (size_t i = 0; i < BUFFER_COUNT(&findings->runs, struct run); i++)
        release_run(&BUFFER_ITEMS(&findings->runs, struct run)[i]);
    buffer_release(&findings->runs);
}

/* A journal that is still staged comes later, and wins over the links that were being made to it.
 */
const struct found_journal **run_journals_by_rank(const struct run *run)
{
    const struct found_journal **by_rank =
        allocate(run->ranks, sizeof(const struct found_journal *));
    const struct found_journal *journals = BUFFER_ITEMS(&run->journals, struct found_journal);
    for (size_t i = 0; i < BUFFER_COUNT(&run->journals, struct found_journal); i++)
        by_rank[journals[i].rank] = &journals[i];
    return by_rank;
}

struct archive_options run_archive_options(const struct run *run)
{
    const struct found_journal *journals = BUFFER_ITEMS(&run->journals, struct found_journal);
    const struct found_journal *first = journals;
    for (size_t i = 0; i < BUFFER_COUNT(&run->journals, struct found_journal); i++)
        first = journals[i].rank < first->rank ? &journals[i] : first;

    /* The run's settings count, not those of the shell that finishes it. */
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        setting_override(setting, "");
    struct log_reader log;
    struct cursor fields;
    uint64_t kind;
    log_reader_open(&log, first->directory);
    while (log_reader_next(&log, &kind, &fields)) {
        const char *nearest;
        enum setting setting =
            kind == ENTRY_SETTING ? setting_named(cursor_text(&fields), &nearest) : SETTING_COUNT;
        if (setting != SETTING_COUNT)
            setting_override(setting, cursor_text(&fields));
    }
    log_reader_close(&log);
    settings_load_values();
    return archive_options_from_settings();
}
