/* The stages of an analysis, in order: events, profile, samples, and then the dependencies. */
#include "analysis/analysis.h"

#include "analysis/critical_path.h"
#include "analysis/matcher.h"
#include "analysis/readers.h"
#include "analysis/totals.h"
#include "folder/marks.h"

#include <math.h>
#include <stdlib.h>

static void prepare(struct analysis *analysis)
{
    const struct trace *trace = analysis->trace;
    uint32_t region_count = trace_count_regions(trace);
    analysis->width = inclusive_of(trace_count_counters(trace));
    analysis->start = analysis->shortest_visit = UINT64_MAX;
    analysis->readings = allocate(trace_count_counters(trace), sizeof *analysis->readings);
    analysis->sources = allocate(trace_count_counters(trace), sizeof *analysis->sources);
    analysis->locations = allocate(trace_count_locations(trace), sizeof *analysis->locations);
    analysis->throttled_calls = allocate(region_count, sizeof *analysis->throttled_calls);
    analysis->long_visits = allocate(region_count, sizeof *analysis->long_visits);
    must_have(buffer_extend(&analysis->by_region.statistics,
                            region_count * analysis->width * sizeof(struct statistic)));
    analysis->rank_of_region = allocate(region_count, sizeof *analysis->rank_of_region);
    analysis->durations = allocate(region_count, sizeof *analysis->durations);
    analysis->history.lanes = allocate(trace_count_locations(trace), sizeof(struct lane));
    analysis->history.steps.readers = analysis->history.stalls.readers =
        trace_count_locations(trace);
    analysis->waits.trace = analysis->communication.trace = trace;
    analysis->waits.selection = analysis->communication.selection = analysis->selection;
}

static double timeline_share(const struct analysis *analysis)
{
    const struct trace *trace = analysis->trace;
    uint64_t from = MAX_OF(analysis->start, trace->gap_from);
    uint64_t to = MIN_OF(analysis->end, trace->gap_to);
    if (analysis->selection->from > trace->gap_from && analysis->selection->to <= trace->gap_to)
        return 0;
    return to > from ? 1 - (double)(to - from) / (double)(analysis->end - analysis->start) : 1;
}

static void conclude_totals(struct analysis *analysis)
{
    struct table *tables[] = {&analysis->by_node, &analysis->by_region};
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        struct statistic *statistics = BUFFER_ITEMS(&tables[t]->statistics, struct statistic);
        for (size_t i = 0; i < BUFFER_COUNT(&tables[t]->statistics, struct statistic); i++)
            if (statistics[i].ranks < analysis->selection->rank_count)
                statistics[i].minimum = MIN_OF(statistics[i].minimum, 0);
    }
    struct efficiency *efficiency = &analysis->efficiency;
    double mean_useful = efficiency->all_useful / MAX_OF(analysis->selection->rank_count, 1U);
    efficiency->load_balance =
        efficiency->most_useful > 0 ? mean_useful / efficiency->most_useful : 1;
    efficiency->communication =
        efficiency->runtime > 0 ? efficiency->most_useful / efficiency->runtime : 1;
    efficiency->parallel = efficiency->load_balance * efficiency->communication;
    if (analysis->start > analysis->end)
        analysis->start = analysis->end = analysis->trace->start;
    analysis->timeline_share = timeline_share(analysis);
    for (uint32_t region = 0; region < trace_count_regions(analysis->trace); region++)
        if (region_is_start_or_end(&trace_regions(analysis->trace)[region]))
            analysis->start_and_end +=
                table_row(analysis, &analysis->by_region, region)[INCLUSIVE].total /
                MAX_OF(analysis->selection->rank_count, 1U);
    if (analysis->brief_ticks > 0)
        analysis->threads += (uint32_t)ceil(
            analysis_share(analysis, (double)analysis->brief_ticks) * analysis->threads - 0.1);
    file_usage_conclude(&analysis->file_usage);
}

/* The events are worth a report by themselves, so samples that were not copied are only noted. */
static void add_samples(struct analysis *analysis, struct profile_file *profile)
{
    if (!profile->in && !profile_file_exists(analysis->trace)) {
        fail("note: there are no functions to list, as %s" PROFILE_SUFFIX
             " is missing. Copy it beside the anchor",
             analysis->trace->stem);
        return;
    }
    if (!profile->in)
        profile_file_open(profile, analysis->trace);
    samples_load(&analysis->samples, profile, analysis->selection);
    analysis->hot_functions = hot_functions_of(&analysis->samples);

    double unseen = analysis_ticks(analysis) - (double)(analysis->end - analysis->start);
    analysis->outside.total += unseen * analysis->selection->rank_count;
    analysis->thread_ticks += (uint64_t)unseen * analysis->selection->rank_count;
    analysis->outside.minimum += unseen;
    analysis->outside.maximum += unseen;
}

static void tell_stalls(struct analysis *analysis)
{
    for (uint32_t location = 0; location < trace_count_locations(analysis->trace); location++) {
        const struct lane *lane = &analysis->history.lanes[location];
        bool is_selected = analysis->selection->ranks[trace_rank_at(analysis->trace, location)];
        for (uint64_t index = lane->end_stall; is_selected && index-- > lane->first_stall;) {
            struct stall stall = history_stall(&analysis->history, index);
            if (stall.pattern != PATTERN_START_OR_END)
                analysis->observer.stall(analysis->observer.context, location, &stall);
        }
    }
}

static void follow_dependencies(struct analysis *analysis)
{
    matcher_run(&analysis->ends, &analysis->waits, &analysis->communication);
    communication_conclude(&analysis->communication);
    waits_conclude(&analysis->waits, &analysis->history, &analysis->call_sites);
    call_sites_conclude(&analysis->call_sites);
    if (analysis->observer.stall)
        tell_stalls(analysis);
    analysis->causes = causes_find(&analysis->waits, &analysis->history, analysis->start,
                                   analysis->observer.charge, analysis->observer.context);
    analysis->critical_path = critical_path_find(analysis, &analysis->history);
    history_release(&analysis->history);
}

void analysis_run(struct analysis *analysis)
{
    const struct trace *trace = analysis->trace;
    prepare(analysis);
    bool is_whole_run = !analysis->selection->from_text && !analysis->selection->to_text;
    analysis->uses_profile = analysis->communication.is_counted_elsewhere =
        trace->profile_id && is_whole_run;
    struct profile_file profile = {0};
    if (analysis->uses_profile)
        profile_file_open(&profile, trace);
    readers_read(analysis);
    if (analysis->uses_profile)
        totals_add(analysis, &profile);
    conclude_totals(analysis);
    if (trace->samples_id && is_whole_run)
        add_samples(analysis, &profile);
    profile_file_close(&profile);
    buffer_release(&analysis->thread_rows);
    free(analysis->rank_of_region);
    follow_dependencies(analysis);
}
