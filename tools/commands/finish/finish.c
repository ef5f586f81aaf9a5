/* papitrace finish: builds the archives that jobs did not get to write. */
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "commands/finish/encode.h"
#include "commands/finish/liveness.h"
#include "common/command.h"
#include "common/helpers.h"
#include "common/support.h"
#include "folder/folder.h"
#include "folder/ownership.h"
#include "journal/format.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct request {
    const char *copy;
    bool snapshot;
    bool force;
    bool matched;
    uint32_t jobs;
};

static bool may_read(const struct run *run, const struct request *request)
{
    const struct found_journal *journals = BUFFER_ITEMS(&run->journals, struct found_journal);
    for (size_t i = 0; i < BUFFER_COUNT(&run->journals, struct found_journal); i++)
        if (journals[i].version > JOURNAL_VERSION)
            return !fail("the journal in %s has version %u, and this papitrace reads only up to "
                         "version %u. Use the papitrace that wrote it, or a newer one",
                         journals[i].directory, journals[i].version, JOURNAL_VERSION);
    if (request->snapshot || request->force)
        return true;

    /* The ranks of a job that was just killed may take a moment to go. */
    const struct found_journal *live = run_live_journal(run);
    for (int attempt = 0; live && attempt < 5 && strcmp(live->host, process_host()) == 0;
         attempt++) {
        usleep(200000);
        live = run_live_journal(run);
    }
    if (run_has_changed(run))
        return !fail(
            "the job in %s has ended or gone on meanwhile, and is left alone. Try again if "
            "it leaves no trace",
            run->folder);
    if (live && live->is_starting)
        return !fail(
            "a job in %s is just starting, and has recorded nothing yet. Try again in three "
            "minutes, or use --force if you know that it is dead",
            run->folder);
    return !live ||
           !fail("the job in %s is still running (process %ld on %s). Use --snapshot -o COPY "
                 "for a trace of it so far, or --force if you know that it is dead",
                 run->folder, live->pid, live->host);
}

static int lock_journals(const char *folder)
{
    int fd = folder_lock_journals(folder);
    if (fd < 0 && errno == EWOULDBLOCK)
        fail("another papitrace finish is at work in %s, or the job is writing its trace", folder);
    else if (fd < 0)
        fail("cannot write in %s (%s). Use -o to put the trace elsewhere", folder,
             text_of_error(errno));
    return fd;
}

/* Staged journals move in at once, so that a second attempt finds an ordinary claimed folder. */
static void move_journals_in(const struct run *run, const char *folder)
{
    struct found_journal *journals = BUFFER_ITEMS(&run->journals, struct found_journal);
    for (size_t i = 0; i < BUFFER_COUNT(&run->journals, struct found_journal); i++) {
        char home[PATH_MAX];
        char *directory = journals[i].directory;
        if (!folder_name_journal(home, folder, journals[i].rank) || strcmp(home, directory) == 0 ||
            rename(directory, home) != 0)
            continue;
        *strrchr(directory, '/') = '\0';
        if (text_starts_with_nocase(strrchr(directory, '/') ? strrchr(directory, '/') + 1 : "",
                                    SET_ASIDE_PREFIX))
            ownership_remove_leftovers(directory);
        rmdir(directory); /* if that is now empty */
        free(directory);
        journals[i].directory = copy_of(home);
    }
}

static bool finish_run(const struct crew *crew, const struct run *run,
                       const struct request *request, bool follows_another)
{
    if (!may_read(run, request))
        return false;
    char folder[PATH_MAX];
    struct encoding_order order = {folder, run_archive_options(run), request->copy != NULL,
                                   request->snapshot && run_seems_alive(run)};
    order.options.keeps_only_matched = request->matched;
    struct folder_wish wish = {.folder = request->copy ? request->copy : run->folder,
                               .archive_name = order.options.name,
                               .spares_earlier = follows_another};
    bool claims = request->copy || !run->is_claimed;
    if (claims ? !folder_claim(&wish, folder) : !path_format(folder, "%s", run->folder))
        return !fail("cannot write in %s (%s). Use -o to put the trace elsewhere", wish.folder,
                     text_of_error(errno));
    int lock = lock_journals(folder);
    if (lock < 0)
        return false;
    if (!request->copy)
        move_journals_in(run, folder);

    bool built = folder_reclaim(folder, order.options.name)
                     ? encode_lead(crew, run, &order)
                     : !fail("cannot clear %s for the trace (%s)", folder, text_of_error(errno));
    char journals[PATH_MAX];
    if (!built && request->copy && path_format(journals, "%s/" JOURNALS_DIRECTORY, folder))
        directory_remove_tree(journals);
    close(lock);
    ownership_sweep(folder);
    if (!built)
        return !fail("the journals are unchanged. Try again, or use -o to write to another disk");
    printf("Trace written to %s/%s.otf2\n", folder, order.options.name);
    return fflush(stdout) == 0;
}

/* An anchor, or the journals themselves, stand for the folder that holds them. */
static void go_up_to_folder(char *path)
{
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';
    char *name = strrchr(path, '/');
    if (name > path &&
        ((text_ends_with(name, ".otf2") && !path_exists(path, ".")) ||
         (strcmp(name + 1, JOURNALS_DIRECTORY) == 0 && path_exists(path, "0/" LOG_FILE))))
        *name = '\0';
}

static bool find_runs(struct findings *findings, char **folders)
{
    bool all_known = true;
    for (; *folders; folders++) {
        char folder[PATH_MAX];
        struct findings before = *findings;
        if (!path_make_absolute(folder, *folders)) {
            all_known = !fail("cannot read %s (%s)", *folders, text_of_error(errno));
            continue;
        }
        findings->failed = false;
        go_up_to_folder(folder);
        runs_find(findings, folder);
        all_known &= !findings->failed;
        if (findings->failed || findings->runs.size > before.runs.size)
            continue;
        if (findings->finished_count > before.finished_count)
            printf("%s is already finished\n", *folders);
        else
            all_known =
                !fail("%s holds no journals. Give the folder that PAPITRACE_OUTPUT named, or "
                      "a papitrace-PROGRAM-DATE-TIME folder",
                      *folders);
    }
    return all_known;
}

static bool lead(const struct crew *crew, const struct findings *findings,
                 const struct request *request)
{
    const struct run *runs = BUFFER_ITEMS(&findings->runs, struct run);
    bool all_built = true;
    for (size_t i = 0; i < BUFFER_COUNT(&findings->runs, struct run); i++) {
        bool follows_another = false;
        for (size_t j = i; j-- > 0 && !follows_another;)
            follows_another = request->copy || strcmp(runs[j].folder, runs[i].folder) == 0;
        all_built &= finish_run(crew, &runs[i], request, follows_another);
    }
    encode_dismiss_followers(crew);
    return all_built;
}

static struct request parse(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, {"jobs", required_argument, NULL, 'j'},
        {"snapshot", no_argument, NULL, 's'},     {"matched", no_argument, NULL, 'm'},
        {"force", no_argument, NULL, 'f'},        {0}};
    struct request request = {.jobs = helpers_core_count()};
    for (int option; (option = next_option(argc, argv, "o:j:", options)) != -1;) {
        request.snapshot |= option == 's';
        request.matched |= option == 'm';
        request.force |= option == 'f';
        if (option == 'o')
            request.copy = optarg;
        if (option == 'j')
            request.jobs = positive_number("--jobs", optarg);
    }
    if (optind == argc)
        usage_error("name the folder of the run");
    if (request.snapshot && !request.copy)
        usage_error("--snapshot needs -o COPY, since the job still owns its folder");
    if (request.snapshot && request.matched)
        usage_error("--matched needs a job that has ended, so it does not go with --snapshot");
    return request;
}

/* The journals are untouched until the archive is whole, so it is safe to give up at any point. */
static const struct helper_messages nothing_is_lost = {
    "a worker process was killed, perhaps for want of memory. The journals are unchanged: run the "
    "command again, perhaps with fewer --jobs",
    "papitrace: finish was interrupted. Nothing is lost: run it again\n",
    "papitrace: finish was told to stop, as at a job's time limit. Nothing is lost: run it again "
    "with more time, or outside the job\n"};

static int run(int argc, char **argv)
{
    struct request request = parse(argc, argv);
    char copy[PATH_MAX];
    if (request.copy && (!request.copy[0] || !path_make_absolute(copy, request.copy)))
        usage_error("-o needs a folder");
    request.copy = request.copy ? copy : NULL;
    signal(SIGXFSZ, SIG_IGN);

    struct crew crew = crew_of_one;
    struct findings findings = {0};
    helpers_explain_with(&nothing_is_lost);
    bool launched = helpers_join_launched(&crew);
    bool succeeded = crew.rank > 0 || find_runs(&findings, argv + optind);
    if (!launched) {
        uint32_t most_ranks = 1;
        for (size_t i = 0; i < BUFFER_COUNT(&findings.runs, struct run); i++)
            most_ranks = MAX_OF(most_ranks, BUFFER_ITEMS(&findings.runs, struct run)[i].ranks);
        crew = helpers_fork(MIN_OF(request.jobs, most_ranks));
    }
    if (crew.rank == 0)
        succeeded &= lead(&crew, &findings, &request);
    else
        encode_follow(&crew);
    runs_release(&findings);
    helpers_leave();
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command finish_command = {
    .name = "finish",
    .summary = "write the trace of a job that died, or that is still running",
    .usage = "[--snapshot] [-o COPY] [--matched] [--force] [-j JOBS] FOLDER...",
    .help = "Builds an archive for each unfinished run in or below the folders, and prints where\n"
            "each rank was last. It uses every core, or every rank under mpiexec. It may be\n"
            "interrupted and run again. Journals that could not all be read are kept in a\n"
            "journals-damaged-* folder; name that to try them again.\n\n"
            "  -o, --output COPY   write the archive there, and leave the journals as they are\n"
            "      --snapshot      read a job that is still running; needs -o\n"
            "      --matched       leave out the last messages and collectives, if they lack a\n"
            "                      partner. Scalasca needs that\n"
            "      --force         go ahead although the job seems to be running\n"
            "  -j, --jobs JOBS     use at most this many processes\n",
    .run = run};
