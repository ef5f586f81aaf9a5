/* papitrace export: writes a trace in another tool's format. */
#include "commands/export/formats.h"

#include "analysis/trace_file.h"
#include "common/command.h"
#include "common/output_file.h"
#include "common/support.h"

#include <stdlib.h>
#include <string.h>

enum format {
    PERFETTO,
    FOLDED,
    PAPI_HL,
    CSV,
    NO_FORMAT
};

static void note_gap(const struct trace *trace, const struct selection *selection, bool has_totals)
{
    if (trace->gap_to > selection->from && trace->gap_from < selection->to &&
        (!has_totals || selection->from_text || selection->to_text))
        fail("note: this export has only the timeline, which covers %.3g%% of the run. For the "
             "totals "
             "of all of it, use --format folded or --table paths, without --from and --to",
             100 * (1 - (double)(trace->gap_to - trace->gap_from) / (double)trace->length));
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"format", required_argument, NULL, 'f'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"counter", required_argument, NULL, 'c'},
                                            {"counter-args", no_argument, NULL, 'a'},
                                            {"table", required_argument, NULL, 't'},
                                            SELECTION_OPTIONS,
                                            {0}};
    struct selection selection = {0};
    size_t format = NO_FORMAT;
    size_t table = NO_TABLE;
    const char *output = NULL;
    const char *counter = NULL;
    bool has_counter_args = false;
    for (int option; (option = next_option(argc, argv, "o:", options)) != -1;) {
        selection_take_option(&selection, option, optarg);
        format = option == 'f' ? choose_word("--format", optarg, "perfetto, folded, papi-hl, csv")
                               : format;
        table = option == 't' ? choose_word("--table", optarg, TABLE_NAMES) : table;
        output = option == 'o' ? optarg : output;
        counter = option == 'c' ? optarg : counter;
        has_counter_args |= option == 'a';
    }
    format = format == NO_FORMAT && table != NO_TABLE ? CSV : format;
    if (format == NO_FORMAT)
        usage_error("choose --format perfetto, folded, papi-hl or csv");
    if ((format == CSV) != (table != NO_TABLE))
        usage_error("--format csv goes with --table, and one of " TABLE_NAMES);
    if (counter && format != FOLDED)
        usage_error("--counter is for the folded format; the others hold every counter");
    if (has_counter_args && format != PERFETTO)
        usage_error("--counter-args is for the perfetto format");
    const struct trace *trace = trace_open(only_operand(argc, argv));
    selection_resolve(&selection, trace);

    note_gap(trace, &selection, format == FOLDED || table == TABLE_PATHS);

    if (format == PAPI_HL) {
        output = output ? output : "papi_hl_output";
        export_papi_hl(trace, &selection, output);
        printf("Written to %s\n", output);
        return EXIT_SUCCESS;
    }
    FILE *out = output_begin(output ? output : "-");
    if (format == PERFETTO)
        export_perfetto(trace, &selection, has_counter_args, out);
    else if (format == CSV)
        export_table(trace, &selection, (enum table_kind)table, out);
    else
        export_folded(trace, &selection, counter, out);
    output_commit(out);
    return EXIT_SUCCESS;
}

const struct command export_command = {
    .name = "export",
    .summary = "convert a trace for pandas, Perfetto, flame graphs or PAPI's scripts",
    .usage = "--format FORMAT [OPTION...] TRACE",
    .help =
        "      --format FORMAT  perfetto (JSON with counters and flows), folded (stacks for flame\n"
        "                       graphs), papi-hl (the JSON of PAPI's high-level API), or csv\n"
        "      --table TABLE    for csv: " TABLE_NAMES "\n"
        "  -o, --output PATH    a file instead of standard output; for papi-hl, a folder instead\n"
        "                       of papi_hl_output\n"
        "      --counter-args   for perfetto: give each slice its counts, which makes speedscope\n"
        "                       list every visit apart\n"
        "      --counter NAME   weigh folded stacks by a counter, not by "
        "nanoseconds\n" SELECTION_HELP,
    .run = run};
