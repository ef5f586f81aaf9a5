/* The report as JSON and as CSV. */
#include "commands/report/formats.h"

#include "base/compiler.h"
#include "commands/report/call_sites.h"
#include "commands/report/dependencies.h"
#include "commands/report/files.h"
#include "commands/report/functions.h"
#include "commands/report/overhead.h"
#include "commands/report/whole_run.h"
#include "common/csv.h"
#include "common/support.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void put_spread(const struct report *report, struct json *json, const char *key,
                       const struct statistic *statistic, double scale)
{
    json_open(json, key, '{');
    json_number(json, "min", statistic->minimum * scale);
    json_number(json, "mean", statistic->total * scale / report->analysis->selection->rank_count);
    json_number(json, "max", statistic->maximum * scale);
    json_number(json, "max_rank", statistic->busiest);
    json_close(json, '}');
}

static void put_row(const struct report *report, struct json *json, const char *name,
                    const struct statistic *row)
{
    const struct trace *trace = report->analysis->trace;
    double second = trace_seconds(trace, 1);
    json_text(json, "name", name);
    json_number(json, "calls", row[CALLS].total);
    json_number(json, "inclusive_seconds", row[INCLUSIVE].total * second);
    json_number(json, "exclusive_seconds", row[EXCLUSIVE].total * second);
    json_number(json, "share", analysis_share(report->analysis, row[EXCLUSIVE].total));
    json_open(json, "per_rank", '{');
    put_spread(report, json, "calls", &row[CALLS], 1);
    put_spread(report, json, "inclusive_seconds", &row[INCLUSIVE], second);
    put_spread(report, json, "exclusive_seconds", &row[EXCLUSIVE], second);
    json_close(json, '}');

    json_open(json, "counters", '{');
    for (uint32_t counter = 0; counter < trace_count_counters(trace); counter++) {
        if (!analysis_is_by_region(report->analysis, counter))
            continue;
        const struct statistic *inclusive = &row[inclusive_of(counter)];
        json_open(json, trace_counters(trace)[counter].name, '{');
        json_number(json, "inclusive", inclusive[0].total);
        json_number(json, "exclusive", inclusive[1].total);
        put_spread(report, json, "inclusive_per_rank", &inclusive[0], 1);
        put_spread(report, json, "exclusive_per_rank", &inclusive[1], 1);
        json_close(json, '}');
    }
    json_close(json, '}');
    json_open(json, "derived", '{');
    const struct derived *derived = BUFFER_ITEMS(&report->derived, struct derived);
    for (size_t i = 0; i < BUFFER_COUNT(&report->derived, struct derived); i++)
        json_number(json, derived[i].name, derived_value(&derived[i], row));
    json_close(json, '}');
}

static void put_durations(const struct trace *trace, struct json *json,
                          const struct durations *durations)
{
    json_open(json, "visits", '{');
    json_number(json, "min_seconds", trace_seconds(trace, (double)durations->least));
    json_number(json, "max_seconds", trace_seconds(trace, (double)durations->most));
    json_open(json, "histogram", '[');
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        if (durations->visits[bucket] == 0)
            continue;
        json_open(json, NULL, '{');
        json_number(json, "below_seconds",
                    bucket + 1 < HISTOGRAM_BUCKETS ? trace_seconds(trace, ldexp(1, bucket)) : NAN);
        json_number(json, "count", (double)durations->visits[bucket]);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void put_gap(const struct trace *trace, struct json *json)
{
    if (trace->gap_to == 0) {
        json_number(json, "gap", NAN);
        return;
    }
    json_open(json, "gap", '{');
    json_number(json, "from_seconds",
                trace_seconds(trace, (double)(int64_t)(trace->gap_from - trace->start)));
    json_number(json, "to_seconds",
                trace_seconds(trace, (double)(int64_t)(trace->gap_to - trace->start)));
    json_close(json, '}');
}

static void put_profile(const struct report *report, struct json *json)
{
    const struct analysis *analysis = report->analysis;
    json_open(json, "regions", '[');
    for (size_t i = 0; i < report_count_regions(report); i++) {
        uint32_t region = BUFFER_ITEMS(&report->regions, uint32_t)[i];
        json_open(json, NULL, '{');
        put_row(report, json, trace_regions(analysis->trace)[region].name,
                table_row(analysis, &analysis->by_region, region));
        json_number(json, "throttled_calls", (double)analysis->throttled_calls[region]);
        put_durations(analysis->trace, json, &analysis->durations[region]);
        json_close(json, '}');
    }
    json_close(json, ']');

    /* Parents come before their children, so a list that is cut short is still a tree. */
    json_open(json, "call_tree", '[');
    for (uint32_t node = 0, listed = 0;
         node < analysis_node_count(analysis) && listed < report->top; node++) {
        uint32_t parent = analysis_node(analysis, node)->parent;
        if (table_row(analysis, &analysis->by_node, node)->ranks == 0)
            continue;
        listed++;
        json_open(json, NULL, '{');
        json_number(json, "id", node);
        json_number(json, "parent", parent == NONE ? NAN : (double)parent);
        put_row(report, json, analysis_node_name(analysis, node),
                table_row(analysis, &analysis->by_node, node));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_texts(struct json *json, const char *key, const struct buffer *texts)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < BUFFER_COUNT(texts, char *); i++)
        json_text(json, NULL, BUFFER_ITEMS(texts, char *)[i]);
    json_close(json, ']');
}

static void put_findings(const struct report *report, struct json *json)
{
    const struct finding *findings = BUFFER_ITEMS(&report->findings, struct finding);
    size_t count = BUFFER_COUNT(&report->findings, struct finding);
    json_open(json, "findings", '[');
    for (size_t i = 0; i < count; i++)
        json_text(json, NULL, findings[i].text);
    if (count == 0)
        json_text(json, NULL, NOTHING_FOUND);
    json_close(json, ']');
    json_open(json, "finding_details", '[');
    for (size_t i = 0; i < count; i++) {
        json_open(json, NULL, '{');
        json_text(json, "kind", findings[i].kind);
        json_number(json, "seconds", trace_seconds(report->analysis->trace, findings[i].ticks));
        json_text(json, "where", findings[i].where);
        json_text(json, "file", findings[i].file);
        json_number(json, "line", findings[i].line);
        json_open(json, "ranks", '[');
        for (size_t k = 0; k < BUFFER_COUNT(&findings[i].ranks, uint32_t); k++)
            json_number(json, NULL, BUFFER_ITEMS(&findings[i].ranks, uint32_t)[k]);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_run(const struct trace *trace, struct json *json)
{
    struct buffer hosts = trace_hosts(trace);
    json_open(json, "run", '{');
    json_text(json, "job", trace->run.job);
    put_texts(json, "nodes", &hosts);
    json_text(json, "cpu_model", trace->run.cpu_model);
    json_text(json, "mpi", trace->run.mpi);
    json_text(json, "build_id", trace->run.build_id);
    json_close(json, '}');
    buffer_release(&hosts);
}

void report_as_json(const struct report *report, struct json *json, const char *key)
{
    const struct analysis *analysis = report->analysis;
    const struct trace *trace = analysis->trace;
    json_open(json, key, '{');
    json_text(json, "description", trace->description);
    json_number(json, "ranks", analysis->selection->rank_count);
    json_number(json, "seconds", analysis_seconds(analysis));
    json_number(json, "threads", analysis->threads);
    json_number(json, "timeline_share", analysis->timeline_share);
    put_gap(trace, json);
    put_run(trace, json);
    put_texts(json, "status", &trace->status);
    put_texts(json, "summary", &report->summary);
    put_findings(report, json);
    put_texts(json, "notes", &report->notes);
    put_texts(json, "notices", &trace->notices);
    double overhead = overhead_seconds(analysis);
    json_number(json, "overhead_seconds", overhead < 0 ? NAN : overhead);
    json_text(json, "suggested_exclude", tiny_regions_of(analysis).exclude);
    json_number(json, "start_and_end_seconds", trace_seconds(trace, analysis->start_and_end));
    json_open(json, "outside_regions", '{');
    json_number(json, "seconds", trace_seconds(trace, analysis->outside.total));
    json_number(json, "share", analysis_share(analysis, analysis->outside.total));
    put_spread(report, json, "per_rank", &analysis->outside, trace_seconds(trace, 1));
    json_close(json, '}');
    json_open(json, "efficiency", '{');
    json_number(json, "load_balance", analysis->efficiency.load_balance);
    json_number(json, "communication", analysis->efficiency.communication);
    json_number(json, "parallel", analysis->efficiency.parallel);
    json_close(json, '}');
    json_open(json, "readings", '{');
    for (uint32_t counter = 0; counter < trace_count_counters(trace); counter++) {
        const struct reading *reading = &analysis->readings[counter];
        if (reading->count == 0)
            continue;
        json_open(json, trace_counters(trace)[counter].name, '{');
        json_number(json, "min", reading->minimum);
        json_number(json, "mean", reading->sum / (double)reading->count);
        json_number(json, "max", reading->maximum);
        json_close(json, '}');
    }
    json_close(json, '}');
    json_open(json, "totals_without_regions", '{');
    for (uint32_t counter = 0; counter < trace_count_counters(trace); counter++)
        if (analysis->sources[counter].has_meters)
            json_number(json, trace_counters(trace)[counter].name,
                        analysis->sources[counter].metered);
    json_close(json, '}');
    put_profile(report, json);
    functions_as_json(analysis, report->top, json);
    call_sites_as_json(analysis, report->top, json);
    files_as_json(analysis, report->top, json);
    dependencies_as_json(analysis, report->top, json);
    whole_run_as_json(analysis, report->top, json);
    if (report->visits)
        iterations_as_json(report->visits, json);
    json_close(json, '}');
}

void report_as_csv(const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    const struct trace *trace = analysis->trace;
    const struct derived *derived = BUFFER_ITEMS(&report->derived, struct derived);
    fputs("name,calls,inclusive_seconds,exclusive_seconds,min_exclusive_seconds,"
          "mean_exclusive_seconds,max_exclusive_seconds",
          stdout);
    for (size_t quantity = FIRST_COUNTER; quantity < analysis->width; quantity++) {
        const struct trace_counter *counter =
            &trace_counters(trace)[(quantity - FIRST_COUNTER) / 2];
        if (analysis_is_by_region(analysis, (uint32_t)(quantity - FIRST_COUNTER) / 2))
            csv_next_heading(stdout, "", counter->name,
                             quantity % 2 == INCLUSIVE ? " inclusive" : " exclusive");
    }
    for (size_t i = 0; i < BUFFER_COUNT(&report->derived, struct derived); i++) {
        bool is_plain =
            isalpha((unsigned char)derived[i].name[0]) && !strpbrk(derived[i].name, ",\"");
        putchar(',');
        is_plain ? (void)fputs(derived[i].name, stdout) : csv_text(stdout, derived[i].name);
    }
    putchar('\n');

    for (size_t line = 0; line < report_count_regions(report); line++) {
        uint32_t region = BUFFER_ITEMS(&report->regions, uint32_t)[line];
        const struct statistic *row = table_row(analysis, &analysis->by_region, region);
        const double times[] = {row[INCLUSIVE].total, row[EXCLUSIVE].total, row[EXCLUSIVE].minimum,
                                row[EXCLUSIVE].total / analysis->selection->rank_count,
                                row[EXCLUSIVE].maximum};
        csv_text(stdout, trace_regions(trace)[region].name);
        csv_next_number(stdout, row[CALLS].total);
        for (size_t i = 0; i < COUNT_OF(times); i++)
            csv_next_number(stdout, trace_seconds(trace, times[i]));
        for (size_t quantity = FIRST_COUNTER; quantity < analysis->width; quantity++)
            if (analysis_is_by_region(analysis, (uint32_t)(quantity - FIRST_COUNTER) / 2))
                csv_next_number(stdout, row[quantity].total);
        for (size_t i = 0; i < BUFFER_COUNT(&report->derived, struct derived); i++)
            csv_next_number(stdout, derived_value(&derived[i], row));
        putchar('\n');
    }
}
