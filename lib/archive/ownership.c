#include "archive/ownership.h"

#include "archive/folder.h"
#include "base/files.h"
#include "base/text.h"
#include "journal/format.h"

#include <string.h>
#include <unistd.h>

static bool look_for_journal_file(const char *directory, const char *name, void *found)
{
    char path[PATH_MAX];
    char start[sizeof(uint64_t) + 1];
    uint32_t number;
    bool is_log = strcmp(name, LOG_FILE) == 0 && path_format(path, "%s/%s", directory, name) &&
                  file_read_text(path, start, sizeof start) &&
                  memcmp(start, &(uint64_t){LOG_MAGIC}, sizeof(uint64_t)) == 0;
    *(bool *)found = is_log || name_number(name, WINDOW_PREFIX, &number) ||
                     name_number(name, STREAM_PREFIX, &number);
    return !*(bool *)found;
}

bool ownership_is_journal(const char *directory)
{
    bool found = false;
    directory_visit(directory, look_for_journal_file, &found);
    return found;
}

enum entry {
    ENTRY_IS_FOREIGN = 1,
    ENTRY_IS_JOURNAL = 2,
    ENTRY_IS_LEFTOVER = 4
};

static enum entry classify(const char *directory, const char *name, char path[PATH_MAX])
{
    uint32_t rank;
    if (!path_format(path, "%s/%s", directory, name))
        return ENTRY_IS_FOREIGN;
    if (name_number(name, "", &rank) && ownership_is_journal(path))
        return ENTRY_IS_JOURNAL;
    return strcmp(name, BUILDING_NAME) == 0 || strcmp(name, FINISH_LOCK_NAME) == 0 ||
                   text_starts_with(name, SAID_PREFIX)
               ? ENTRY_IS_LEFTOVER
               : ENTRY_IS_FOREIGN;
}

static bool survey_entry(const char *directory, const char *name, void *seen)
{
    char path[PATH_MAX];
    return !((*(unsigned *)seen |= classify(directory, name, path)) & ENTRY_IS_JOURNAL);
}

bool ownership_has_run(const char *journals)
{
    unsigned seen = 0;
    directory_visit(journals, survey_entry, &seen);
    return (seen & ENTRY_IS_JOURNAL) || !(seen & ENTRY_IS_FOREIGN);
}

/* A journal whose deletion was cut short may be empty. */
static bool remove_entry(const char *directory, const char *name, void *unused)
{
    (void)unused;
    char path[PATH_MAX];
    uint32_t rank;
    if (classify(directory, name, path) != ENTRY_IS_FOREIGN)
        directory_remove_tree(path);
    else if (name_number(name, "", &rank))
        rmdir(path);
    return true;
}

bool ownership_remove_journals(const char *journals)
{
    directory_visit(journals, remove_entry, NULL);
    return rmdir(journals) == 0;
}
