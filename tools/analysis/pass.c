/* The pass over a trace's events, and over its profile if the totals come from there. */
#include "analysis/analysis.h"

#include "analysis/file_events.h"
#include "analysis/totals.h"
#include "common/support.h"
#include "folder/marks.h"

#include <stdlib.h>
#include <string.h>

struct pass {
    struct analysis *analysis;
    uint32_t last_root;
    uint32_t *open_visits; /* for each region */
    uint32_t mpi_depth;
    uint64_t long_visit_ticks;
    bool selected;
    bool is_meter;
    struct rank_span span;
};

static void on_enter(struct walk *walk, struct frame *frame)
{
    struct pass *pass = walk->context;
    struct analysis *analysis = pass->analysis;
    uint32_t parent = walk->depth > 1 ? frame[-1].mark : NONE;
    uint32_t node = parent == NONE ? pass->last_root : analysis_node(analysis, parent)->last_child;
    if (node == NONE || analysis_node(analysis, node)->region != frame->region) {
        node = analysis_find_child(analysis, parent, frame->region);
        if (node == NONE)
            node = analysis_add_child(analysis, parent, frame->region,
                                      pass->open_visits[frame->region] > 0);
        *(parent == NONE ? &pass->last_root
                         : &BUFFER_ITEMS(&analysis->nodes, struct node)[parent].last_child) = node;
    }
    frame->mark = node;
    frame->site = call_sites_find(&analysis->call_sites, walk->trace, frame->region, frame->site);
    pass->open_visits[frame->region]++;
    pass->mpi_depth += trace_regions(walk->trace)[frame->region].is_mpi;
}

static void leave_mpi(struct pass *pass, const char *name, const struct frame *frame, uint64_t end)
{
    if (--pass->mpi_depth > 0 || pass->span.end)
        return;
    if (region_starts_mpi(name))
        pass->span = (struct rank_span){.start = end};
    else if (strcmp(name, "MPI_Finalize") == 0)
        pass->span.end = frame->start;
    else
        pass->span.in_mpi += end - frame->start;
}

static void on_leave(struct walk *walk, struct frame *frame, uint64_t end)
{
    struct pass *pass = walk->context;
    struct analysis *analysis = pass->analysis;
    const struct region *region = &trace_regions(walk->trace)[frame->region];
    pass->open_visits[frame->region]--;
    if (region->is_mpi)
        leave_mpi(pass, region->name, frame, end);
    if (region->is_probe)
        matcher_note_probe(&analysis->matcher, walk);
    if (!pass->selected || !walk_selects(walk, frame->entered, walk->time))
        return;

    struct location_summary *location = &analysis->locations[walk->location];
    location->visits++;
    location->depth = MAX_OF(location->depth, (uint32_t)walk->depth);
    if (analysis->uses_profile)
        return;

    if (frame->site != NONE) {
        call_site_at(&analysis->call_sites, frame->site)->calls += !frame->resumed;
        call_site_at(&analysis->call_sites, frame->site)->ticks += end - frame->start;
    }
    struct statistic *row = analysis_touch(analysis, frame->mark);
    struct durations *durations = &analysis->durations[frame->region];
    durations_add_range(durations, end - frame->start, end - frame->start);
    durations->visits[MIN_OF(size_class_of(end - frame->start), HISTOGRAM_BUCKETS - 1U)]++;
    row[CALLS].running += frame->throttled_calls ? (double)frame->throttled_calls : !frame->resumed;
    analysis->throttled_calls[frame->region] += frame->throttled_calls;
    analysis->long_visits[frame->region] += end - frame->start > pass->long_visit_ticks;
    row[INCLUSIVE].running += (double)(int64_t)(end - frame->start);
    for (uint32_t counter = 0; counter < trace_count_counters(walk->trace); counter++)
        row[inclusive_of(counter)].running += walk_counted(walk, counter);
    if (walk->time > frame->entered)
        analysis->shortest_visit = MIN_OF(analysis->shortest_visit, walk->time - frame->entered);
}

static void on_value(struct walk *walk, uint32_t counter, double value, bool at_boundary)
{
    (void)at_boundary;
    struct pass *pass = walk->context;
    struct reading *reading = &pass->analysis->readings[counter];
    if (trace_counters(walk->trace)[counter].accumulates) {
        struct counter_sources *sources = &pass->analysis->sources[counter];
        *(pass->is_meter ? &sources->has_meters : &sources->has_threads) = true;
        return;
    }
    if (!pass->selected || !walk_selects(walk, walk->time, walk->time))
        return;
    reading->minimum = reading->count ? MIN_OF(reading->minimum, value) : value;
    reading->maximum = reading->count ? MAX_OF(reading->maximum, value) : value;
    reading->sum += value;
    reading->count++;
}

static void on_transfer(struct walk *walk, const struct transfer *transfer)
{
    const struct pass *pass = walk->context;
    struct analysis *analysis = pass->analysis;
    uint32_t site = walk->depth > 0 ? walk->frames[walk->depth - 1].site : NONE;
    if (site != NONE && pass->selected && !analysis->uses_profile &&
        walk_selects(walk, walk->time, walk->time))
        call_site_at(&analysis->call_sites, site)->bytes += transfer->bytes;
    matcher_note(&analysis->matcher, walk, transfer);
}

static void end_location(struct pass *pass, const struct walk *walk, bool is_main)
{
    struct analysis *analysis = pass->analysis;
    if (!pass->selected || walk->first_time > walk->time)
        return;
    if (pass->is_meter) {
        for (uint32_t counter = 0; counter < trace_count_counters(walk->trace); counter++)
            analysis->sources[counter].metered += walk->totals[counter];
        return;
    }
    uint64_t first = walk_clamp(walk, walk->first_time);
    uint64_t last = walk_clamp(walk, walk->time);
    analysis->locations[walk->location].lifetime = last - first;
    if (analysis->uses_profile)
        return;
    analysis_add_thread(analysis, first, last);
    analysis->flush_ticks += walk->flush_ticks;
    analysis->visits += analysis->locations[walk->location].visits;
    if (is_main)
        analysis_add_main_thread(analysis, walk->process, first, last, pass->span);
}

/* Tasks that a thread runs inside a barrier are its children, so they do not count as lost. */
static void note_barriers(struct analysis *analysis)
{
    for (uint32_t node = 0; node < analysis_node_count(analysis); node++) {
        double ticks = table_row(analysis, &analysis->by_node, node)[EXCLUSIVE].total;
        if (ticks > 0 &&
            trace_regions(analysis->trace)[analysis_node(analysis, node)->region].is_openmp_barrier)
            waits_add(&analysis->waits,
                      (struct wait){WAIT_OPENMP_BARRIER, node, NONE, (uint64_t)ticks});
    }
}

static void on_edge(void *context, const struct edge *edge)
{
    struct analysis *analysis = context;
    communication_take_edge(&analysis->communication, edge, analysis->selection);
    waits_take_edge(&analysis->waits, edge, analysis->selection);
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

static void conclude(struct analysis *analysis)
{
    struct table *tables[] = {&analysis->by_node, &analysis->by_region};
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        struct statistic *statistics = BUFFER_ITEMS(&tables[t]->statistics, struct statistic);
        for (size_t i = 0; i < BUFFER_COUNT(&tables[t]->statistics, struct statistic); i++)
            if (statistics[i].ranks < analysis->selection->rank_count)
                statistics[i].minimum = MIN_OF(statistics[i].minimum, 0);
    }
    struct efficiency *efficiency = &analysis->efficiency;
    efficiency->load_balance =
        efficiency->most_useful > 0 ? efficiency->mean_useful / efficiency->most_useful : 1;
    efficiency->communication =
        efficiency->runtime > 0 ? efficiency->most_useful / efficiency->runtime : 1;
    efficiency->parallel = efficiency->load_balance * efficiency->communication;
    if (analysis->start > analysis->end)
        analysis->start = analysis->end = analysis->trace->start;
    analysis->timeline_share = timeline_share(analysis);
    note_barriers(analysis);
    matcher_yield(&analysis->matcher, analysis->trace, on_edge, analysis);
    communication_conclude(&analysis->communication);
    waits_conclude(&analysis->waits, &analysis->call_sites);
    call_sites_conclude(&analysis->call_sites);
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
}

void analysis_run(struct analysis *analysis)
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
    bool is_whole_run = !analysis->selection->from_text && !analysis->selection->to_text;
    analysis->uses_profile = analysis->communication.is_counted_elsewhere =
        trace->profile_id && is_whole_run;
    struct profile_file profile = {0};
    if (analysis->uses_profile)
        profile_file_open(&profile, trace);
    struct pass pass = {.analysis = analysis,
                        .last_root = NONE,
                        .long_visit_ticks =
                            (uint64_t)(LONG_VISIT_SECONDS * (double)trace->ticks_per_second),
                        .open_visits = allocate(region_count, sizeof(uint32_t))};
    struct walk walk = {.trace = trace,
                        .selection = analysis->selection,
                        .context = &pass,
                        .enter = on_enter,
                        .leave = on_leave,
                        .value = on_value,
                        .transfer = on_transfer};
    struct file_events file_events = {.usage = &analysis->file_usage};
    if (!analysis->uses_profile)
        file_events_join(&file_events, &walk);

    /* Ranks outside the selection are read too, as the selected ones may be waiting for them. */
    progress_begin("Reading", trace->event_count);
    const struct location *locations = trace_locations(trace);
    uint32_t rank_with_thread = NONE;
    for (uint32_t i = 0, count = trace_count_locations(trace); i < count; i++) {
        uint32_t rank = locations[i].process;
        pass.selected = analysis->selection->ranks[rank];
        pass.is_meter = locations[i].is_meter;
        pass.span = (struct rank_span){0};
        walk_location(&walk, i);
        end_location(&pass, &walk, rank != rank_with_thread);
        rank_with_thread = pass.is_meter ? rank_with_thread : rank;
        if (i + 1 < count && locations[i + 1].process == rank)
            continue;
        if (analysis->uses_profile)
            totals_add_rank(analysis, &profile, rank);
        analysis_end_rank(analysis, rank);
    }
    conclude(analysis);
    progress_end();
    if (trace->samples_id && is_whole_run)
        add_samples(analysis, &profile);
    walk_release(&walk);
    file_events_release(&file_events);
    profile_file_close(&profile);
    free(pass.open_visits);
    free(analysis->rank_of_region);
}
