#include "record/destination.h"

#include "base/checks.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "folder/folder.h"
#include "job/launch.h"
#include "job/notice.h"
#include "job/settings.h"
#include "journal/journal.h"
#include "journal/log.h"

#include <errno.h>
#include <unistd.h>

static void log_process(void)
{
    char domain[CLOCK_DOMAIN_MAX];
    clock_domain(domain);
    struct buffer command = {.paged = true};
    file_read_all("/proc/self/cmdline", &command);
    JOURNAL_LOG(ENTRY_PROCESS, log_number((uint64_t)getpid()), log_text(process_host()),
                log_text(domain), log_text(process_program()),
                log_bytes(command.data, MIN_OF(command.size, (size_t)4096)),
                log_number(process_identity(getpid())));
    buffer_release(&command);
}

/* Whoever builds the archive later needs these. */
static void log_settings(void)
{
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        if (strcmp(setting_text(setting), setting_definitions[setting].preset) != 0)
            JOURNAL_LOG(ENTRY_SETTING, log_text(setting_definitions[setting].name),
                        log_text(setting_text(setting)));
}

static void log_notice(const char *text, void *unused)
{
    (void)unused;
    JOURNAL_LOG(ENTRY_NOTICE, log_text(text));
}

static struct budget budget_from_settings(void)
{
    enum {
        PROFILE_MODE_BYTES = 1 << 20
    };
    uint64_t bytes = setting_number(SETTING_MAX_SIZE);
    bool is_profile = setting_number(SETTING_MODE) == MODE_KEYWORD_PROFILE;
    return (struct budget){is_profile ? MIN_OF(bytes, (uint64_t)PROFILE_MODE_BYTES) : bytes,
                           is_profile};
}

bool destination_open_journal(struct destination *destination)
{
    struct output *output = &destination->output;
    char staging[PATH_MAX];
    char windows[PATH_MAX] = "";
    if (setting_text(SETTING_JOURNAL_DIR)[0])
        setting_make_absolute(windows, SETTING_JOURNAL_DIR, setting_text(SETTING_JOURNAL_DIR));
    bool staged = output_create_staging(output, staging);
    int error = staged ? journal_open(staging, budget_from_settings(), windows) : errno;
    if (!staged || error) {
        notice("nothing is recorded: cannot write in %.600s (%s). Set PAPITRACE_OUTPUT to a folder "
               "that you can write to",
               output->folder[0] ? output->folder : setting_text(SETTING_OUTPUT),
               text_of_error(error));
        if (staged)
            directory_remove_tree(staging);
        output_tidy(output, "");
        return false;
    }
    if (destination->is_unasked)
        folder_mark_unasked(staging, true);
    journal_log_clock_point();
    log_process();
    log_settings();
    notices_keep_with(log_notice);
    notices_visit(log_notice, NULL);
    return true;
}

void destination_note_asked(struct destination *destination)
{
    destination->is_unasked = false;
    if (journal_is_open())
        folder_mark_unasked(journal_directory(), false);
}

void destination_discard_journal(struct destination *destination)
{
    bool exists = journal_is_open();
    journal_close();
    if (exists)
        directory_remove_tree(journal_directory());
    output_tidy(&destination->output, "");
    char journals[PATH_MAX];
    if (destination->claimed[0] &&
        path_format(journals, "%s/" JOURNALS_DIRECTORY, destination->claimed))
        rmdir(journals);
    destination->claimed[0] = '\0';
}

static bool claim(struct destination *destination, struct folder_wish wish)
{
    wish.spares_earlier = destination->output.is_for_job;
    wish.archive_name = setting_text(SETTING_ARCHIVE_NAME);
    wish.own_staging = journal_is_open() ? journal_directory() : NULL;
    if (folder_claim(&wish, destination->claimed))
        return true;
    notice("no trace can be written to %.600s (%s). Set PAPITRACE_OUTPUT to a folder that you can "
           "write to",
           wish.folder, text_of_error(errno));
    destination->claimed[0] = '\0';
    return false;
}

/* NFS keeps a file that is still open, so this is tried again once the journal is closed. */
void destination_tidy(const struct destination *destination)
{
    if (destination->left_behind[0])
        directory_remove_tree(destination->left_behind);
    output_tidy(&destination->output, destination->claimed);
}

static bool move_by_links(struct destination *destination, const char *directory)
{
    const char *staging = journal_directory();
    bool has_moved = path_format(destination->left_behind, "%.*s/" DISCARDED_PREFIX "%016llx",
                                 (int)(strrchr(staging, '/') - staging), staging,
                                 (unsigned long long)process_unique_number()) &&
                     journal_move_by_links(directory, destination->left_behind);
    if (!has_moved)
        destination->left_behind[0] = '\0';
    return has_moved;
}

/* A journal that cannot be moved, as to another file system, is simply read where it is. */
static void move_journal(struct destination *destination, const struct crew *crew)
{
    char directory[PATH_MAX];
    TEST_POINT("folder claimed");
    destination->journal_has_moved =
        journal_is_open() && folder_name_journal(directory, destination->claimed, crew->rank) &&
        ((crew->size > 1 && move_by_links(destination, directory)) || journal_move(directory));
    if (destination->journal_has_moved)
        destination_tidy(destination);
}

bool destination_is_shared(const struct destination *destination)
{
    return launch_of_process().several && !destination->is_forked_child;
}

/* A script that has only started the real program leaves the folder to that. */
bool destination_claim_alone(struct destination *destination)
{
    struct output *output = &destination->output;
    output_settle_in_job(output);
    if (destination->is_unasked &&
        folder_is_claimed_since(output->own, setting_text(SETTING_ARCHIVE_NAME),
                                destination->loaded_ns))
        output_choose_for_child(output, output->own);
    bool is_shared = destination_is_shared(destination);
    destination->speaks_for_job = !is_shared || launch_of_process().rank == 0;
    if (!claim(destination,
               (struct folder_wish){.folder = destination->output.own,
                                    .must_be_new = destination->output.generated && !is_shared,
                                    .heed_stagings = true}))
        return false;
    move_journal(destination, &crew_of_one);
    return true;
}

/* The offer has the folder's path, a number that tells this run from any other, and when to finish.
 */
void destination_claim_for_crew(struct destination *destination, const struct crew *crew,
                                struct buffer *offer)
{
    output_settle_in_job(&destination->output);

    /* Under a launcher that we do not know, the other ranks' stagings look like other runs. */
    bool heed_stagings = crew->size == 1 || launch_of_process().several;
    claim(destination, (struct folder_wish){.folder = destination->output.folder,
                                            .must_be_new = destination->output.generated,
                                            .heed_stagings = heed_stagings});
    buffer_put_text(offer, destination->claimed);
    buffer_put_number(offer, process_unique_number());
    buffer_put_number(offer, destination->finishes_later);
}

bool destination_settle(struct destination *destination, const struct crew *crew,
                        struct cursor offer)
{
    path_format(destination->claimed, "%s", cursor_text(&offer));
    uint64_t run = cursor_number(&offer);
    destination->finishes_later = cursor_number(&offer);
    destination->speaks_for_job = crew->rank == 0;
    JOURNAL_LOG(ENTRY_RANK, log_number(crew->rank), log_number(crew->size), log_number(run));
    if (!destination->claimed[0])
        return false;
    move_journal(destination, crew);
    journal_share_disk(crew->size);
    return true;
}

static void share_notices_in(const char *folder)
{
    char markers[PATH_MAX];
    if (path_format(markers, "%s/.said-%llx-", folder, (unsigned long long)launch_key()))
        notices_share(markers);
}

void destination_share_notices(const struct destination *destination, bool has_journals)
{
    char markers[PATH_MAX];
    if (!has_journals)
        share_notices_in(destination->claimed);
    else if (path_format(markers, "%s/" JOURNALS_DIRECTORY "/" SAID_PREFIX, destination->claimed))
        notices_share(markers);
}

void destination_release_notices(const struct destination *destination)
{
    char shared[PATH_MAX];
    if (launch_of_process().several && !destination->claimed[0] &&
        path_exists(destination->output.folder, ".") &&
        path_format(shared, "%s/rank-0", destination->output.folder) && notices_report_anything() &&
        directory_create_with_parents(shared) && directory_is_ours(shared))
        share_notices_in(shared);
    notices_release();
}

void destination_point_to_finish(const char *situation, const char *folder)
{
    say("%s. To write the trace, run: papitrace finish %s", situation, text_for_shell(folder).text);
}
