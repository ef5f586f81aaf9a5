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

static struct node *node_at(const struct analysis *analysis, uint32_t node)
{
    return &BUFFER_ITEMS(&analysis->nodes, struct node)[node];
}

uint32_t analysis_find_child(const struct analysis *analysis, uint32_t parent, uint32_t region)
{
    return (uint32_t)map_get(&analysis->children, key_pair(parent, region)) - 1;
}

uint32_t analysis_find_outer(const struct analysis *analysis, uint32_t node, uint32_t region)
{
    while (node != NONE && node_at(analysis, node)->region != region)
        node = node_at(analysis, node)->parent;
    return node;
}

uint32_t analysis_add_child(struct analysis *analysis, uint32_t parent, uint32_t region,
                            uint32_t outer)
{
    uint32_t depth = parent == NONE ? 0 : node_at(analysis, parent)->depth + 1;
    *PUSH(&analysis->nodes, struct node) =
        (struct node){parent, region, NONE, depth, outer, false, false};
    must_have(
        buffer_extend(&analysis->by_node.statistics, analysis->width * sizeof(struct statistic)));
    must_have(buffer_extend(&analysis->thread_rows, 2 * analysis->width * sizeof(double)));
    remember(&analysis->children, key_pair(parent, region), analysis_node_count(analysis));
    return analysis_node_count(analysis) - 1;
}

static double *thread_row(const struct analysis *analysis, uint32_t node)
{
    return BUFFER_ITEMS(&analysis->thread_rows, double) + 2 * analysis->width * node;
}

static bool is_in_thread(const struct analysis *analysis, uint32_t node)
{
    return node != NONE && node_at(analysis, node)->is_in_thread;
}

/* Exclusive values are what is left of a node after its children, so the pass need not keep them.
 */
static void derive_exclusive(struct analysis *analysis, uint32_t node)
{
    uint32_t parent = node_at(analysis, node)->parent;
    double *row = thread_row(analysis, node);
    for (size_t inclusive = INCLUSIVE; inclusive < analysis->width; inclusive += 2) {
        row[inclusive + 1] += row[inclusive];
        if (is_in_thread(analysis, parent))
            thread_row(analysis, parent)[inclusive + 1] -=
                row[inclusive] - row[analysis->width + inclusive];
    }
}

static struct statistic *rank_row(struct analysis *analysis, uint32_t node)
{
    if (!node_at(analysis, node)->is_in_rank)
        *PUSH(&analysis->by_node.touched, uint32_t) = node;
    node_at(analysis, node)->is_in_rank = true;
    return table_row(analysis, &analysis->by_node, node);
}

/* A worker's time counts in the call paths above its fork, so that the tree adds up. It does not
 * count in those callers' regions, which it has not visited. */
static void add_to_rank(struct analysis *analysis, uint32_t index, uint32_t rank)
{
    const struct node *node = node_at(analysis, index);
    const double *row = thread_row(analysis, index);
    const double *forked = row + analysis->width;
    struct statistic *in_tree = rank_row(analysis, index);
    struct statistic *flat = table_row(analysis, &analysis->by_region, node->region);
    if (analysis->rank_of_region[node->region] != rank + 1)
        *PUSH(&analysis->by_region.touched, uint32_t) = node->region;
    analysis->rank_of_region[node->region] = rank + 1;
    for (size_t quantity = 0; quantity < analysis->width; quantity++) {
        in_tree[quantity].running += row[quantity];
        if (quantity % 2 != INCLUSIVE || !is_in_thread(analysis, node->outer))
            flat[quantity].running += row[quantity];
    }
    if (forked[CALLS] == 0)
        return;
    remember(&analysis->forked, node->region, (uint64_t)index + 1);
    for (uint32_t above = node->parent; above != NONE; above = node_at(analysis, above)->parent)
        for (size_t inclusive = INCLUSIVE; inclusive < analysis->width; inclusive += 2)
            rank_row(analysis, above)[inclusive].running += forked[inclusive];
}

/* The ticks between two moments that the totals cover. */
static double covered(const struct analysis *analysis, uint64_t from, uint64_t to)
{
    uint64_t gap_from = MAX_OF(analysis->trace->gap_from, from);
    uint64_t gap_to = MIN_OF(analysis->trace->gap_to, to);
    return (double)(to - from) -
           (gap_to > gap_from && !analysis->uses_profile ? (double)(gap_to - gap_from) : 0);
}

static void count_thread(struct analysis *analysis, double lifetime)
{
    const struct trace *trace = analysis->trace;
    const struct selection *selection = analysis->selection;
    double run = covered(analysis, MAX_OF(selection->from, trace->start),
                         MIN_OF(selection->to, trace->start + trace->length));
    if (lifetime >= run / 10)
        analysis->threads += lifetime > 0;
    else
        analysis->brief_ticks += (uint64_t)lifetime;
}

static void add_main_thread(struct analysis *analysis, const struct ended_thread *thread)
{
    struct efficiency *efficiency = &analysis->efficiency;
    struct rank_span span = thread->span;
    double runtime =
        covered(analysis, MAX_OF(span.start, thread->first), span.end ? span.end : thread->last);
    double useful = runtime - (double)span.in_mpi;
    efficiency->runtime = MAX_OF(efficiency->runtime, runtime);
    efficiency->all_useful += useful;
    efficiency->most_useful = MAX_OF(efficiency->most_useful, useful);
}

static int ascending(const void *a, const void *b)
{
    return *(const uint32_t *)a < *(const uint32_t *)b ? -1 : 1;
}

void analysis_end_thread(struct analysis *analysis, const struct ended_thread *thread)
{
    const struct observer *observer = &analysis->observer;
    const uint32_t *nodes = BUFFER_ITEMS(&analysis->thread_nodes, uint32_t);
    size_t count = BUFFER_COUNT(&analysis->thread_nodes, uint32_t);
    double lifetime = covered(analysis, thread->first, thread->last);
    double outside = lifetime;
    if (observer->path)
        SORT(&analysis->thread_nodes, uint32_t, ascending);
    for (size_t i = 0; i < count; i++)
        derive_exclusive(analysis, nodes[i]);
    for (size_t i = 0; i < count; i++) {
        outside -= thread_row(analysis, nodes[i])[EXCLUSIVE];
        add_to_rank(analysis, nodes[i], thread->rank);
        if (observer->path)
            observer->path(observer->context, thread->rank, thread->number, nodes[i],
                           thread_row(analysis, nodes[i]));
    }
    for (size_t i = 0; i < count; i++) {
        memset(thread_row(analysis, nodes[i]), 0, 2 * analysis->width * sizeof(double));
        node_at(analysis, nodes[i])->is_in_thread = false;
    }
    buffer_clear(&analysis->thread_nodes);

    analysis->start = MIN_OF(analysis->start, thread->first);
    analysis->end = MAX_OF(analysis->end, thread->last);
    analysis->thread_ticks += (uint64_t)lifetime;
    if (thread->is_main) {
        analysis->outside.running = MAX_OF(outside, 0);
        add_main_thread(analysis, thread);
    } else {
        count_thread(analysis, lifetime);
    }
}

void statistic_merge(struct statistic *statistic, const struct statistic *later)
{
    bool is_first = statistic->ranks == 0;
    if (later->ranks == 0)
        return;
    statistic->ranks += later->ranks;
    statistic->total += later->total;
    if (is_first || later->minimum < statistic->minimum)
        statistic->minimum = later->minimum;
    if (is_first || later->maximum > statistic->maximum) {
        statistic->maximum = later->maximum;
        statistic->busiest = later->busiest;
    }
}

static void fold(struct statistic *statistic, uint32_t rank)
{
    double own = statistic->running;
    statistic_merge(statistic, &(struct statistic){own, own, own, rank, 1, 0});
    statistic->running = 0;
}

static void fold_table(const struct analysis *analysis, struct table *table, uint32_t rank)
{
    for (size_t i = 0; i < BUFFER_COUNT(&table->touched, uint32_t); i++)
        for (size_t quantity = 0; quantity < analysis->width; quantity++)
            fold(table_row(analysis, table, BUFFER_ITEMS(&table->touched, uint32_t)[i]) + quantity,
                 rank);
    buffer_clear(&table->touched);
}

void analysis_end_rank(struct analysis *analysis, uint32_t rank)
{
    const struct buffer *touched = &analysis->by_node.touched;
    for (size_t i = 0; i < BUFFER_COUNT(touched, uint32_t); i++)
        node_at(analysis, BUFFER_ITEMS(touched, uint32_t)[i])->is_in_rank = false;
    fold_table(analysis, &analysis->by_node, rank);
    fold_table(analysis, &analysis->by_region, rank);
    if (analysis->selection->ranks[rank]) {
        fold(&analysis->outside, rank);
        analysis->threads++;
    }
}

const char *analysis_region_name(const struct analysis *analysis, uint32_t region)
{
    return region == OUTSIDE_REGIONS ? "(outside regions)"
           : region == IN_GAP        ? "(not in the timeline)"
                                     : trace_regions(analysis->trace)[region].name;
}

struct caveat timeline_caveat(const struct analysis *analysis)
{
    struct caveat caveat = {""};
    double percent = 100 * analysis->timeline_share;
    if (analysis->timeline_share < 1)
        text_format(caveat.text, sizeof caveat.text,
                    " in the %.*f%% of %s that the timeline covers",
                    (percent < 10 || percent > 99) + (percent < 1) + (percent < 0.1), percent,
                    analysis->uses_profile ? "the run" : "this stretch");
    return caveat;
}

void analysis_path(const struct analysis *analysis, uint32_t node, const char *separator,
                   const char *(*shown)(const char *name), struct buffer *path)
{
    const char *names[PATH_DEPTH_MAX + 1];
    names[0] = analysis_region_name(analysis, OUTSIDE_REGIONS);
    size_t count = node == NONE;
    for (; node != NONE && count < PATH_DEPTH_MAX; node = analysis_node(analysis, node)->parent)
        names[count++] =
            shown ? shown(analysis_node_name(analysis, node)) : analysis_node_name(analysis, node);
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
