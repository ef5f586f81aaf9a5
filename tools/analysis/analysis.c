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

static uint64_t child_key(uint32_t parent, uint32_t region)
{
    return (uint64_t)parent << 32 | region;
}

uint32_t analysis_find_child(const struct analysis *analysis, uint32_t parent, uint32_t region)
{
    return (uint32_t)map_get(&analysis->children, child_key(parent, region)) - 1;
}

uint32_t analysis_add_child(struct analysis *analysis, uint32_t parent, uint32_t region,
                            bool is_recursive)
{
    uint32_t depth = parent == NONE ? 0 : node_at(analysis, parent)->depth + 1;
    *PUSH(&analysis->nodes, struct node) =
        (struct node){parent, region, NONE, depth, is_recursive, false};
    must_have(
        buffer_extend(&analysis->by_node.statistics, analysis->width * sizeof(struct statistic)));
    remember(&analysis->children, child_key(parent, region), analysis_node_count(analysis));
    return analysis_node_count(analysis) - 1;
}

void analysis_add_thread(struct analysis *analysis, uint64_t first, uint64_t last)
{
    analysis->start = MIN_OF(analysis->start, first);
    analysis->end = MAX_OF(analysis->end, last);
    analysis->thread_ticks += last - first;
}

void analysis_add_main_thread(struct analysis *analysis, uint32_t rank, uint64_t first,
                              uint64_t last, struct rank_span span)
{
    struct efficiency *efficiency = &analysis->efficiency;
    double runtime = (double)((span.end ? span.end : last) - MAX_OF(span.start, first));
    double useful = runtime - (double)span.in_mpi;
    efficiency->runtime = MAX_OF(efficiency->runtime, runtime);
    efficiency->mean_useful += useful / analysis->selection->rank_count;
    if (useful > efficiency->most_useful) {
        efficiency->most_useful = useful;
        efficiency->busiest = rank;
    }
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

void analysis_end_rank(struct analysis *analysis, uint32_t rank)
{
    uint32_t *rank_of_region = analysis->rank_of_region;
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
