#include "record/finish.h"

#include "archive/archive.h"
#include "archive/folder.h"
#include "base/files.h"
#include "base/guard.h"
#include "base/isolation.h"
#include "base/notice.h"
#include "base/process.h"
#include "base/settings.h"
#include "base/stacks.h"
#include "base/text.h"
#include "journal/journal.h"
#include "journal/mirror.h"
#include "journal/room.h"
#include "papitrace.h"
#include "record/filter.h"
#include "record/record.h"

#include <errno.h>
#include <unistd.h>

enum {
    LONG_ENCODING_BYTES = 32 << 20
};

static bool writing;
static bool journal_has_moved;
static bool speaks_for_job; /* is the first of those that share the folder */

bool finish_is_pending(void)
{
    return session.in_team || writing;
}

static bool claim(const char *wanted, bool must_be_new, bool heed_stagings)
{
    struct folder_wish wish = {.folder = wanted,
                               .archive_name = setting_text(SETTING_ARCHIVE_NAME),
                               .must_be_new = must_be_new,
                               .heed_stagings = heed_stagings,
                               .own_staging = journal_is_open() ? journal_directory() : NULL};
    if (folder_claim(&wish, session.claimed))
        return true;
    notice("no trace can be written to %.600s (%s). Set PAPITRACE_OUTPUT to a folder that you can "
           "write to",
           wanted, text_of_error(errno));
    session.claimed[0] = '\0';
    return false;
}

/* A journal that cannot be moved, as to another file system, is simply read where it is. */
static void move_journal(uint32_t rank)
{
    char directory[PATH_MAX];
    journal_has_moved = journal_is_open() &&
                        folder_name_journal(directory, session.claimed, rank) &&
                        journal_move(directory);
    if (journal_has_moved)
        output_tidy(&session.output, session.claimed);
}

/* Ends all writing to the journal, and gives its directory, or "". */
static void seal_journal(char directory[PATH_MAX])
{
    path_format(directory, "%s", journal_is_open() ? journal_directory() : "");
    journal_close();
    notices_keep_with(NULL);
    recorder_detach();
    writing = true;
}

static void point_to_finish(const char *situation, const char *folder)
{
    say("%s. To write the trace, run: papitrace finish %s", situation, text_for_shell(folder).text);
}

/* A family's parent speaks for its workers. */
static bool is_worker(void)
{
    return session.starts_as_child || (session.is_forked_child && session.adopts_children_in);
}

/* False if no journal is left at all. */
static bool check_journals(const struct team *team, const char *directory)
{
    bool exists = directory[0] && path_exists(directory, LOG_FILE);
    uint64_t lost = team_sum(team, directory[0] && !exists);
    if (lost == 0)
        return true;
    bool any_left = team_sum(team, exists) > 0;
    if (team->rank == 0)
        notice("%s: journals in %.600s were deleted or moved during the run. Keep "
               "PAPITRACE_OUTPUT out of folders that the job clears. If they were moved, run "
               "papitrace finish on their new place",
               any_left ? "some ranks have no events" : "no trace is written", session.claimed);
    char journals[PATH_MAX];
    if (!any_left && team->rank == 0 &&
        path_format(journals, "%s/" JOURNALS_DIRECTORY, session.claimed))
        rmdir(journals);
    return any_left;
}

static bool write_archive(const struct team *team, const char *directory, bool announce)
{
    if (!check_journals(team, directory))
        return false;
    char size[SIZE_TEXT_MAX];
    uint64_t bytes = team_sum(team, directory[0] ? room_in_streams() : 0);
    if (bytes >= LONG_ENCODING_BYTES && team->rank == 0)
        say("encoding %s of journals. Should this be cut short, run: papitrace finish %s",
            text_of_size(size, bytes), text_for_shell(session.claimed).text);

    struct archive_source source = {.rank = team->rank,
                                    .journal = directory[0] ? directory : NULL,
                                    .is_switched_off = !setting_number(SETTING_ENABLE)};
    struct archive_job job = {.team = team,
                              .folder = session.claimed,
                              .process_count = team->size,
                              .sources = &source,
                              .source_count = 1,
                              .options = archive_options_from_settings()};
    enum archive_result result = archive_build(&job);
    archive_retire_journals(&job, result);
    bool written = result != ARCHIVE_FAILED;
    if (written && !journal_has_moved)
        output_tidy(&session.output, session.claimed);
    if (written && announce && !is_worker())
        say("trace written to %s/%s.otf2; open it in Vampir, or run: papitrace report %s",
            session.claimed, job.options.name, text_for_shell(session.claimed).text);
    else if (!written && team->rank == 0)
        point_to_finish("the journals are kept", session.claimed);
    return written;
}

static void end_writing(void)
{
    struct guard locked;
    guard_enter_locked(&locked);
    writing = session.in_team = false;
    guard_leave(&locked);
}

/* Stops the session and readies its journal for write_archive. False if there is nothing to do. */
static bool prepare_alone(char directory[PATH_MAX], int *status)
{
    session_start();
    if (session.state == SESSION_FINALIZED)
        return false;
    session_stop();
    if (session.in_team)
        return false;
    bool speaks = !session.is_forked_child && process_launch().rank == 0;
    bool is_all_left_out = !journal_is_open() && regions_are_all_left_out();
    if (speaks && (journal_is_open() || is_all_left_out) && !session.claimed[0])
        filter_report_unmatched();
    if (speaks && is_all_left_out)
        notice("no trace is written, as every region was left out. Check PAPITRACE_INCLUDE, "
               "PAPITRACE_EXCLUDE and PAPITRACE_FILTER");
    session_release_notices();
    if (!journal_is_open())
        return false;
    bool shares_folder = process_launch().several && !session.is_forked_child;
    bool claimed = session.claimed[0]; /* by a team that has left the rest for later */
    if (!claimed) {
        speaks_for_job = !shares_folder || process_launch().rank == 0;
        claimed = claim(session.output.own, session.output.generated && !shares_folder, true);
        if (claimed)
            move_journal(0);
    } else {
        shares_folder = false;
    }
    seal_journal(directory);
    writing = claimed && !session.finishes_later;
    if (claimed && session.finishes_later && speaks_for_job)
        point_to_finish("the journals are left for later",
                        shares_folder ? session.output.folder : session.claimed);
    *status = claimed ? PAPITRACE_OK : PAPITRACE_ERROR_OUTPUT;
    return writing;
}

static bool write_own_archive(void *directory)
{
    struct launch launch = process_launch();
    bool one_of_several = launch.several && !session.is_forked_child;
    bool written = write_archive(&team_of_one, directory, !one_of_several);
    if (written && one_of_several && launch.rank == 0)
        say("each process writes its own trace, as MPI was not running: open %s/rank-N/%s.otf2 "
            "in Vampir, or with papitrace report",
            session.output.folder, setting_text(SETTING_ARCHIVE_NAME));
    return written;
}

static bool write_from_handler(char *directory)
{
    enum isolated_result result = isolation_call(write_own_archive, directory);
    if (result == ISOLATED_DIED)
        point_to_finish(
            "the program may be ending inside a signal handler, where the trace could not "
            "be written safely",
            session.claimed);
    return result == ISOLATED_TRUE;
}

static void write_alone(void *opaque)
{
    int *status = opaque;
    bool in_handler = isolation_is_needed();
    char directory[PATH_MAX];
    struct guard guard;
    guard_enter_locked(&guard);
    bool prepared = prepare_alone(directory, status);
    guard_leave(&guard);
    if (!prepared)
        return;

    guard_enter_interruptible(&guard);
    if (!(in_handler ? write_from_handler(directory) : write_own_archive(directory)))
        *status = PAPITRACE_ERROR_OUTPUT;
    end_writing();
    guard_leave(&guard);
}

int finish_alone(void)
{
    if (guard_active())
        return session_note_interruption();
    record_close_all();
    int status = PAPITRACE_OK;
    stack_call_on_own(write_alone, &status);
    return status;
}

/* The folder's path, a number that tells this run from any other, and when to finish. */
static void claim_for_team(const struct team *team, struct buffer *message)
{
    /* Under a launcher that we do not know, the other ranks' stagings look like other runs. */
    bool heed_stagings = team->size == 1 || process_launch().several;
    claim(session.output.folder, session.output.generated, heed_stagings);
    buffer_put_text(message, session.claimed);
    buffer_put_number(message, process_unique_number());
    buffer_put_number(message, session.finishes_later);
}

static void settle_in_folder(const struct team *team, struct cursor message)
{
    path_format(session.claimed, "%s", cursor_text(&message));
    uint64_t run = cursor_number(&message);
    session.finishes_later = cursor_number(&message);
    speaks_for_job = team->rank == 0;
    JOURNAL_LOG(ENTRY_RANK, team->rank, team->size, run);
    if (session.claimed[0]) {
        move_journal(team->rank);
        room_share_among(team->size);
    }
}

static void give_up(void)
{
    session_stop();
    session_discard_journal();
    session.state = SESSION_DISABLED;
    char journals[PATH_MAX];
    if (session.claimed[0] && path_format(journals, "%s/" JOURNALS_DIRECTORY, session.claimed))
        rmdir(journals);
    session.claimed[0] = '\0';
}

static void share_notices_in_folder(void)
{
    char markers[PATH_MAX];
    if (path_format(markers, "%s/" JOURNALS_DIRECTORY "/" SAID_PREFIX, session.claimed))
        notices_share(markers);
}

bool finish_join_team(const struct team *team)
{
    struct guard guard;
    struct guard locked;
    guard_enter_interruptible(&guard);
    guard_enter_locked(&locked);
    session_start();
    bool records = session_open_journal();
    guard_leave(&locked);

    uint64_t recording = team_sum(team, records);
    struct buffer message = {0};
    if (recording > 0 && team->rank == 0) {
        guard_enter_locked(&locked);
        claim_for_team(team, &message);
        guard_leave(&locked);
    }
    team_broadcast(team, &message);

    guard_enter_locked(&locked);
    settle_in_folder(team, cursor_over(message.data, message.size));
    bool settled = session.claimed[0] != '\0';
    guard_leave(&locked);
    if (message.failed)
        notice("nothing is recorded, because memory ran out in MPI_Init");
    buffer_release(&message);
    settled = team_all(team, settled);

    if (settled && team->rank == 0 && recording < team->size) {
        notices_set_quiet(setting_number(SETTING_QUIET));
        notice("only %llu of %u ranks are recorded, as tracing is off or has failed on the others",
               (unsigned long long)recording, team->size);
    }
    notices_merge(team);

    guard_enter_locked(&locked);
    session.in_team = settled;
    if (settled)
        share_notices_in_folder();
    else if (records)
        give_up();
    guard_leave(&locked);

    /* The rank that made the folder may have tried to remove it while others were still inside. */
    if (!settled && recording > 0 && team_all(team, true))
        output_tidy(&session.output, "");
    guard_leave(&guard);
    return settled;
}

/* Recording goes on until exit, unless the program has already stopped it. */
static void leave_team(void)
{
    char directory[PATH_MAX];
    struct guard guard;
    guard_enter_locked(&guard);
    if (session.state == SESSION_FINALIZED)
        seal_journal(directory);
    if (session.state != SESSION_RUNNING && speaks_for_job)
        point_to_finish("the journals are left for later", session.claimed);
    writing = session.in_team = false;
    guard_leave(&guard);
}

static void report_unmatched_patterns(const struct team *team)
{
    struct guard guard;
    struct guard locked;
    guard_enter_interruptible(&guard);
    filter_merge_matches(team);
    guard_enter_locked(&locked);
    if (team->rank == 0)
        filter_report_unmatched();
    guard_leave(&locked);
    guard_leave(&guard);
}

void finish_with_team(const struct team *team)
{
    report_unmatched_patterns(team);
    if (session.finishes_later) {
        leave_team();
        return;
    }
    record_close_all();
    char directory[PATH_MAX];
    struct guard guard;
    guard_enter_locked(&guard);
    session_stop();
    seal_journal(directory);
    guard_leave(&guard);

    guard_enter_interruptible(&guard);
    write_archive(team, directory, team->rank == 0);
    end_writing();

    /* The shared markers went with the journals; later notices use the folder itself. */
    char markers[PATH_MAX];
    struct guard locked;
    guard_enter_locked(&locked);
    if (team->size > 1 && path_format(markers, "%s/.said-%llx-", session.claimed,
                                      (unsigned long long)process_launch_key()))
        notices_share(markers);
    guard_leave(&locked);
    guard_leave(&guard);
}

void finish_point_to_recovery(const char *cause)
{
    if (guard_active())
        return;
    struct guard guard;
    guard_enter_locked(&guard);
    journal_log_clock_point();
    mirror_copy_now();
    notices_keep_with(NULL); /* the recovered trace has no use for this advice */
    notice_once("%s. To recover the trace, run: papitrace finish %.800s", cause,
                text_for_shell(session.claimed).text);
    notices_await_delivery();
    guard_leave(&guard);
}

void finish_note_interrupted_writing(void)
{
    if (writing && guard_active())
        point_to_finish("the program ended while its trace was being written", session.claimed);
}
