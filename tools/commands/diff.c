/* papitrace diff: compares two runs region by region. */
#include "analysis/analysis.h"
#include "analysis/trace_file.h"
#include "common/command.h"
#include "common/terminal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A region below this share of the first run is mostly noise, and cannot fail the check. */
#define USUAL_FLOOR_PERCENT 1.0

struct change {
    const char *name;
    bool is_region, is_exempt;
    bool exists[2];
    double values[2], calls[2];
};

struct comparison {
    const char *counter;
    bool exclusive;
    struct buffer changes;
    struct map positions;
    double first_total;
    const char *incomplete; /* a trace that lacks events, or NULL */
};

static struct change *add_value(struct comparison *comparison, const char *name, bool is_region,
                                size_t side, double value)
{
    struct change *change = FIND_OR_ADD(&comparison->changes, &comparison->positions,
                                        hash_text(name) + is_region, struct change);
    change->name = name;
    change->is_region = is_region;
    change->exists[side] = true;
    change->values[side] = value;
    return change;
}

/* Starting and ending MPI take as long as the machine likes, so the run time is without them. */
static void add_whole(struct comparison *comparison, const struct analysis *analysis, size_t side)
{
    const struct trace *trace = analysis->trace;
    add_value(comparison, "(run time)", false, side,
              trace_seconds(trace, analysis_ticks(analysis) - analysis->start_and_end));
    add_value(comparison, analysis_region_name(analysis, OUTSIDE_REGIONS), false, side,
              trace_seconds(trace,
                            analysis->outside.total / MAX_OF(analysis->selection->rank_count, 1U)));
    comparison->first_total = side == 0 ? analysis_seconds(analysis) : comparison->first_total;
}

static void add_run(struct comparison *comparison, const char *path, size_t side)
{
    struct selection selection = {0};
    struct analysis analysis = {.trace = trace_open(path), .selection = &selection};
    const struct trace *trace = analysis.trace;
    selection_resolve(&selection, trace);
    size_t inclusive = comparison->counter
                           ? inclusive_of(analysis_counter_named(trace, comparison->counter))
                           : INCLUSIVE;
    analysis_run(&analysis);
    comparison->incomplete = trace->lacks_events ? path : comparison->incomplete;
    for (size_t i = 0; i < BUFFER_COUNT(&trace->notices, char *); i++) {
        char *notice = safe_for_terminal(BUFFER_ITEMS(&trace->notices, char *)[i]);
        fail("in %s the tracer noted: %s", path, notice);
        free(notice);
    }

    double scale = (comparison->counter ? 1 : trace_seconds(trace, 1)) / selection.rank_count;
    for (uint32_t region = 0; region < trace_count_regions(trace); region++) {
        const struct statistic *row = table_row(&analysis, &analysis.by_region, region);
        if (row->ranks == 0)
            continue;
        struct change *change = add_value(comparison, trace_regions(trace)[region].name, true, side,
                                          row[inclusive + comparison->exclusive].total * scale);
        change->is_exempt = region_is_start_or_end(&trace_regions(trace)[region]);
        change->calls[side] = row[CALLS].total;
        comparison->first_total += side == 0 ? row[inclusive + 1].total * scale : 0;
    }
    if (!comparison->counter)
        add_whole(comparison, &analysis, side);
}

static int by_size_of_change(const void *a, const void *b)
{
    const double *first = ((const struct change *)a)->values;
    const double *second = ((const struct change *)b)->values;
    double difference = fabs(first[1] - first[0]) - fabs(second[1] - second[0]);
    return (difference < 0) - (difference > 0);
}

static void print_change(const struct comparison *comparison, const struct change *change,
                         bool fails)
{
    for (size_t side = 0; side < 2; side++)
        print_cells("%10s", comparison->counter ? text_of_count(change->values[side]).text
                                                : text_of_duration(change->values[side]).text);
    if (!change->exists[0] || !change->exists[1])
        print_cells("%10s", change->exists[0] ? "gone" : "new");
    else if (change->values[0] > 0)
        print_cells("%+9.1f%%", 100 * (change->values[1] / change->values[0] - 1));
    else
        print_cells("%10s", "-");
    for (size_t side = 0; side < 2; side++)
        print_cells("%*s", side ? 8 : 11,
                    change->is_region ? text_of_count(change->calls[side]).text : "-");
    print_last_cell("%s%s", short_name(change->name), fails ? "  <- regression" : "");
}

static double parse_percent(const char *option, const char *text)
{
    char *rest = NULL;
    double amount = strtod(text, &rest);
    if (rest == text || (*rest && strcmp(rest, "%") != 0) || !(amount >= 0 && amount < 1e15))
        usage_error("%s takes a number that is not negative, not \"%s\"", option, text);
    return amount;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"fail-above", required_argument, NULL, 'f'},
                                            {"ignore-below", required_argument, NULL, 'i'},
                                            {"counter", required_argument, NULL, 'c'},
                                            {"exclusive", no_argument, NULL, 'e'},
                                            {"full-names", no_argument, NULL, 'n'},
                                            {0}};
    struct comparison comparison = {0};
    double limit = INFINITY;
    double floor_percent = USUAL_FLOOR_PERCENT;
    for (int option; (option = next_option(argc, argv, "", options)) != -1;) {
        limit = option == 'f' ? parse_percent("--fail-above", optarg) : limit;
        floor_percent = option == 'i' ? parse_percent("--ignore-below", optarg) : floor_percent;
        comparison.counter = option == 'c' ? optarg : comparison.counter;
        comparison.exclusive |= option == 'e';
        if (option == 'n')
            terminal_keep_full_names();
    }
    if (argc - optind != 2)
        usage_error("name two traces");
    add_run(&comparison, argv[optind], 0);
    add_run(&comparison, argv[optind + 1], 1);
    SORT(&comparison.changes, struct change, by_size_of_change);

    printf("%s %s, mean over ranks\n%10s%10s%10s%11s%8s  region\n",
           comparison.exclusive ? "Exclusive" : "Inclusive",
           comparison.counter ? comparison.counter : "time", "A", "B", "change", "calls in A",
           "in B");
    size_t regressions = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&comparison.changes, struct change); i++) {
        const struct change *change = &BUFFER_ITEMS(&comparison.changes, struct change)[i];
        bool fails = isfinite(limit) && change->values[1] > change->values[0] * (1 + limit / 100) &&
                     change->values[1] >= comparison.first_total * floor_percent / 100 &&
                     !change->is_exempt;
        regressions += fails;
        print_change(&comparison, change, fails);
    }
    fflush(stdout);
    if (isfinite(limit) && comparison.incomplete)
        return fail("the check fails, as %s lacks events. Record it again", comparison.incomplete);
    return regressions
               ? fail("%zu of the rows grew by more than %g%%, or are new", regressions, limit)
               : EXIT_SUCCESS;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "compare two runs by region",
    .usage = "[OPTION...] TRACE_A TRACE_B",
    .help =
        "Lists the run time, the time outside regions and each region's inclusive time in both\n"
        "runs, with the largest change first.\n\n"
        "      --fail-above PERCENT    exit with 1 if a row grew by more than this, or is new\n"
        "      --ignore-below PERCENT  rows that stay below this share of A pass [1]\n"
        "      --counter NAME          compare a counter, which is often steadier than time\n"
        "      --exclusive             leave out what happens in inner regions\n"
        "      --full-names            " FULL_NAMES_HELP,
    .run = run};
