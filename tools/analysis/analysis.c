#include "analysis/analysis.h"

#include "base/text.h"
#include "common/command.h"
#include "common/support.h"
#include "counters/generic.h"

#include <stdlib.h>
#include <string.h>

enum {
    PATH_DEPTH_MAX = 512
};

/* POP's efficiencies cover a rank's main thread from the end of MPI_Init to MPI_Finalize. */
struct rank_span {
    uint64_t start, end, in_mpi;
};

struct pass {
    struct analysis *analysis;
    struct map children;
    uint32_t last_root;
    uint32_t *open_visits; /* for each region */
    uint32_t mpi_depth;
    uint64_t long_visit_ticks;
    bool selected;
    bool is_meter;
    struct rank_span span;
};

static struct node *node_at(const struct analysis *analysis, uint32_t node)
{
    return &BUFFER_ITEMS(&analysis->nodes, struct node)[node];
}

static uint32_t find_child(struct pass *pass, uint32_t parent, uint32_t region, uint32_t depth)
{
    struct analysis *analysis = pass->analysis;
    uint64_t key = (uint64_t)parent << 32 | region;
    if (!map_get(&pass->children, key)) {
        *PUSH(&analysis->nodes, struct node) =
            (struct node){parent, region, NONE, depth, pass->open_visits[region] > 0, false};
        must_have(buffer_extend(&analysis->by_node.statistics,
                                analysis->width * sizeof(struct statistic)));
        remember(&pass->children, key, analysis_node_count(analysis));
    }
    return (uint32_t)map_get(&pass->children, key) - 1;
}

static void on_enter(struct walk *walk, struct frame *frame)
{
    struct pass *pass = walk->context;
    struct analysis *analysis = pass->analysis;
    uint32_t parent = walk->depth > 1 ? frame[-1].mark : NONE;
    uint32_t node = parent == NONE ? pass->last_root : node_at(analysis, parent)->last_child;
    if (node == NONE || node_at(analysis, node)->region != frame->region) {
        node = find_child(pass, parent, frame->region, (uint32_t)walk->depth - 1);
        *(parent == NONE ? &pass->last_root : &node_at(analysis, parent)->last_child) = node;
    }
    frame->mark = node;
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

    struct node *node = node_at(analysis, frame->mark);
    if (!node->touched)
        *PUSH(&analysis->by_node.touched, uint32_t) = frame->mark;
    node->touched = true;
    struct statistic *row = table_row(analysis, &analysis->by_node, frame->mark);
    row[CALLS].running += frame->throttled_calls ? (double)frame->throttled_calls : !frame->resumed;
    analysis->throttled_calls[frame->region] += frame->throttled_calls;
    analysis->long_visits[frame->region] += end - frame->start > pass->long_visit_ticks;
    row[INCLUSIVE].running += (double)(int64_t)(end - frame->start);
    for (uint32_t counter = 0; counter < trace_count_counters(walk->trace); counter++)
        row[inclusive_of(counter)].running += walk_counted(walk, counter);

    struct location_summary *location = &analysis->locations[walk->location];
    location->visits++;
    location->depth = MAX_OF(location->depth, (uint32_t)walk->depth);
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
    matcher_note(&((struct pass *)walk->context)->analysis->matcher, walk, transfer);
}

static void fold_rank(const struct analysis *analysis, struct table *table, uint32_t rank)
{
    for (size_t i = 0; i < BUFFER_COUNT(&table->touched, uint32_t); i++) {
        struct statistic *row =
            table_row(analysis, table, BUFFER_ITEMS(&table->touched, uint32_t)[i]);
        for (struct statistic *statistic = row; statistic < row + analysis->width; statistic++) {
            bool first = statistic->ranks++ == 0;
            statistic->total += statistic->running;
            if (first || statistic->running < statistic->minimum)
                statistic->minimum = statistic->running;
            if (first || statistic->running > statistic->maximum) {
                statistic->maximum = statistic->running;
                statistic->busiest = rank;
            }
            statistic->running = 0;
        }
    }
    buffer_clear(&table->touched);
}

/* Exclusive values are what is left of a node after its children, so the pass need not keep them.
 */
static void derive_exclusive(struct analysis *analysis)
{
    const struct buffer *touched = &analysis->by_node.touched;
    for (size_t i = 0; i < BUFFER_COUNT(touched, uint32_t); i++) {
        uint32_t node = BUFFER_ITEMS(touched, uint32_t)[i];
        uint32_t parent = node_at(analysis, node)->parent;
        struct statistic *row = table_row(analysis, &analysis->by_node, node);
        for (size_t inclusive = INCLUSIVE; inclusive < analysis->width; inclusive += 2) {
            row[inclusive + 1].running += row[inclusive].running;
            if (parent != NONE)
                table_row(analysis, &analysis->by_node, parent)[inclusive + 1].running -=
                    row[inclusive].running;
        }
    }
}

static void end_rank(struct analysis *analysis, uint32_t rank, uint32_t *rank_of_region)
{
    derive_exclusive(analysis);
    const struct buffer *touched = &analysis->by_node.touched;
    for (size_t i = 0; i < BUFFER_COUNT(touched, uint32_t); i++) {
        struct node *node = node_at(analysis, BUFFER_ITEMS(touched, uint32_t)[i]);
        const struct statistic *row =
            table_row(analysis, &analysis->by_node, BUFFER_ITEMS(touched, uint32_t)[i]);
        struct statistic *flat = table_row(analysis, &analysis->by_region, node->region);
        node->touched = false;
        if (rank_of_region[node->region] != rank + 1)
            *PUSH(&analysis->by_region.touched, uint32_t) = node->region;
        rank_of_region[node->region] = rank + 1;
        for (size_t quantity = 0; quantity < analysis->width; quantity++)
            if (!node->recursive || quantity % 2 != INCLUSIVE)
                flat[quantity].running += row[quantity].running;
    }
    fold_rank(analysis, &analysis->by_node, rank);
    fold_rank(analysis, &analysis->by_region, rank);
    matcher_end_process(&analysis->matcher);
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
    analysis->start = MIN_OF(analysis->start, first);
    analysis->end = MAX_OF(analysis->end, last);
    analysis->thread_ticks += analysis->locations[walk->location].lifetime = last - first;
    analysis->flush_ticks += walk->flush_ticks;
    analysis->visits += analysis->locations[walk->location].visits;
    if (!is_main)
        return;
    struct efficiency *efficiency = &analysis->efficiency;
    double runtime =
        (double)((pass->span.end ? pass->span.end : last) - MAX_OF(pass->span.start, first));
    double useful = runtime - (double)pass->span.in_mpi;
    efficiency->runtime = MAX_OF(efficiency->runtime, runtime);
    efficiency->mean_useful += useful / analysis->selection->rank_count;
    if (useful > efficiency->most_useful) {
        efficiency->most_useful = useful;
        efficiency->busiest = walk->process;
    }
}

/* Tasks that a thread runs inside a barrier are its children, so they do not count as lost. */
static void note_barriers(struct analysis *analysis)
{
    for (uint32_t node = 0; node < analysis_node_count(analysis); node++) {
        double ticks = table_row(analysis, &analysis->by_node, node)[EXCLUSIVE].total;
        if (ticks > 0 &&
            trace_regions(analysis->trace)[node_at(analysis, node)->region].is_openmp_barrier)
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
    note_barriers(analysis);
    matcher_yield(&analysis->matcher, analysis->trace, on_edge, analysis);
    communication_conclude(&analysis->communication);
    waits_conclude(&analysis->waits);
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
    uint32_t *rank_of_region = allocate(region_count, sizeof *rank_of_region);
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
        if (i + 1 == count || locations[i + 1].process != rank)
            end_rank(analysis, rank, rank_of_region);
    }
    conclude(analysis);
    progress_end();
    walk_release(&walk);
    map_release(&pass.children);
    free(pass.open_visits);
    free(rank_of_region);
}

void analysis_path(const struct analysis *analysis, uint32_t node, const char *separator,
                   struct buffer *path)
{
    const char *names[PATH_DEPTH_MAX + 1];
    size_t count = 0;
    for (; node != NONE && count < PATH_DEPTH_MAX; node = analysis_node(analysis, node)->parent)
        names[count++] = analysis_node_name(analysis, node);
    if (node != NONE)
        names[count++] = "...";
    while (count-- > 0) {
        buffer_append(path, names[count], strlen(names[count]));
        buffer_append(path, separator, count > 0 ? strlen(separator) : 0);
    }
    must_have(buffer_extend(path, 1));
}

struct ordering {
    const struct analysis *analysis;
    size_t quantity;
};

static int by_quantity(const void *a, const void *b, void *context)
{
    const struct ordering *ordering = context;
    const struct analysis *analysis = ordering->analysis;
    uint32_t regions[] = {*(const uint32_t *)a, *(const uint32_t *)b};
    double totals[2] = {0};
    for (size_t i = 0; i < 2 && ordering->quantity != SIZE_MAX; i++)
        totals[i] = table_row(analysis, &analysis->by_region, regions[i])[ordering->quantity].total;
    if (totals[0] != totals[1])
        return totals[0] > totals[1] ? -1 : 1;
    return strcmp(trace_regions(analysis->trace)[regions[0]].name,
                  trace_regions(analysis->trace)[regions[1]].name);
}

struct buffer analysis_regions_by(const struct analysis *analysis, size_t quantity)
{
    struct buffer regions = {0};
    for (uint32_t region = 0; region < trace_count_regions(analysis->trace); region++)
        if (table_row(analysis, &analysis->by_region, region)->ranks > 0)
            *PUSH(&regions, uint32_t) = region;
    if (regions.size > 0)
        qsort_r(regions.data, BUFFER_COUNT(&regions, uint32_t), sizeof(uint32_t), by_quantity,
                &(struct ordering){analysis, quantity});
    return regions;
}

uint32_t analysis_find_counter(const struct trace *trace, const char *name)
{
    const struct generic_event *generic = generic_event_named(name);
    uint32_t synonym = NONE;
    for (uint32_t counter = 0; counter < trace_count_counters(trace); counter++) {
        const struct trace_counter *candidate = &trace_counters(trace)[counter];
        if (candidate->accumulates && text_equal_nocase(candidate->name, name))
            return counter;
        if (candidate->accumulates && synonym == NONE && generic &&
            generic_event_named(candidate->name) == generic)
            synonym = counter;
    }
    return synonym;
}

uint32_t analysis_counter_named(const struct trace *trace, const char *name)
{
    uint32_t found = analysis_find_counter(trace, name);
    if (found != NONE)
        return found;
    char known[512] = "";
    for (uint32_t counter = 0; counter < trace_count_counters(trace); counter++)
        if (trace_counters(trace)[counter].accumulates)
            text_append(known, sizeof known, " %s", trace_counters(trace)[counter].name);
    usage_error("%s has no counter \"%s\". It has:%s", trace->anchor, name,
                known[0] ? known : " none");
}
