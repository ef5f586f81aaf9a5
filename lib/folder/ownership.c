#include "folder/ownership.h"

#include "base/files.h"
#include "base/text.h"
#include "folder/folder.h"
#include "journal/format.h"

#include <errno.h>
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

bool ownership_may_be_journal(const char *directory)
{
    bool found = false;
    return directory_visit(directory, look_for_journal_file, &found) ? found : errno != ENOTDIR;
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
                   text_starts_with_nocase(name, SAID_PREFIX)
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

/* NFS keeps a deleted file under such a name for as long as it is open. */
static bool look_for_real_file(const char *directory, const char *name, void *found)
{
    (void)directory;
    *(bool *)found = !text_starts_with_nocase(name, ".nfs");
    return !*(bool *)found;
}

static bool holds_real_file(const char *directory)
{
    bool found = false;
    return !directory_visit(directory, look_for_real_file, &found) || found;
}

/* A journal whose deletion was cut short may be empty. */
static bool remove_entry(const char *directory, const char *name, void *keeps_foreign)
{
    char path[PATH_MAX];
    uint32_t rank;
    bool is_real;
    look_for_real_file(directory, name, &is_real);
    if (classify(directory, name, path) != ENTRY_IS_FOREIGN)
        directory_remove_tree(path);
    else if (name_number(name, "", &rank) && !holds_real_file(path))
        rmdir(path);
    else
        *(bool *)keeps_foreign |= is_real;
    return true;
}

bool ownership_remove_journals(const char *journals)
{
    bool keeps_foreign = false;
    directory_visit(journals, remove_entry, &keeps_foreign);
    rmdir(journals);
    return !keeps_foreign;
}

static bool remove_if_leftover(const char *directory, const char *name, void *unused)
{
    (void)unused;
    char path[PATH_MAX];
    if (classify(directory, name, path) == ENTRY_IS_LEFTOVER)
        directory_remove_tree(path);
    return true;
}

void ownership_remove_leftovers(const char *journals)
{
    directory_visit(journals, remove_if_leftover, NULL);
}

static bool remove_if_discarded(const char *directory, const char *name, void *unused)
{
    (void)unused;
    char path[PATH_MAX];
    if (folder_is_discarded(name) && path_format(path, "%s/%s", directory, name) &&
        directory_is_ours(path))
        ownership_remove_journals(path);
    return true;
}

void ownership_sweep(const char *folder)
{
    directory_visit(folder, remove_if_discarded, NULL);
}
