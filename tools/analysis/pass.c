#include "analysis/pass.h"

#include "analysis/file_events.h"
#include "analysis/teams.h"
#include "analysis/transfers.h"

#include <stdlib.h>

struct pass {
    struct analysis *analysis;
    const struct region *regions;
    struct teams teams;
    uint32_t last_root;
    uint32_t *open_visits; /* for each region */
    uint32_t mpi_depth;
    uint64_t long_visit_ticks;
    uint64_t next_edge; /* the first event at or after it needs a mark */
    bool selected;
    bool is_meter;
    struct rank_span span;
};

static uint32_t find_node(struct pass *pass, uint32_t parent, uint32_t region)
{
    struct analysis *analysis = pass->analysis;
    uint32_t node = parent == NONE ? pass->last_root : analysis_node(analysis, parent)->last_child;
    if (likely(node != NONE && analysis_node(analysis, node)->region == region))
        return node;
    node = analysis_find_child(analysis, parent, region);
    if (node == NONE) {
        uint32_t innermost_chance = pass->open_visits[region] > 0 ? parent : pass->teams.caller;
        node = analysis_add_child(analysis, parent, region,
                                  analysis_find_outer(analysis, innermost_chance, region));
    }
    *(parent == NONE ? &pass->last_root
                     : &BUFFER_ITEMS(&analysis->nodes, struct node)[parent].last_child) = node;
    return node;
}

/* Until now the thread has been in this frame, which may be NULL. */
static void mark(struct pass *pass, const struct walk *walk, const struct frame *frame)
{
    history_mark(&pass->analysis->history, frame ? frame->mark : NONE, frame ? frame->site : NONE,
                 walk_clamp(walk, walk->time));
}

/* The order between two marks is lost, so none may span a thread's start or an edge of the gap. */
static void spend(struct pass *pass, const struct walk *walk, const struct frame *frame,
                  uint64_t now)
{
    const struct trace *trace = walk->trace;
    if (likely(walk->time < pass->next_edge)) {
        history_spend(&pass->analysis->history, frame ? frame->mark : NONE, now);
        return;
    }
    mark(pass, walk, frame);
    pass->next_edge = walk->time < trace->gap_from ? trace->gap_from
                      : walk->time < trace->gap_to ? trace->gap_to
                                                   : UINT64_MAX;
}

/* The time from a fork until a thread is at work is a cost of the parallel region. */
static void mark_waking(struct pass *pass, const struct walk *walk, const struct frame *frame)
{
    struct history *history = &pass->analysis->history;
    history_mark(history, NONE, NONE, MAX_OF(walk_clamp(walk, pass->teams.woken), history->now));
    mark(pass, walk, frame);
    pass->teams.woken = 0;
}

static void on_enter(struct walk *walk, struct frame *frame)
{
    struct pass *pass = walk->context;
    struct analysis *analysis = pass->analysis;
    const struct region *region = &pass->regions[frame->region];
    const struct frame *outer = walk->depth > 1 ? frame - 1 : NULL;
    frame->mark = find_node(pass, outer ? outer->mark : pass->teams.caller, frame->region);
    if (frame->site != NONE)
        frame->site =
            call_sites_find(&analysis->call_sites, walk->trace, frame->region, frame->site);
    pass->open_visits[frame->region]++;
    pass->mpi_depth += region->is_mpi;
    if (!region->is_poll)
        ends_stop_polling(&analysis->ends);

    bool is_in_barrier = outer && pass->regions[outer->region].is_openmp_barrier;
    if (unlikely(pass->teams.woken))
        mark_waking(pass, walk, frame);
    else if (region->is_mpi || region->is_openmp || is_in_barrier)
        mark(pass, walk, outer);
    else
        spend(pass, walk, outer, frame->start);
    if (is_in_barrier)
        teams_enter(&pass->teams, walk);
}

static void leave_mpi(struct pass *pass, const struct walk *walk, const struct frame *frame,
                      uint64_t end)
{
    const struct region *region = &pass->regions[frame->region];
    uint64_t polled = frame->start - walk_clamp(walk, ends_leave_call(&pass->analysis->ends, walk));
    if (--pass->mpi_depth > 0 || pass->span.end)
        return;
    if (region->starts_mpi) {
        pass->span = (struct rank_span){.start = end};
    } else if (region->ends_mpi) {
        pass->span.end = frame->start;
    } else {
        pass->span.in_mpi += end - frame->start + polled;
        pass->analysis->locations[walk->location].polled += polled;
    }
}

static void add_visit(struct pass *pass, const struct walk *walk, const struct frame *frame,
                      uint64_t end)
{
    struct analysis *analysis = pass->analysis;
    uint64_t ticks = end - frame->start;
    if (frame->site != NONE) {
        call_site_at(&analysis->call_sites, frame->site)->calls += !frame->resumed;
        call_site_at(&analysis->call_sites, frame->site)->ticks += ticks;
    }
    struct durations *durations = &analysis->durations[frame->region];
    durations_add_range(durations, ticks, ticks);
    durations->visits[MIN_OF(size_class_of(ticks), HISTOGRAM_BUCKETS - 1U)]++;
    analysis->throttled_calls[frame->region] += frame->throttled_calls;
    analysis->long_visits[frame->region] += ticks > pass->long_visit_ticks;
    if (walk->time > frame->entered)
        analysis->shortest_visit = MIN_OF(analysis->shortest_visit, walk->time - frame->entered);

    double *row = analysis_touch(analysis, frame->mark);
    bool is_forked = walk->depth == 1 && analysis_node(analysis, frame->mark)->parent != NONE;
    for (size_t copies = is_forked ? 2 : 1; copies-- > 0; row += analysis->width) {
        row[CALLS] += frame->throttled_calls ? (double)frame->throttled_calls : !frame->resumed;
        row[INCLUSIVE] += (double)(int64_t)ticks;
        for (uint32_t counter = 0; counter < trace_count_counters(walk->trace); counter++)
            row[inclusive_of(counter)] += walk_counted(walk, counter);
    }
}

static void on_leave(struct walk *walk, struct frame *frame, uint64_t end)
{
    struct pass *pass = walk->context;
    struct analysis *analysis = pass->analysis;
    const struct region *region = &pass->regions[frame->region];
    bool is_for_team =
        region->is_openmp || (walk->depth > 1 && pass->regions[frame[-1].region].is_openmp_barrier);
    pass->open_visits[frame->region]--;
    if (region->is_mpi || is_for_team)
        mark(pass, walk, frame);
    else
        spend(pass, walk, frame, end);
    if (region->is_mpi)
        leave_mpi(pass, walk, frame, end);
    if (is_for_team)
        teams_leave(&pass->teams, walk);
    if (!pass->selected || !walk_selects(walk, frame->entered, walk->time))
        return;

    struct location_summary *location = &analysis->locations[walk->location];
    location->visits++;
    location->depth = MAX_OF(location->depth, (uint32_t)walk->depth);
    if (unlikely(analysis->observer.visit))
        analysis->observer.visit(analysis->observer.context, walk, end);
    if (!analysis->uses_profile)
        add_visit(pass, walk, frame, end);
}

static void on_value(struct walk *walk, uint32_t counter, double value, bool at_boundary)
{
    (void)at_boundary;
    struct pass *pass = walk->context;
    const struct observer *observer = &pass->analysis->observer;
    if (unlikely(observer->value) && pass->selected)
        observer->value(observer->context, walk, counter, value);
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
    struct pass *pass = walk->context;
    struct analysis *analysis = pass->analysis;
    const struct frame *frame = walk_innermost(walk);
    bool is_in_call = frame && pass->regions[frame->region].is_mpi;
    if (is_in_call && frame->site != NONE && transfer->kind <= TRANSFER_COLLECTIVE_DONE &&
        pass->selected && !analysis->uses_profile && walk_selects(walk, walk->time, walk->time))
        call_site_at(&analysis->call_sites, frame->site)->bytes += transfer->bytes;
    if (!is_in_call && transfer->kind != TRANSFER_TEAM_BEGIN)
        mark(pass, walk, frame);
    if (transfer->kind >= TRANSFER_FORK)
        teams_note(&pass->teams, walk, transfer);
    else
        ends_note(&analysis->ends, walk, transfer);
}

static void end_location(struct pass *pass, const struct walk *walk, bool is_main)
{
    struct analysis *analysis = pass->analysis;
    bool has_events = walk->first_time <= walk->time;
    uint64_t first = has_events && !pass->is_meter ? walk_clamp(walk, walk->first_time) : 0;
    uint64_t last = has_events && !pass->is_meter ? walk_clamp(walk, walk->time) : 0;
    history_end_lane(&analysis->history, walk->location, first, last);
    ends_finish_location(&analysis->ends);
    teams_finish_location(&pass->teams);
    if (!pass->selected || !has_events)
        return;
    if (pass->is_meter) {
        for (uint32_t counter = 0; counter < trace_count_counters(walk->trace); counter++)
            analysis->sources[counter].metered += walk->totals[counter];
        return;
    }
    analysis->locations[walk->location].first = first;
    analysis->locations[walk->location].lifetime = last - first;
    if (analysis->uses_profile)
        return;
    analysis->flush_ticks += walk->flush_ticks;
    analysis->visits += analysis->locations[walk->location].visits;
    analysis_end_thread(analysis,
                        &(struct ended_thread){walk->process,
                                               trace_locations(walk->trace)[walk->location].thread,
                                               is_main, first, last, pass->span});
}

/* Ranks outside the selection are read too, as the selected ones may be waiting for them. */
void pass_read(struct analysis *analysis, uint32_t first, uint32_t end)
{
    const struct trace *trace = analysis->trace;
    struct pass pass = {.analysis = analysis,
                        .regions = trace_regions(trace),
                        .teams = {&analysis->ends, &analysis->waits, .caller = NONE},
                        .last_root = NONE,
                        .long_visit_ticks =
                            (uint64_t)(LONG_VISIT_SECONDS * (double)trace->ticks_per_second),
                        .open_visits = allocate(trace_count_regions(trace), sizeof(uint32_t))};
    struct walk walk = {.trace = trace,
                        .selection = analysis->selection,
                        .context = &pass,
                        .enter = on_enter,
                        .leave = on_leave,
                        .value = on_value,
                        .transfer = on_transfer,
                        .keeps_parameters = analysis->observer.visit != NULL};
    struct file_events file_events = {.usage = &analysis->file_usage};
    transfers_join(&walk);
    if (!analysis->uses_profile)
        file_events_join(&file_events, &walk);

    uint32_t rank_with_thread = NONE;
    for (uint32_t location = first; location < end; location++) {
        uint32_t rank = trace_rank_at(trace, location);
        pass.selected = analysis->selection->ranks[rank];
        pass.is_meter = trace_locations(trace)[location].is_meter;
        pass.span = (struct rank_span){0};
        pass.next_edge = 0;
        walk_location(&walk, location);
        end_location(&pass, &walk, rank != rank_with_thread);
        rank_with_thread = pass.is_meter ? rank_with_thread : rank;
        if (location + 1 < end && trace_rank_at(trace, location + 1) == rank)
            continue;
        ends_finish_process(&analysis->ends, rank);
        teams_finish_process(&pass.teams);
        if (!analysis->uses_profile)
            analysis_end_rank(analysis, rank);
    }
    walk_release(&walk);
    file_events_release(&file_events);
    free(pass.open_visits);
}
