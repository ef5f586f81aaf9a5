/* papitrace status: where the ranks of a job are, and what keeps them there. */
#include "commands/status/formats.h"

#include "analysis/trace_file.h"
#include "base/files.h"
#include "base/text.h"
#include "commands/finish/liveness.h"
#include "common/command.h"
#include "common/support.h"
#include "folder/folder.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    WATCH_SECONDS = 2
};

/* A running job comes before a dead one, a parent before its forked children, and then the newer.
 */
static const struct run *choose_run(const struct findings *findings)
{
    const struct run *chosen = NULL;
    int best = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&findings->runs, struct run); i++) {
        const struct run *run = &BUFFER_ITEMS(&findings->runs, struct run)[i];
        bool is_child = strstr(run->folder, "/" CHILDREN_DIRECTORY "/");
        int merit =
            2 * run_seems_alive(run) + !is_child - (is_child && findings->finished_count > 0);
        if (merit >= best) {
            best = merit;
            chosen = run;
        }
    }
    return chosen;
}

static void clear_screen(bool wanted)
{
    if (wanted && isatty(STDOUT_FILENO))
        fputs("\033[H\033[2J", stdout);
}

/* True if the job is still running. */
static bool show(const char *given, bool as_json, bool clears)
{
    char folder[PATH_MAX];
    struct findings findings = {.only_looks = true};
    if (path_make_absolute(folder, given) && path_exists(folder, "."))
        runs_find(&findings, folder);
    if (findings.failed)
        exit(EXIT_FAILURE);
    const struct run *run = choose_run(&findings);
    struct look look = {0};
    if (run)
        look_at(&look, run);
    clear_screen(clears);
    size_t count = BUFFER_COUNT(&findings.runs, struct run) + findings.finished_count;
    if (run && count > 1)
        fail("note: showing %s, one of %zu runs here. To see all: papitrace list %s", run->folder,
             count, text_for_shell(given).text);
    if (run)
        (as_json ? status_as_json : status_as_text)(&look);
    else
        (as_json ? finished_as_json : finished_as_text)(trace_open(given));
    look_release(&look);
    runs_release(&findings);
    return look.is_alive;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"watch", no_argument, NULL, 'w'}, {"format", required_argument, NULL, 'f'}, {0}};
    bool watches = false;
    bool as_json = false;
    for (int option; (option = next_option(argc, argv, "", options)) != -1;) {
        watches |= option == 'w';
        if (option == 'f')
            as_json = choose_word("--format", optarg, "text, json") == 1;
    }
    const char *folder = only_operand(argc, argv);
    while (show(folder, as_json, watches && !as_json) && watches && fflush(stdout) == 0)
        sleep(WATCH_SECONDS);
    return EXIT_SUCCESS;
}

const struct command status_command = {
    .name = "status",
    .summary = "show where the ranks of a running or dead job are, and why they wait",
    .usage = "[--watch] [--format FORMAT] FOLDER",
    .help = "Groups the ranks by where they are, says what each waits for, names the cause of a\n"
            "deadlock, and lists the top regions so far. It changes nothing.\n\n"
            "      --watch          look again every two seconds, until the job has ended\n"
            "      --format FORMAT  text or json\n",
    .run = run};
