#include "journal/journal.h"

#include "base/files.h"
#include "host/guard.h"
#include "journal/file_system.h"
#include "journal/log.h"
#include "journal/mirror.h"
#include "journal/samples.h"
#include "journal/window.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_bool is_open;
static char path[PATH_MAX];

int journal_open(const char *directory, struct budget budget, const char *window_directory)
{
    GUARD(LOCK_JOURNAL);
    int error = path_format(path, "%s", directory) ? journal_log_open(path) : errno;
    if (error)
        return error;
    struct file_system file_system = file_system_at(path);
    room_start(path, budget, file_system.free_bytes);
    mirror_start(path, window_directory, file_system.suits_windows);
    journal_samples_open(path);
    is_open = true;
    return 0;
}

void journal_close(void)
{
    GUARD(LOCK_JOURNAL);
    if (is_open)
        mirror_stop();
    windows_forget();
    journal_samples_close();
    journal_log_close();
    is_open = false;
}

bool journal_is_open(void)
{
    return is_open;
}

const char *journal_directory(void)
{
    return path;
}

void journal_share_disk(uint32_t processes)
{
    GUARD(LOCK_JOURNAL);
    room_share_among(processes);
}

bool journal_move(const char *directory)
{
    GUARD(LOCK_JOURNAL);
    return rename(path, directory) == 0 && path_format(path, "%s", directory);
}

static bool link_into(const char *target, const char *name)
{
    char from[PATH_MAX];
    char to[PATH_MAX];
    return path_format(from, "%s/%s", path, name) && path_format(to, "%s/%s", target, name) &&
           link(from, to) == 0;
}

static bool link_unless_log(const char *directory, const char *name, void *context)
{
    (void)directory;
    const char **target = context;
    if (strcmp(name, LOG_FILE) != 0 && !link_into(*target, name))
        *target = NULL;
    return *target;
}

/* Until the rename both directories stand for this rank, and readers prefer the old, whole one. The
 * log goes first, as only that tells them whose the new one is, and that the process is alive. */
bool journal_move_by_links(const char *directory, const char *discarded)
{
    GUARD(LOCK_JOURNAL);
    const char *target = directory;
    if (mkdir(directory, 0700) != 0)
        return false;
    if (link_into(directory, LOG_FILE) && directory_visit(path, link_unless_log, (void *)&target) &&
        target && rename(path, discarded) == 0)
        return path_format(path, "%s", directory);
    directory_remove_tree(directory);
    return false;
}

bool journal_has_failed(void)
{
    GUARD(LOCK_JOURNAL);
    return is_open && room_has_failed();
}

bool journal_is_at_budget(void)
{
    GUARD(LOCK_JOURNAL);
    return is_open && room_is_spent();
}

uint64_t journal_spilled_bytes(void)
{
    GUARD(LOCK_JOURNAL);
    return room_in_streams();
}

void journal_flush(void)
{
    GUARD(LOCK_JOURNAL);
    journal_log_clock_point();
    mirror_copy_now();
}
