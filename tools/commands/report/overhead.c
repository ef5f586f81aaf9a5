#include "commands/report/overhead.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Typical costs, for traces that were written without measured ones. */
#define VISIT_SECONDS 40e-9
#define VISIT_WITH_COUNTERS_SECONDS 1.5e-6
#define THROTTLED_CALL_SECONDS 12e-9

/* 0 if the trace does not say. */
static double measured_visit_seconds(const struct trace *trace)
{
    return 1e-9 * (double)strtoull(trace->run.visit_ns, NULL, 10);
}

static double throttled_call_seconds(const struct trace *trace)
{
    double measured = 1e-9 * (double)strtoull(trace->run.throttled_ns, NULL, 10);
    return measured > 0 ? measured : THROTTLED_CALL_SECONDS;
}

/* The typical cost, or less if this trace has shown that a visit can be cheaper. */
static double guessed_visit_seconds(const struct analysis *analysis)
{
    const struct trace *trace = analysis->trace;
    double typical = VISIT_SECONDS;
    for (uint32_t counter = 0; counter < trace_count_counters(trace); counter++)
        if (trace_counters(trace)[counter].accumulates)
            typical = VISIT_WITH_COUNTERS_SECONDS;
    return MIN_OF(typical, 3 * trace_seconds(trace, (double)analysis->shortest_visit));
}

double overhead_seconds(const struct analysis *analysis)
{
    const struct trace *trace = analysis->trace;
    if (!trace->is_ours || analysis->thread_ticks == 0)
        return -1;
    double measured = measured_visit_seconds(trace);
    double seconds =
        (measured > 0 ? measured : guessed_visit_seconds(analysis)) * (double)analysis->visits;
    for (uint32_t region = 0; region < trace_count_regions(trace); region++)
        seconds += throttled_call_seconds(trace) * (double)analysis->throttled_calls[region];
    seconds += trace_seconds(trace, (double)analysis->flush_ticks);
    return MIN_OF(seconds, trace_seconds(trace, (double)analysis->thread_ticks));
}

double region_recorded_calls(const struct analysis *analysis, uint32_t region)
{
    return table_row(analysis, &analysis->by_region, region)[CALLS].total -
           (double)analysis->throttled_calls[region];
}

bool region_is_rarely_long(const struct analysis *analysis, uint32_t region)
{
    return (double)analysis->long_visits[region] <= region_recorded_calls(analysis, region) / 100;
}

/* On a busy machine the few visits that lose the CPU make up most of the time. Where many are long
 * the region itself waits, and that counts. */
static double busy_seconds(const struct analysis *analysis, uint32_t region)
{
    const struct statistic *row = table_row(analysis, &analysis->by_region, region);
    double seconds = trace_seconds(analysis->trace, row[INCLUSIVE].total);
    uint32_t clock = analysis_find_counter(analysis->trace, "task-clock");
    if (clock == NONE || !region_is_rarely_long(analysis, region))
        return seconds;
    bool is_in_seconds = strcmp(trace_counters(analysis->trace)[clock].unit, "s") == 0;
    return MIN_OF(seconds, row[inclusive_of(clock)].total * (is_in_seconds ? 1 : 1e-9));
}

double region_own_visit_seconds(const struct analysis *analysis, uint32_t region)
{
    double mean = busy_seconds(analysis, region) / region_recorded_calls(analysis, region);
    return mean - MIN_OF(mean, measured_visit_seconds(analysis->trace));
}

bool region_is_tiny(const struct analysis *analysis, uint32_t region)
{
    return !trace_regions(analysis->trace)[region].is_mpi &&
           region_recorded_calls(analysis, region) >= TINY_CALLS &&
           region_own_visit_seconds(analysis, region) <= TINY_SECONDS;
}

bool region_is_dispensable(const struct analysis *analysis, uint32_t region)
{
    return region_is_tiny(analysis, region) || analysis->throttled_calls[region] > 0;
}

bool region_is_worth_excluding(const struct analysis *analysis, uint32_t region)
{
    const struct region *regions = trace_regions(analysis->trace);
    for (uint32_t other = regions[region].namesake; other != region;
         other = regions[other].namesake)
        if (table_row(analysis, &analysis->by_region, other)->ranks > 0 &&
            !region_is_dispensable(analysis, other))
            return false;
    return region_is_dispensable(analysis, region);
}

/* Whatever a list, a glob or a shell's quotes would trip over is matched by a question mark. */
static void append_as_glob(char *list, size_t size, const char *name)
{
    char glob[256];
    text_format(glob, sizeof glob, "%.200s%s", name, strlen(name) > 200 ? "\1" : "");
    for (char *letter = glob; *letter; letter++)
        if (*letter == '\1' && !letter[1])
            *letter = '*';
        else if (strchr(",;*[\\'\"", *letter) || (unsigned char)*letter < ' ' ||
                 (*letter == ' ' && (letter == glob || !letter[1])))
            *letter = '?';
    if (strlen(list) + strlen(glob) + 2 < size)
        text_append(list, size, "%s%s", list[0] ? "," : "", glob);
}

struct tiny_regions tiny_regions_of(const struct analysis *analysis)
{
    struct tiny_regions tiny = {0};
    struct buffer regions = analysis_regions_by(analysis, EXCLUSIVE);
    for (size_t i = 0; i < BUFFER_COUNT(&regions, uint32_t); i++) {
        uint32_t id = BUFFER_ITEMS(&regions, uint32_t)[i];
        double share = region_recorded_calls(analysis, id) / (double)analysis->visits;
        if (!region_is_tiny(analysis, id) || !region_is_worth_excluding(analysis, id) ||
            share < 0.01)
            continue;
        tiny.share += share;
        append_as_glob(tiny.exclude, sizeof tiny.exclude,
                       trace_regions(analysis->trace)[id].written_name);
    }
    buffer_release(&regions);
    return tiny;
}
