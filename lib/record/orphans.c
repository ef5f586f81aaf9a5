#include "record/orphans.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "folder/folder.h"
#include "host/guard.h"
#include "job/notice.h"
#include "otf2/archive.h"

#include <errno.h>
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

static bool move_to_claim(const char *folder, const char *staging, const char *archive_name,
                          char claimed[PATH_MAX], char journal[PATH_MAX])
{
    struct folder_wish wish = {.folder = folder, .archive_name = archive_name};
    if (folder_claim(&wish, claimed) && folder_name_journal(journal, claimed, 0) &&
        rename(staging, journal) == 0)
        return true;
    say("cannot write in %s (%s)", folder, text_of_error(errno));
    return false;
}

static bool write_trace(const char *folder, const char *staging)
{
    char claimed[PATH_MAX];
    char journal[PATH_MAX];
    struct archive_job job = {.crew = &crew_of_one,
                              .folder = claimed,
                              .process_count = 1,
                              .sources = &(struct archive_source){.journal = journal},
                              .source_count = 1,
                              .options = archive_options_from_settings()};
    if (!move_to_claim(folder, staging, job.options.name, claimed, journal))
        return false;
    notices_reset(true); /* that a worker was cut short is no news */
    enum archive_result result = archive_build(&job);
    archive_retire_journals(&job, result);
    return result != ARCHIVE_FAILED;
}

static bool finish_child(const char *directory, const char *name, void *count)
{
    char folder[PATH_MAX];
    char staging[PATH_MAX] = "";
    if (!has_died_here(name) || !path_format(folder, "%s/%s", directory, name) ||
        !directory_is_ours(folder))
        return true;
    if (directory_visit(folder, find_staging, staging) &&
        (!staging[0] || write_trace(folder, staging)))
        ++*(unsigned *)count;
    else
        say("a worker's trace is not written. To try again, run: papitrace finish %s",
            text_for_shell(folder).text);
    return true;
}

void orphans_finish(const char *folder, bool may_write)
{
    GUARD_INTERRUPTIBLY();
    char children[PATH_MAX];
    unsigned count = 0;
    if (!path_format(children, "%s/" CHILDREN_DIRECTORY, folder) || !directory_is_ours(children))
        return;
    if (!may_write || !directory_visit(children, finish_child, &count))
        say("cannot look for the traces of workers (%s). To write them, run: papitrace finish %s",
            may_write ? text_of_error(errno) : "the program ends inside a signal handler",
            text_for_shell(children).text);
    if (count > 0)
        say("the traces of %u worker processes are in %s", count, children);
}
