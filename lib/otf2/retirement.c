/* What becomes of the journals once their archive is written. */
#include "otf2/archive.h"

#include "base/checks.h"
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "folder/folder.h"
#include "folder/ownership.h"
#include "job/notice.h"
#include "journal/window_copy.h"

#include <stdio.h>
#include <string.h>

static void discard(const struct archive_job *job)
{
    /* One rename ends the run, so a death while deleting never leaves half a run to recover. */
    char journals[PATH_MAX];
    char discarded[PATH_MAX];
    uint64_t unique = process_unique_number();
    crew_broadcast_bytes(job->crew, &unique, sizeof unique);
    path_format(journals, "%s/" JOURNALS_DIRECTORY, job->folder);
    path_format(discarded, "%s/" DISCARDED_PREFIX "%016llx", job->folder,
                (unsigned long long)unique);
    if (!crew_all(job->crew, job->crew->rank > 0 || rename(journals, discarded) == 0))
        return;

    TEST_POINT("journals discarded");
    size_t length = strlen(journals);
    for (size_t i = 0; i < job->source_count; i++) {
        const char *journal = job->sources[i].journal;
        char moved[PATH_MAX];
        if (journal && strncmp(journal, journals, length) == 0 && journal[length] == '/' &&
            path_format(moved, "%s%s", discarded, journal + length))
            journal = moved;
        char local[PATH_MAX];
        if (journal && window_local_directory(local, journal))
            directory_remove_tree(local);
        if (journal)
            directory_remove_tree(journal);
    }
    crew_all(job->crew, true);
    if (job->crew->rank == 0 && !ownership_remove_journals(discarded))
        rename(discarded, journals);
}

static void set_aside(const char *folder)
{
    char journals[PATH_MAX];
    char aside[PATH_MAX];
    path_format(journals, "%s/" JOURNALS_DIRECTORY, folder);
    path_format(aside, "%s/" SET_ASIDE_PREFIX "%08x", folder, (unsigned)process_unique_number());
    if (rename(journals, aside) != 0)
        return;
    ownership_remove_leftovers(aside);
    say("as not all of the journals could be read, they are kept. To try again, run: papitrace "
        "finish %s",
        text_for_shell(aside).text);
}

void archive_retire_journals(const struct archive_job *job, enum archive_result result)
{
    if (result == ARCHIVE_WHOLE)
        discard(job);
    else if (result == ARCHIVE_PARTIAL && job->crew->rank == 0)
        set_aside(job->folder);
}
