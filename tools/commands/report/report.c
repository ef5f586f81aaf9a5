/* papitrace report: where the time went, and why. */
#include "commands/report/coverage.h"

#include "analysis/trace_file.h"
#include "base/files.h"
#include "base/text.h"
#include "common/command.h"
#include "common/support.h"

#include <stdlib.h>

enum {
    TEXT_ROWS = 15
};

struct report report_of(const struct analysis *analysis, size_t quantity, size_t top)
{
    struct report report = {analysis,
                            findings_of(analysis),
                            derived_of(analysis->trace),
                            analysis_regions_by(analysis, quantity),
                            top,
                            0};
    size_t count = BUFFER_COUNT(&report.regions, uint32_t);
    report.regions_left_out = count - MIN_OF(count, top);
    report.regions.size -= report.regions_left_out * sizeof(uint32_t);
    return report;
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

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"sort", required_argument, NULL, 's'},
                                            {"top", required_argument, NULL, 't'},
                                            {"format", required_argument, NULL, 'f'},
                                            {"coverage", required_argument, NULL, 'c'},
                                            SELECTION_OPTIONS,
                                            {0}};
    struct selection selection = {0};
    const char *sort = "exclusive";
    const char *binary = NULL;
    enum report_format format = REPORT_TEXT;
    uint32_t top = 0;
    for (int option; (option = next_option(argc, argv, "", options)) != -1;) {
        selection_take_option(&selection, option, optarg);
        if (option == 's')
            sort = optarg;
        if (option == 'c')
            binary = optarg;
        if (option == 'f')
            format = (enum report_format)choose_word("--format", optarg, "text, json, csv, filter");
        if (option == 't' && (!name_number(optarg, "", &top) || top == 0))
            usage_error("--top takes a positive number, not \"%s\"", optarg);
    }
    if (binary && format == REPORT_FILTER)
        usage_error("--coverage gives text, json or csv");
    struct analysis analysis = {.trace = trace_open(only_operand(argc, argv)),
                                .selection = &selection};
    if (binary)
        return report_coverage(analysis.trace, binary, format);
    selection_resolve(&selection, analysis.trace);
    size_t quantity = quantity_named(analysis.trace, sort);
    analysis_run(&analysis);

    size_t usual_top = format == REPORT_TEXT ? TEXT_ROWS : SIZE_MAX;
    struct report report = report_of(&analysis, quantity, top ? top : usual_top);
    if (format == REPORT_TEXT)
        report_as_text(&report);
    else if (format == REPORT_JSON)
        report_as_json(&report, &(struct json){.out = stdout}, NULL);
    else if (format == REPORT_CSV)
        report_as_csv(&report);
    else
        report_as_filter(&report);
    return EXIT_SUCCESS;
}

const struct command report_command = {
    .name = "report",
    .summary = "say where the time went, and why",
    .usage = "[OPTION...] TRACE",
    .help =
        "Prints findings, a profile, the call tree, messages and waiting times. TRACE is a folder\n"
        "or an anchor file, from any OTF2 writer.\n\n"
        "      --sort KEY       exclusive (the default), inclusive, calls, name, or a counter\n"
        "      --top N          rows in each list; 15 in text, and otherwise all\n"
        "      --format FORMAT  text, json, csv for the profile alone, or filter for a\n"
        "                       PAPITRACE_FILTER file that leaves out the tiny regions\n"
        "      --coverage FILE  instead, list the instrumented functions of a binary that never "
        "ran\n" SELECTION_HELP,
    .run = run};
