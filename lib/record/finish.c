#include "record/finish.h"

#include "base/files.h"
#include "base/text.h"
#include "folder/folder.h"
#include "host/floating_point.h"
#include "host/handlers.h"
#include "host/stacks.h"
#include "job/launch.h"
#include "job/notice.h"
#include "job/settings.h"
#include "journal/journal.h"
#include "otf2/archive.h"
#include "papitrace.h"
#include "record/clock_sync.h"
#include "record/filter.h"
#include "record/recorder.h"
#include "record/registry.h"
#include "record/session.h"
#include "sampler/sampler.h"

#include <unistd.h>

enum {
    LONG_ENCODING_BYTES = 32 << 20
};

/* False if no journal is left at all. */
static bool check_journals(const struct crew *crew, const char *folder, const char *journal)
{
    bool exists = journal && path_exists(journal, LOG_FILE);
    uint64_t lost = crew_sum(crew, journal && !exists);
    if (lost == 0)
        return true;
    bool any_left = crew_sum(crew, exists) > 0;
    if (crew->rank == 0)
        notice("%s: journals in %.600s were deleted or moved during the run. Keep "
               "PAPITRACE_OUTPUT out of folders that the job clears. If they were moved, run "
               "papitrace finish on their new place",
               any_left ? "some ranks have no events" : "no trace is written", folder);
    char journals[PATH_MAX];
    if (!any_left && crew->rank == 0 && path_format(journals, "%s/" JOURNALS_DIRECTORY, folder))
        rmdir(journals);
    return any_left;
}

static bool write_archive(const struct crew *crew, const struct session_summary *session,
                          bool announce)
{
    const char *folder = session->destination.claimed;
    const char *journal = session->journal[0] ? session->journal : NULL;
    recorder_detach();
    TEST_POINT("journal closed");
    if (!check_journals(crew, folder, journal))
        return false;
    char size[SIZE_TEXT_MAX];
    uint64_t bytes = crew_sum(crew, journal ? journal_spilled_bytes() : 0);
    if (bytes >= LONG_ENCODING_BYTES && crew->rank == 0)
        say("encoding %s of journals. Should this be cut short, run: papitrace finish %s",
            text_of_size(size, bytes), text_for_shell(folder).text);

    struct archive_source source = {
        .rank = crew->rank, .journal = journal, .is_switched_off = !setting_number(SETTING_ENABLE)};
    struct archive_job job = {.crew = crew,
                              .folder = folder,
                              .process_count = crew->size,
                              .sources = &source,
                              .source_count = 1,
                              .options = archive_options_from_settings()};

    /* With its journals closed, a job on another host would look dead to papitrace finish. */
    int lock = crew->rank == 0 ? folder_lock_journals(folder) : -1;
    struct floating_point_state hosts = floating_point_hold();
    enum archive_result result = archive_build(&job);
    floating_point_restore(hosts);
    if (lock >= 0)
        close(lock);
    archive_retire_journals(&job, result);
    bool written = result != ARCHIVE_FAILED;
    if (written && (!session->destination.journal_has_moved || session->destination.left_behind[0]))
        destination_tidy(&session->destination);
    if (written && announce && !session->is_worker)
        say("trace written to %s/%s.otf2; open it in Vampir, or run: papitrace report %s", folder,
            job.options.name, text_for_shell(folder).text);
    else if (!written && crew->rank == 0)
        destination_point_to_finish("the journals are kept", folder);
    return written;
}

static bool write_own_archive(const struct session_summary *session)
{
    bool is_one_of_several = destination_is_shared(&session->destination);
    bool written = write_archive(&crew_of_one, session, !is_one_of_several);
    if (written && is_one_of_several && launch_of_process().rank == 0)
        say("each process writes its own trace, as no MPI joined them: open %s/rank-N/%s.otf2 "
            "in Vampir, or with papitrace report",
            session->destination.output.folder, setting_text(SETTING_ARCHIVE_NAME));
    return written;
}

static void end_alone(void *opaque)
{
    int *status = opaque;
    bool is_in_handler = handler_may_be_running();
    bool must_write = false;
    GUARD_INTERRUPTIBLY();
    if (is_in_handler)
        sampler_note_signal_handler();
    *status = session_end_alone(&must_write);
    if (!must_write) {
        if (!journal_is_open())
            recorder_detach();
        return;
    }
    struct session_summary session;
    session_summarize(&session);
    if (is_in_handler)
        destination_point_to_finish(
            "the trace ends inside a signal handler, where it cannot be written safely",
            session.destination.claimed);
    else if (!write_own_archive(&session))
        *status = PAPITRACE_ERROR_OUTPUT;
    session_end_writing();
}

int finish_alone(void)
{
    if (guard_active())
        return session_note_interruption();
    if (!session_is_exiting())
        NOTIFY_ADAPTERS(on_finish, false);
    recorder_close_all();
    int status = PAPITRACE_OK;
    stack_call_on_own(end_alone, &status);
    return status;
}

static bool settle(const struct crew *crew, bool any_records)
{
    struct buffer offer = {0};
    if (any_records && crew->rank == 0)
        session_claim_for_crew(crew, &offer);
    crew_broadcast(crew, &offer);
    bool settled = session_settle(crew, cursor_over(offer.data, offer.size));
    if (offer.failed)
        notice("nothing is recorded, because memory ran out in MPI_Init");
    buffer_release(&offer);
    return crew_all(crew, settled);
}

bool finish_join_crew(const struct crew *crew)
{
    GUARD_INTERRUPTIBLY();
    uint64_t recording = crew_sum(crew, session_open_journal());
    bool settled = settle(crew, recording > 0);
    if (settled && crew->rank == 0 && recording < crew->size) {
        notices_set_quiet(setting_number(SETTING_QUIET));
        notice("only %llu of %u ranks are recorded, as tracing is off or has failed on the others. "
               "Give all ranks the same PAPITRACE_ settings",
               (unsigned long long)recording, crew->size);
    }
    notices_merge(crew);
    session_end_joining(settled);
    if (settled)
        clock_sync(crew);

    /* The rank that made the folder may have tried to remove it while others were still inside. */
    if (!settled && recording > 0 && crew_all(crew, true)) {
        struct session_summary session;
        session_summarize(&session);
        output_tidy(&session.destination.output, "");
    }
    return settled;
}

static void compare_notes(const struct crew *crew)
{
    GUARD_INTERRUPTIBLY();
    crew_all(crew, true); /* the wait for the last rank belongs to MPI_Finalize's region */
    clock_sync(crew);
    filter_merge_matches(crew);
    if (crew->rank == 0)
        session_report_unmatched_patterns();
}

void finish_with_crew(const struct crew *crew)
{
    compare_notes(crew);
    struct session_summary session;
    session_summarize(&session);
    if (!session.destination.finishes_later) {
        NOTIFY_ADAPTERS(on_finish, false);
        recorder_close_all();
    }
    GUARD_INTERRUPTIBLY();
    if (!session_end_with_crew())
        return;
    write_archive(crew, &session, crew->rank == 0);
    session_end_writing();
    if (crew->size > 1)
        destination_share_notices(&session.destination, false);
}

static void point_to_recovery(void *cause)
{
    struct session_summary session;
    session_summarize(&session);
    journal_flush();
    notices_keep_with(NULL); /* the recovered trace has no use for this advice */
    notice_once("%s. To recover the trace, run: papitrace finish %.800s", *(const char **)cause,
                text_for_shell(session.destination.claimed).text);
    notices_await_delivery();
}

void finish_point_to_recovery(const char *cause)
{
    if (!guard_active())
        stack_call_guarded(NO_LOCK, point_to_recovery, (void *)&cause);
}
