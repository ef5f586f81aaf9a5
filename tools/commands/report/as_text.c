/* The report for a terminal. Names stand last in each row, so a long one moves no column. */
#include "commands/report/formats.h"

#include "base/text.h"
#include "commands/report/call_sites.h"
#include "commands/report/files.h"
#include "commands/report/functions.h"
#include "commands/report/whole_run.h"
#include "common/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    TREE_INDENT_MAX = 30
};

static void print_time(const struct report *report, double ticks)
{
    printf("%11s", text_of_duration(trace_seconds(report->analysis->trace, ticks)).text);
}

static void print_name(const char *name, int indent)
{
    printf("  %*s", indent, "");
    print_safely(stdout, name);
    putchar('\n');
}

static void print_rest(size_t left_out, const char *things)
{
    if (left_out > 0)
        printf("  and %zu more %s; --top shows more\n", left_out, things);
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
    if (trace->run.job[0] || trace->run.cpu_model[0] || trace->run.mpi[0]) {
        print_safely(stdout, line);
        putchar('\n');
    }
    buffer_release(&hosts);
}

static void print_summary(const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    const struct trace *trace = analysis->trace;
    if (trace->status.size > 0)
        puts("The job did not run to its end. When it was last seen:");
    for (size_t i = 0; i < BUFFER_COUNT(&trace->status, char *); i++) {
        print_safely(stdout, BUFFER_ITEMS(&trace->status, char *)[i]);
        fputs(i + 1 < BUFFER_COUNT(&trace->status, char *) ? "\n" : "\n\n", stdout);
    }
    print_safely(stdout, trace->description[0] ? trace->description : trace->anchor);
    printf("\n%s on %u of %u ranks, %llu visits to regions\n",
           text_of_duration(analysis_seconds(analysis)).text, analysis->selection->rank_count,
           trace_count_processes(trace), (unsigned long long)analysis->visits);
    print_circumstances(trace);
    putchar('\n');
    for (size_t i = 0; i < BUFFER_COUNT(&report->findings.lines, char *); i++) {
        fputs("- ", stdout);
        print_safely(stdout, BUFFER_ITEMS(&report->findings.lines, char *)[i]);
        putchar('\n');
    }
}

static void print_time_heading(const struct report *report, const char *title)
{
    printf("\n%s\n%12s%11s%11s", title, "calls", "inclusive", "exclusive");
    if (report->analysis->selection->rank_count > 1)
        printf("%11s%11s%11s%9s", "excl. min", "mean", "max", "on rank");
    puts("  region");
}

static void print_time_row(const struct report *report, const struct statistic *row,
                           const char *name, int indent)
{
    uint32_t ranks = report->analysis->selection->rank_count;
    printf("%12.0f", row[CALLS].total);
    print_time(report, row[INCLUSIVE].total);
    print_time(report, row[EXCLUSIVE].total);
    if (ranks > 1) {
        print_time(report, row[EXCLUSIVE].minimum);
        print_time(report, row[EXCLUSIVE].total / ranks);
        print_time(report, row[EXCLUSIVE].maximum);
        printf("%9u", row[EXCLUSIVE].busiest);
    }
    print_name(name, indent);
}

static const struct statistic *listed_row(const struct report *report, size_t line,
                                          const char **name)
{
    uint32_t region = BUFFER_ITEMS(&report->regions, uint32_t)[line];
    *name = trace_regions(report->analysis->trace)[region].name;
    return table_row(report->analysis, &report->analysis->by_region, region);
}

static void print_count(double count)
{
    printf(count == floor(count) || fabs(count) > 1e5 ? "%16.0f" : "%16.6g", count);
}

static void print_counter(const struct report *report, uint32_t counter)
{
    const struct analysis *analysis = report->analysis;
    const struct reading *reading = &analysis->readings[counter];
    uint32_t ranks = analysis->selection->rank_count;
    putchar('\n');
    print_safely(stdout, trace_counters(analysis->trace)[counter].name);
    fputs(" [", stdout);
    print_safely(stdout, trace_counters(analysis->trace)[counter].unit);
    if (!trace_counters(analysis->trace)[counter].accumulates) {
        printf("]: %llu readings from %g to %g, mean %g%s\n", (unsigned long long)reading->count,
               reading->minimum, reading->maximum,
               reading->count ? reading->sum / (double)reading->count : 0,
               timeline_caveat(analysis).text);
        return;
    }
    putchar(']');
    if (analysis->sources[counter].has_meters)
        printf(": %.15g in all on locations that have no regions",
               analysis->sources[counter].metered);
    putchar('\n');
    if (!analysis_is_by_region(analysis, counter))
        return;
    printf("%16s%16s", "inclusive", "exclusive");
    if (ranks > 1)
        printf("%16s%16s%16s", "excl. min", "mean", "max");
    puts("  region");
    for (size_t line = 0; line < BUFFER_COUNT(&report->regions, uint32_t); line++) {
        const char *name;
        const struct statistic *row = listed_row(report, line, &name) + inclusive_of(counter);
        const double counts[] = {row[0].total, row[1].total, row[1].minimum, row[1].total / ranks,
                                 row[1].maximum};
        for (size_t i = 0; i < (ranks > 1 ? COUNT_OF(counts) : 2); i++)
            print_count(counts[i]);
        print_name(name, 0);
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
    for (size_t line = 0; line < BUFFER_COUNT(&report->regions, uint32_t); line++) {
        const char *name;
        const struct statistic *row = listed_row(report, line, &name);
        for (size_t i = 0; i < count; i++) {
            int width = MAX_OF((int)strlen(derived[i].name), DERIVED_WIDTH_MIN);
            double value = derived_value(&derived[i], row);
            if (isnan(value))
                printf("  %*s", width, "-");
            else if (value == 0 || (fabs(value) >= 1e-3 && fabs(value) < 1e5))
                printf("  %*.3f", width, value);
            else
                printf("  %*.3e", width, value);
        }
        print_name(name, 0);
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

/* No child outlasts its parent, so the longest paths form a tree by themselves. */
static void print_tree(const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    uint32_t total = analysis_node_count(analysis);
    uint32_t *order = allocate(total, sizeof *order);
    size_t visited = 0;
    for (uint32_t node = 0; node < total; node++)
        if (table_row(analysis, &analysis->by_node, node)->ranks > 0)
            order[visited++] = node;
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
                       2 * (int)MIN_OF(analysis_node(analysis, node)->depth, TREE_INDENT_MAX));
        uint32_t next = first_child[node];
        for (; !next && node != NONE; node = analysis_node(analysis, node)->parent)
            next = next_sibling[node];
        node = next - 1;
    }
    print_rest(visited - shown, "call paths");
    free(next_sibling);
    free(first_child);
    free(order);
}

static void print_communication(const struct report *report)
{
    const struct communication *communication = &report->analysis->communication;
    size_t pairs = BUFFER_COUNT(&communication->traffic, struct traffic);
    size_t waits = BUFFER_COUNT(&report->analysis->waits.list, struct wait);
    char size[SIZE_TEXT_MAX];
    if (communication->messages > 0)
        printf("\n%llu messages, %s\n%8s%8s%12s%16s\n", (unsigned long long)communication->messages,
               text_of_size(size, communication->bytes), "from", "to", "messages", "bytes");
    for (size_t i = 0; i < MIN_OF(pairs, report->top); i++) {
        const struct traffic *traffic = &BUFFER_ITEMS(&communication->traffic, struct traffic)[i];
        printf("%8u%8u%12llu%16llu\n", traffic->from, traffic->to,
               (unsigned long long)traffic->messages, (unsigned long long)traffic->bytes);
    }
    print_rest(pairs - MIN_OF(pairs, report->top), "pairs");

    if (waits > 0)
        printf("\nWaiting%s%s\n%11s%13s%10s  in\n", timeline_caveat(report->analysis).text,
               report->analysis->timeline_share < 1 && report->analysis->uses_profile &&
                       report->analysis->waits.ticks[WAIT_OPENMP_BARRIER]
                   ? "; in OpenMP barriers, all of it"
                   : "",
               "lost", "kind", "for rank");
    struct buffer path = {0};
    for (size_t i = 0; i < MIN_OF(waits, report->top); i++) {
        const struct wait *wait = &BUFFER_ITEMS(&report->analysis->waits.list, struct wait)[i];
        buffer_clear(&path);
        analysis_path(report->analysis, wait->node, " > ", &path);
        print_time(report, (double)wait->ticks);
        printf("%13s", wait_words[wait->kind].label);
        wait->culprit == NONE ? printf("%10s", "-") : printf("%10u", wait->culprit);
        print_name((char *)path.data, 0);
    }
    print_rest(waits - MIN_OF(waits, report->top), "causes");
    buffer_release(&path);
}

void report_as_text(const struct report *report)
{
    print_summary(report);
    functions_as_text(report->analysis, report->top);
    if (report->regions.size == 0 && report->analysis->samples.count > 0)
        return;
    print_time_heading(report, "Regions");
    for (size_t line = 0; line < BUFFER_COUNT(&report->regions, uint32_t); line++) {
        const char *name;
        const struct statistic *row = listed_row(report, line, &name);
        print_time_row(report, row, name, 0);
    }
    print_rest(report->regions_left_out, "regions");
    for (uint32_t counter = 0; counter < trace_count_counters(report->analysis->trace); counter++)
        print_counter(report, counter);
    if (report->derived.size > 0)
        print_derived(report);
    print_tree(report);
    call_sites_as_text(report->analysis, report->top);
    files_as_text(report->analysis, report->top);
    print_communication(report);
    whole_run_as_text(report->analysis, report->top);
}
