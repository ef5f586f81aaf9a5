/* papitrace report: where the time went, and why. */
#include "commands/report/coverage.h"

#include "analysis/trace_file.h"
#include "base/text.h"
#include "commands/report/summary.h"
#include "common/command.h"
#include "common/helpers.h"
#include "common/terminal.h"
#include "job/launch.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    TEXT_ROWS = 15,
    SLOWEST_VISITS = 10
};

struct report report_of(const struct analysis *analysis, size_t quantity, size_t top)
{
    return (struct report){analysis,
                           findings_of(analysis),
                           summary_of(analysis),
                           notes_of(analysis),
                           derived_of(analysis->trace),
                           analysis_regions_by(analysis, quantity),
                           top,
                           quantity,
                           NULL};
}

static size_t quantity_named(const struct trace *trace, const char *name)
{
    if (text_equal_nocase(name, "exclusive") || text_equal_nocase(name, "exclusive_seconds") ||
        text_equal_nocase(name, "time"))
        return EXCLUSIVE;
    if (text_equal_nocase(name, "inclusive") || text_equal_nocase(name, "inclusive_seconds"))
        return INCLUSIVE;
    if (text_equal_nocase(name, "calls"))
        return CALLS;
    if (text_equal_nocase(name, "name"))
        return SIZE_MAX;
    if (analysis_find_counter(trace, name) == NONE)
        fail("--sort takes exclusive, inclusive, calls, name or a counter");
    return inclusive_of(analysis_counter_named(trace, name)) + 1;
}

struct request {
    const char *trace, *sort, *binary, *region;
    enum report_format format;
    uint32_t top, jobs;
};

static struct request parse(int argc, char **argv, struct selection *selection)
{
    static const struct option options[] = {{"sort", required_argument, NULL, 's'},
                                            {"top", required_argument, NULL, 't'},
                                            {"format", required_argument, NULL, 'f'},
                                            {"coverage", required_argument, NULL, 'c'},
                                            {"region", required_argument, NULL, 'r'},
                                            {"full-names", no_argument, NULL, 'n'},
                                            {"jobs", required_argument, NULL, 'j'},
                                            SELECTION_OPTIONS,
                                            {0}};
    struct request request = {.sort = "exclusive"};
    for (int option; (option = next_option(argc, argv, "j:", options)) != -1;) {
        selection_take_option(selection, option, optarg);
        request.sort = option == 's' ? optarg : request.sort;
        request.binary = option == 'c' ? optarg : request.binary;
        request.region = option == 'r' ? optarg : request.region;
        request.top = option == 't' ? positive_number("--top", optarg) : request.top;
        request.jobs = option == 'j' ? positive_number("--jobs", optarg) : request.jobs;
        if (option == 'f')
            request.format =
                (enum report_format)choose_word("--format", optarg, "text, json, csv, filter");
        if (option == 'n')
            terminal_keep_full_names();
    }
    if (request.binary && request.format == REPORT_FILTER)
        usage_error("--coverage gives text, json or csv");
    if (request.region && (request.binary || request.format > REPORT_JSON))
        usage_error("--region gives text or json. For a table of visits, use papitrace export");
    request.trace = only_operand(argc, argv);
    return request;
}

/* Ranks that were given different traces or selections would merge nonsense. */
static void require_same_request(const struct crew *crew, const struct analysis *analysis)
{
    const struct selection *selection = analysis->selection;
    const uint64_t facts[] = {analysis->trace->start,
                              analysis->trace->length,
                              analysis->trace->event_count,
                              selection->from,
                              selection->to,
                              hash_bytes(selection->ranks, trace_count_processes(analysis->trace))};
    uint64_t own = hash_bytes(facts, sizeof facts);
    if (crew_all(crew, crew_maximum(crew, own) == own))
        return;
    if (crew->rank == 0)
        fail("under a launcher the ranks share one report, so all need the same trace and options");
    helpers_leave();
    exit(EXIT_USAGE);
}

static int run(int argc, char **argv)
{
    struct selection selection = {0};
    struct request request = parse(argc, argv, &selection);
    struct crew crew = crew_of_one;

    /* A report that one rank of a job starts for itself has no partners to wait for. */
    bool is_launched = launch_launcher_pid() == getppid() && helpers_join_launched(&crew);
    if (is_launched && (request.binary || request.region)) {
        helpers_leave();
        if (crew.rank > 0)
            return EXIT_SUCCESS;
        is_launched = false;
    }
    struct analysis analysis = {.trace = trace_open(request.trace),
                                .selection = &selection,
                                .jobs = request.jobs,
                                .launched = is_launched ? &crew : NULL};
    if (request.binary)
        return report_coverage(analysis.trace, request.binary, request.format);
    selection_resolve(&selection, analysis.trace);
    size_t quantity = quantity_named(analysis.trace, request.sort);
    if (is_launched)
        require_same_request(&crew, &analysis);
    struct iterations *visits = request.region
                                    ? iterations_follow(&analysis, request.region,
                                                        request.top ? request.top : SLOWEST_VISITS)
                                    : NULL;
    analysis_run(&analysis);

    size_t usual_top = request.format == REPORT_TEXT ? TEXT_ROWS : SIZE_MAX;
    struct report report = report_of(&analysis, quantity, request.top ? request.top : usual_top);
    if (visits)
        iterations_conclude(visits);
    report.visits = visits;
    void (*const formats[])(const struct report *) = {[REPORT_TEXT] = report_as_text,
                                                      [REPORT_CSV] = report_as_csv,
                                                      [REPORT_FILTER] = report_as_filter};
    if (request.format == REPORT_JSON)
        report_as_json(&report, &(struct json){.out = stdout}, NULL);
    else
        formats[request.format](&report);
    return EXIT_SUCCESS;
}

const struct command report_command = {
    .name = "report",
    .summary = "say where the time went, and what to fix",
    .usage = "[OPTION...] TRACE",
    .help =
        "Prints what to fix, a profile, the call tree, the critical path, waits and their causes,\n"
        "and messages. TRACE is a folder or an anchor file, from any OTF2 writer. It uses every\n"
        "core, or every rank under mpiexec.\n\n"
        "      --region NAME    instead, one region in depth: percentiles, slowest visits, drift\n"
        "      --full-names     " FULL_NAMES_HELP
        "  -j, --jobs JOBS      read with this many processes\n"
        "      --sort KEY       exclusive (the default), inclusive, calls, name, or a counter\n"
        "      --top N          rows in each list; 15 in text, and otherwise all\n"
        "      --format FORMAT  text, json, csv for the profile alone, or filter for a\n"
        "                       PAPITRACE_FILTER file that leaves out the tiny regions\n"
        "      --coverage FILE  instead, list the instrumented functions of a binary that never "
        "ran\n" SELECTION_HELP,
    .run = run};
