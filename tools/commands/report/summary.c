#include "commands/report/summary.h"

#include "base/text.h"
#include "commands/report/overhead.h"
#include "commands/report/wording.h"
#include "common/terminal.h"

enum {
    TELLING_SAMPLES = 20,
    THROTTLED_NAMED_MAX = 10
};

PRINTF_LIKE(2) static void add(struct buffer *lines, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *PUSH(lines, char *) = text_of_format(format, arguments);
    va_end(arguments);
}

static void say_gap(const struct analysis *analysis, struct buffer *lines)
{
    const struct trace *trace = analysis->trace;
    if (analysis->timeline_share < 1)
        add(lines, "The timeline leaves out %s to %s. %s%s.",
            duration_of(analysis, (double)(int64_t)(trace->gap_from - trace->start)).text,
            duration_of(analysis, (double)(int64_t)(trace->gap_to - trace->start)).text,
            analysis->uses_profile ? "Totals cover the whole run, and waits are those"
                                   : "With --from or --to, all figures are those",
            timeline_caveat(analysis).text);
}

static void say_hot_function(const struct analysis *analysis, struct buffer *lines)
{
    const struct hot_function *hot = BUFFER_ITEMS(&analysis->hot_functions, struct hot_function);
    if (analysis->samples.count < TELLING_SAMPLES)
        return;
    while (hot->function->kind == SAMPLE_OFF_CPU)
        hot++;
    bool has_name = hot->function->kind != SAMPLE_IN_KERNEL && hot->function->kind != SAMPLE_UNSEEN;
    add(lines, "Most CPU time goes to %.200s: %.0f%%.",
        has_name                                  ? short_name(hot->function->name)
        : hot->function->kind == SAMPLE_IN_KERNEL ? "the kernel"
                                                  : "code that was not sampled",
        100 * (double)hot->function->self_ns / (double)analysis->samples.cpu_ns);
}

static void say_hot_spot(const struct analysis *analysis, struct buffer *lines)
{
    double most = 0;
    uint32_t hottest = NONE;
    for (uint32_t region = 0; region < trace_count_regions(analysis->trace); region++) {
        double ticks = table_row(analysis, &analysis->by_region, region)[EXCLUSIVE].total;
        if (ticks > most && !region_is_start_or_end(&trace_regions(analysis->trace)[region])) {
            most = ticks;
            hottest = region;
        }
    }
    double polled = 0;
    for (uint32_t location = 0; location < trace_count_locations(analysis->trace); location++)
        if (analysis->selection->ranks[trace_rank_at(analysis->trace, location)])
            polled += (double)analysis->locations[location].polled;
    if (analysis_share(analysis, polled) >= NOTEWORTHY)
        add(lines,
            "Polling takes %.0f%% of the run. That time is listed with the code around MPI's "
            "calls.",
            100 * analysis_share(analysis, polled));
    if (analysis->outside.total > most)
        add(lines, "Most time lies outside any region: %.0f%% of the run.",
            100 * analysis_share(analysis, analysis->outside.total));
    else if (most > 0)
        add(lines, "Most time goes to %.200s: %.0f%% of the run.",
            short_name(analysis_region_name(analysis, hottest)),
            100 * analysis_share(analysis, most));
}

struct buffer summary_of(const struct analysis *analysis)
{
    struct buffer lines = {0};
    const struct efficiency *efficiency = &analysis->efficiency;
    double start_and_end = analysis->start_and_end;
    say_gap(analysis, &lines);
    say_hot_function(analysis, &lines);
    say_hot_spot(analysis, &lines);
    if (analysis->selection->rank_count > 1 && efficiency->runtime > 0)
        add(&lines,
            "Parallel efficiency is %.0f%%: load balance %.0f%% times communication efficiency "
            "%.0f%%.",
            100 * efficiency->parallel, 100 * efficiency->load_balance,
            100 * efficiency->communication);
    if (start_and_end > 0)
        add(&lines, "Start-up and shut-down of MPI take %s, %.0f%% of the run.",
            duration_of(analysis, start_and_end).text,
            100 * start_and_end / analysis_ticks(analysis));
    return lines;
}

static void say_blind_spots(const struct analysis *analysis, struct buffer *lines)
{
    bool polls = false;
    for (uint32_t region = 0; region < trace_count_regions(analysis->trace); region++)
        polls |= trace_regions(analysis->trace)[region].is_failed_polls;
    if (polls && (analysis->timeline_share < 1 || analysis->trace->polled_attribute == NONE))
        add(lines,
            "Some polling counts as useful work: where the timeline leaves it out, where the "
            "program pauses between polls, or if an earlier release recorded it.");
    if (analysis->communication.unmatched > 0)
        add(lines,
            "%llu sends or receives have no partner in the trace, so waiting times may be off.",
            (unsigned long long)analysis->communication.unmatched);
    else if (analysis->trace->lacks_communication && analysis->selection->rank_count > 1 &&
             analysis->trace->gap_to == 0)
        add(lines, "The trace lacks some communication, so waiting times may be off.");
}

static void say_throttled(const struct analysis *analysis, struct buffer *lines)
{
    struct buffer regions = analysis_regions_by(analysis, CALLS);
    char names[THROTTLED_NAMED_MAX * 160] = "";
    size_t count = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&regions, uint32_t); i++) {
        uint32_t id = BUFFER_ITEMS(&regions, uint32_t)[i];
        if (analysis->throttled_calls[id] > 0 && count++ < THROTTLED_NAMED_MAX)
            text_append(names, sizeof names, "%s%.120s (%llu calls)", count > 1 ? ", " : "",
                        short_name(trace_regions(analysis->trace)[id].name),
                        (unsigned long long)analysis->throttled_calls[id]);
    }
    if (count > THROTTLED_NAMED_MAX)
        text_append(names, sizeof names, ", and %zu more that --format json lists",
                    count - THROTTLED_NAMED_MAX);
    if (count > 0)
        add(lines,
            "These calls were throttled, so they are counted but their time stays with their "
            "callers: %s.",
            names);
    buffer_release(&regions);
}

static void say_overhead(const struct analysis *analysis, struct buffer *lines)
{
    double seconds = overhead_seconds(analysis);
    struct tiny_regions tiny = tiny_regions_of(analysis);
    if (seconds >= 0)
        add(lines, "The tracer's overhead is estimated at %s, %.1f%% of the threads' time.",
            text_of_duration(seconds).text,
            100 * seconds / trace_seconds(analysis->trace, (double)analysis->thread_ticks));
    if (tiny.share > 0)
        add(lines,
            "Tiny regions make up %.0f%% of all visits. Leave them out with: export "
            "PAPITRACE_EXCLUDE='%s'",
            100 * tiny.share, tiny.exclude);
}

struct buffer notes_of(const struct analysis *analysis)
{
    struct buffer lines = {0};
    say_blind_spots(analysis, &lines);
    say_overhead(analysis, &lines);
    say_throttled(analysis, &lines);
    for (size_t i = 0; i < BUFFER_COUNT(&analysis->trace->notices, char *); i++)
        add(&lines, "The tracer noted: %s.", BUFFER_ITEMS(&analysis->trace->notices, char *)[i]);
    return lines;
}
