/* The report for a terminal. Names stand last in each row, so a long one moves no column. */
#include "commands/report/formats.h"

#include "base/text.h"
#include "commands/report/call_sites.h"
#include "commands/report/dependencies.h"
#include "commands/report/files.h"
#include "commands/report/functions.h"
#include "commands/report/whole_run.h"
#include "commands/report/wording.h"
#include "common/terminal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    TREE_INDENT_MAX = 30
};

static void print_time(const struct report *report, int width, double ticks)
{
    print_cells("%*s", width, duration_of(report->analysis, ticks).text);
}

static void print_lines(const char *bullet, const struct buffer *lines)
{
    for (size_t i = 0; i < BUFFER_COUNT(lines, char *); i++)
        print_sentence(bullet, "%s", BUFFER_ITEMS(lines, char *)[i]);
}

static void print_circumstances(const struct trace *trace)
{
    struct buffer hosts = trace_hosts(trace);
    size_t count = BUFFER_COUNT(&hosts, char *);
    char line[1024] = "";
    if (trace->run.job[0])
        text_append(line, sizeof line, "Job %.200s, ", trace->run.job);
    text_append(line, sizeof line, "%zu node%s", count, count == 1 ? "" : "s");
    if (trace->run.cpu_model[0])
        text_append(line, sizeof line, " with %.200s", trace->run.cpu_model);
    if (trace->run.mpi[0])
        text_append(line, sizeof line, ", %.200s", trace->run.mpi);
    if (trace->run.job[0] || trace->run.cpu_model[0] || trace->run.mpi[0])
        print_sentence("", "%s", line);
    buffer_release(&hosts);
}

static void print_heading(const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    const struct trace *trace = analysis->trace;
    if (trace->status.size > 0) {
        puts("The job did not run to its end. When it was last seen:");
        print_lines("", &trace->status);
        putchar('\n');
    }
    print_sentence("", "%s", trace->description[0] ? trace->description : trace->anchor);
    printf("%s on %u of %u ranks, %s visits to regions\n",
           text_of_duration(analysis_seconds(analysis)).text, analysis->selection->rank_count,
           trace_count_processes(trace), text_of_count((double)analysis->visits).text);
    print_circumstances(trace);
    putchar('\n');
}

static void print_findings(const struct report *report)
{
    if (report->findings.size == 0)
        puts(NOTHING_FOUND);
    for (size_t i = 0; i < BUFFER_COUNT(&report->findings, struct finding); i++) {
        char number[8];
        text_format(number, sizeof number, "%zu. ", i + 1);
        print_sentence(number, "%s", BUFFER_ITEMS(&report->findings, struct finding)[i].text);
    }
    putchar('\n');
    print_lines("", &report->summary);
}

static void print_time_heading(const struct report *report, const char *title)
{
    printf("\n%s\n%9s%10s%10s%8s", title, "calls", "inclusive", "exclusive", "of run");
    if (report->analysis->selection->rank_count > 1 && terminal_is_wide())
        printf("%9s%9s", "min", "mean");
    if (report->analysis->selection->rank_count > 1)
        printf("%9s%8s", "max", "on rank");
    puts("  region");
}

static void print_times(const struct report *report, double inclusive,
                        const struct statistic *exclusive)
{
    uint32_t ranks = report->analysis->selection->rank_count;
    print_time(report, 10, inclusive);
    print_time(report, 10, exclusive->total);
    print_cells("%7.1f%%", 100 * analysis_share(report->analysis, exclusive->total));
    if (ranks > 1 && terminal_is_wide()) {
        print_time(report, 9, exclusive->minimum);
        print_time(report, 9, exclusive->total / ranks);
    }
    if (ranks > 1) {
        print_time(report, 9, exclusive->maximum);
        print_cells("%8u", exclusive->busiest);
    }
}

static void print_time_row(const struct report *report, const struct statistic *row,
                           const char *name, int indent)
{
    print_cells("%9s", text_of_count(row[CALLS].total).text);
    print_times(report, row[INCLUSIVE].total, &row[EXCLUSIVE]);
    print_last_cell("%*s%s", indent, "", short_name(name));
}

static const struct statistic *listed_row(const struct report *report, size_t line,
                                          const char **name)
{
    uint32_t region = BUFFER_ITEMS(&report->regions, uint32_t)[line];
    *name = short_name(trace_regions(report->analysis->trace)[region].name);
    return table_row(report->analysis, &report->analysis->by_region, region);
}

/* The row for the time outside regions takes its place by time, and otherwise comes last. */
static void print_regions(const struct report *report)
{
    const struct statistic *outside = &report->analysis->outside;
    bool is_by_time = report->quantity == INCLUSIVE || report->quantity == EXCLUSIVE;
    print_time_heading(report, "Regions");
    for (size_t line = 0; line <= report_count_regions(report); line++) {
        const char *name = NULL;
        const struct statistic *row =
            line < report_count_regions(report) ? listed_row(report, line, &name) : NULL;
        if (outside && (!row || (is_by_time && outside->total > row[report->quantity].total))) {
            print_cells("%9s", "-");
            print_times(report, outside->total, outside);
            print_last_cell("%s", analysis_region_name(report->analysis, OUTSIDE_REGIONS));
            outside = NULL;
        }
        if (row)
            print_time_row(report, row, name, 0);
    }
    print_rest(BUFFER_COUNT(&report->regions, uint32_t), report->top, "regions");
}

static void print_counter(const struct report *report, uint32_t counter)
{
    const struct analysis *analysis = report->analysis;
    const struct reading *reading = &analysis->readings[counter];
    uint32_t ranks = analysis->selection->rank_count;
    const struct trace_counter *about = &trace_counters(analysis->trace)[counter];
    putchar('\n');
    if (!about->accumulates)
        print_sentence("", "%s [%s]: %llu readings from %g to %g, mean %g%s", about->name,
                       about->unit, (unsigned long long)reading->count, reading->minimum,
                       reading->maximum, reading->count ? reading->sum / (double)reading->count : 0,
                       timeline_caveat(analysis).text);
    else if (analysis->sources[counter].has_meters)
        print_sentence("", "%s [%s]: %s in all on locations that have no regions", about->name,
                       about->unit, text_of_count(analysis->sources[counter].metered).text);
    else
        print_sentence("", "%s [%s]", about->name, about->unit);
    if (!analysis_is_by_region(analysis, counter))
        return;
    printf("%11s%11s", "inclusive", "exclusive");
    if (ranks > 1)
        printf("%11s%11s%11s", "excl. min", "mean", "max");
    puts("  region");
    for (size_t line = 0; line < report_count_regions(report); line++) {
        const char *name;
        const struct statistic *row = listed_row(report, line, &name) + inclusive_of(counter);
        const double counts[] = {row[0].total, row[1].total, row[1].minimum, row[1].total / ranks,
                                 row[1].maximum};
        for (size_t i = 0; i < (ranks > 1 ? COUNT_OF(counts) : 2); i++)
            print_cells("%11s", text_of_count(counts[i]).text);
        print_last_cell("%s", name);
    }
}

enum {
    DERIVED_WIDTH_MIN = 10
};

static void print_derived(const struct report *report)
{
    const struct derived *derived = BUFFER_ITEMS(&report->derived, struct derived);
    size_t count = BUFFER_COUNT(&report->derived, struct derived);
    puts("\nDerived from exclusive counts");
    for (size_t i = 0; i < count; i++)
        printf("  %*s", DERIVED_WIDTH_MIN, derived[i].name);
    puts("  region");
    for (size_t line = 0; line < report_count_regions(report); line++) {
        const char *name;
        const struct statistic *row = listed_row(report, line, &name);
        for (size_t i = 0; i < count; i++) {
            int width = MAX_OF((int)strlen(derived[i].name), DERIVED_WIDTH_MIN);
            double value = derived_value(&derived[i], row);
            if (isnan(value))
                print_cells("  %*s", width, "-");
            else if (value == 0 || (fabs(value) >= 1e-3 && fabs(value) < 1e5))
                print_cells("  %*.3f", width, value);
            else
                print_cells("  %*.3e", width, value);
        }
        print_last_cell("%s", name);
    }
}

static int by_inclusive_time(const void *a, const void *b, void *context)
{
    const struct analysis *analysis = context;
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    double difference = table_row(analysis, &analysis->by_node, first)[INCLUSIVE].total -
                        table_row(analysis, &analysis->by_node, second)[INCLUSIVE].total;
    if (difference != 0)
        return difference > 0 ? -1 : 1;
    return first < second ? -1 : 1;
}

/* The tree of one region has its callers and all that it calls. */
static bool *nodes_to_show(const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    uint32_t count = analysis_node_count(analysis);
    bool *shown = allocate(count, sizeof *shown);
    for (uint32_t index = 0; index < count; index++) {
        const struct node *node = analysis_node(analysis, index);
        bool is_below_shown = node->parent != NONE && shown[node->parent];
        shown[index] = report->visits
                           ? is_below_shown || node->region == iterations_region(report->visits)
                           : (is_below_shown || node->parent == NONE) &&
                                 !analysis_sets_apart(analysis, node->region);
    }
    for (uint32_t index = count; index-- > 0;)
        if (shown[index] && analysis_node(analysis, index)->parent != NONE)
            shown[analysis_node(analysis, index)->parent] = true;
    return shown;
}

/* No child outlasts its parent, so the longest paths form a tree by themselves. */
static void print_tree(const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    uint32_t total = analysis_node_count(analysis);
    uint32_t *order = allocate(total, sizeof *order);
    bool *is_wanted = nodes_to_show(report);
    size_t visited = 0;
    for (uint32_t node = 0; node < total; node++)
        if (is_wanted[node] && table_row(analysis, &analysis->by_node, node)->ranks > 0)
            order[visited++] = node;
    free(is_wanted);
    qsort_r(order, visited, sizeof *order, by_inclusive_time, (void *)analysis);
    size_t shown = report->top < visited / 2 ? 2 * report->top : visited;

    /* Links hold a node plus one. The roots are the children of the extra last entry. */
    uint32_t *first_child = allocate(total + 1, sizeof *first_child);
    uint32_t *next_sibling = allocate(total, sizeof *next_sibling);
    for (size_t i = shown; i-- > 0;) {
        uint32_t parent = MIN_OF(analysis_node(analysis, order[i])->parent, total);
        next_sibling[order[i]] = first_child[parent];
        first_child[parent] = order[i] + 1;
    }
    print_time_heading(report, "Call tree");
    for (uint32_t node = first_child[total] - 1; node != NONE;) {
        print_time_row(report, table_row(analysis, &analysis->by_node, node),
                       analysis_node_name(analysis, node),
                       (1 + terminal_is_wide()) *
                           (int)MIN_OF(analysis_node(analysis, node)->depth, TREE_INDENT_MAX));
        uint32_t next = first_child[node];
        for (; !next && node != NONE; node = analysis_node(analysis, node)->parent)
            next = next_sibling[node];
        node = next - 1;
    }
    print_rest(visited, shown, "call paths");
    free(next_sibling);
    free(first_child);
    free(order);
}

static void print_counters(const struct report *report)
{
    for (uint32_t counter = 0; counter < trace_count_counters(report->analysis->trace); counter++)
        print_counter(report, counter);
    if (report->derived.size > 0)
        print_derived(report);
}

static void print_one_region(const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    uint32_t region = iterations_region(report->visits);
    const struct statistic *row = table_row(analysis, &analysis->by_region, region);
    print_sentence("", "%s takes %s, %.1f%% of the run, with what it calls.",
                   phrase_of_region(analysis, region, NULL).text,
                   duration_of(analysis, row[INCLUSIVE].total).text,
                   100 * analysis_share(analysis, row[INCLUSIVE].total));
    iterations_as_text(report->visits);
    print_tree(report);
    print_counters(report);
    waiting_as_text(analysis, region, report->top);
}

static void print_sections(const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    print_findings(report);
    functions_as_text(analysis, report->top);
    if (report->regions.size == 0 && analysis->samples.count > 0)
        return;
    print_regions(report);
    print_counters(report);
    print_tree(report);
    waiting_as_text(analysis, NONE, report->top);
    call_sites_as_text(analysis, report->top);
    files_as_text(analysis, report->top);
    messages_as_text(analysis, report->top);
    whole_run_as_text(analysis, report->top);
}

void report_as_text(const struct report *whole)
{
    struct report report = *whole;
    report.regions = (struct buffer){0};
    for (size_t i = 0; i < BUFFER_COUNT(&whole->regions, uint32_t); i++) {
        uint32_t region = BUFFER_ITEMS(&whole->regions, uint32_t)[i];
        if (whole->visits ? region == iterations_region(whole->visits)
                          : !analysis_sets_apart(whole->analysis, region))
            *PUSH(&report.regions, uint32_t) = region;
    }
    print_heading(&report);
    report.visits ? print_one_region(&report) : print_sections(&report);
    if (report.notes.size > 0)
        puts("\nNotes");
    print_lines("- ", &report.notes);
    buffer_release(&report.regions);
}
