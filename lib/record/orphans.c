#include "record/orphans.h"

#include "archive/archive.h"
#include "archive/folder.h"
#include "base/files.h"
#include "base/guard.h"
#include "base/notice.h"
#include "base/process.h"
#include "base/text.h"

#include <stdio.h>

static bool find_staging(const char *directory, const char *name, void *staging)
{
    return !(folder_is_staging(name) && path_format(staging, "%s/%s", directory, name));
}

/* A child's folder is named HOST-PID. */
static bool has_died_here(const char *name)
{
    char prefix[NAME_MAX + 2];
    uint32_t pid;
    return text_format(prefix, sizeof prefix, "%s-", process_host()) &&
           name_number(name, prefix, &pid) && process_identity(pid) == 0;
}

static bool finish_child(const char *directory, const char *name, void *count)
{
    char folder[PATH_MAX];
    char claimed[PATH_MAX];
    char staging[PATH_MAX] = "";
    char journal[PATH_MAX];
    if (!has_died_here(name) || !path_format(folder, "%s/%s", directory, name) ||
        !directory_is_ours(folder))
        return true;
    struct archive_job job = {.team = &team_of_one,
                              .folder = claimed,
                              .process_count = 1,
                              .sources = &(struct archive_source){.journal = journal},
                              .source_count = 1,
                              .options = archive_options_from_settings()};
    struct folder_wish wish = {.folder = folder, .archive_name = job.options.name};
    directory_visit(folder, find_staging, staging);
    bool ready = staging[0] && folder_claim(&wish, claimed) &&
                 folder_name_journal(journal, claimed, 0) && rename(staging, journal) == 0;
    notices_reset(true);
    if (ready && archive_build(&job))
        archive_discard_journals(&job);
    ++*(unsigned *)count;
    return true;
}

void orphans_finish(const char *folder)
{
    char children[PATH_MAX];
    unsigned count = 0;
    struct guard guard;
    guard_enter_interruptible(&guard);
    if (path_format(children, "%s/" CHILDREN_DIRECTORY, folder) && directory_is_ours(children))
        directory_visit(children, finish_child, &count);
    if (count > 0)
        say("the traces of %u worker processes are in %s", count, children);
    guard_leave(&guard);
}
