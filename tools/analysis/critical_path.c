#include "analysis/critical_path.h"

#include <stdlib.h>

struct share {
    uint32_t region, rank;
    uint64_t ticks;
};

struct search {
    const struct analysis *analysis;
    struct history *history;
    struct node_sums sums;
    struct buffer shares, parts;
    struct map share_positions, part_positions;
};

static void add_share(struct search *search, uint32_t region, uint32_t rank, uint64_t ticks)
{
    if (ticks == 0)
        return;
    struct share *share = FIND_OR_ADD(&search->shares, &search->share_positions,
                                      key_pair(region, rank), struct share);
    *share = (struct share){region, rank, share->ticks + ticks};
}

typedef void adder(struct history *history, uint32_t location, uint64_t from, uint64_t to, int sign,
                   struct node_sums *sums);

/* Adds what lies beside the timeline's gap to the sums, and returns the ticks inside it. */
static uint64_t add_beside_gap(struct search *search, adder *add, uint32_t location, uint64_t from,
                               uint64_t to)
{
    const struct trace *trace = search->analysis->trace;
    uint64_t gap_from = MIN_OF(MAX_OF(trace->gap_from, from), to);
    uint64_t gap_to = MIN_OF(MAX_OF(trace->gap_to, gap_from), to);
    if (to > gap_to)
        add(search->history, location, gap_to, to, 1, &search->sums);
    if (gap_from > from)
        add(search->history, location, from, gap_from, 1, &search->sums);
    return gap_to - gap_from;
}

static void add_stretch(struct search *search, uint32_t location, uint64_t from, uint64_t to)
{
    const struct observer *observer = &search->analysis->observer;
    if (observer->critical && to > from)
        observer->critical(observer->context, location, from, to);
    uint32_t rank = trace_rank_at(search->analysis->trace, location);
    add_share(search, IN_GAP, NONE, add_beside_gap(search, history_add_all, location, from, to));
    uint32_t node;
    for (int64_t ticks; node_sums_take(&search->sums, &node, &ticks);)
        add_share(search, analysis_node_region(search->analysis, node), rank, (uint64_t)ticks);
}

static uint32_t last_to_end(const struct search *search)
{
    const struct trace *trace = search->analysis->trace;
    const struct lane *lanes = search->history->lanes;
    uint32_t last = NONE;
    for (uint32_t location = 0; location < trace_count_locations(trace); location++)
        if (search->analysis->selection->ranks[trace_rank_at(trace, location)] &&
            (last == NONE || lanes[location].end > lanes[last].end))
            last = location;
    return last;
}

/* A rank whose first event comes after others' was still being launched. */
static void add_launch(struct search *search, uint32_t location, uint64_t ticks)
{
    const struct trace *trace = search->analysis->trace;
    uint32_t start_up = OUTSIDE_REGIONS;
    for (uint32_t region = 0; region < trace_count_regions(trace); region++)
        start_up = trace_regions(trace)[region].starts_mpi ? region : start_up;
    add_share(search, start_up, trace_rank_at(trace, location), ticks);
}

/* No stall is followed twice, so the walk ends even where clocks disagree. A thread whose start
 * depends on nothing that the trace shows was started by its main thread. */
static void walk_back(struct search *search, uint32_t location)
{
    const struct trace *trace = search->analysis->trace;
    struct history *history = search->history;
    uint64_t *unused_from = allocate(trace_count_locations(trace), sizeof *unused_from);
    uint64_t start = search->analysis->start;
    for (uint64_t now = search->analysis->end; now > start;) {
        const struct lane *lane = &history->lanes[location];
        uint32_t thread = trace_locations(trace)[location].thread;
        struct stall stall = {.until = lane->start, .cause = location - thread};
        uint64_t index =
            MAX_OF(history_stall_before(history, location, now), unused_from[location]);
        for (; index < lane->end_stall; index++) {
            struct stall next = history_stall(history, index);
            next.cause = history_cause_of(history, trace, location, &next);
            if (next.cause == NONE)
                continue;
            stall = next;
            break;
        }
        unused_from[location] = index + 1;
        uint64_t from = MIN_OF(MAX_OF(stall.until, start), now);
        add_stretch(search, location, from, now);
        if (thread == 0 && index >= lane->end_stall) {
            add_launch(search, location, from - start);
            break;
        }
        location = stall.cause;
        now = from;
    }
    free(unused_from);
}

static struct critical_part *part_for(struct search *search, uint32_t region)
{
    return FIND_OR_ADD(&search->parts, &search->part_positions, region, struct critical_part);
}

static void sum_shares(struct search *search)
{
    for (size_t i = 0; i < BUFFER_COUNT(&search->shares, struct share); i++) {
        struct share share = BUFFER_ITEMS(&search->shares, struct share)[i];
        struct critical_part *part = part_for(search, share.region);
        part->region = share.region;
        part->ticks += (double)share.ticks;
        if ((double)share.ticks > part->ticks_on_rank) {
            part->ticks_on_rank = (double)share.ticks;
            part->rank = share.rank;
        }
    }
}

static void compare_with_mean(struct search *search)
{
    const struct analysis *analysis = search->analysis;
    for (uint32_t location = 0; location < trace_count_locations(analysis->trace); location++) {
        const struct lane *lane = &search->history->lanes[location];
        if (analysis->selection->ranks[trace_rank_at(analysis->trace, location)])
            add_beside_gap(search, history_add_work, location, lane->start, lane->end);
    }
    struct critical_part *parts = BUFFER_ITEMS(&search->parts, struct critical_part);
    for (size_t i = 0; i < BUFFER_COUNT(&search->parts, struct critical_part); i++)
        parts[i].excess = parts[i].region == IN_GAP ? 0 : parts[i].ticks;
    uint32_t node;
    for (int64_t ticks; node_sums_take(&search->sums, &node, &ticks);) {
        if (!map_get(&search->part_positions, analysis_node_region(search->analysis, node)))
            continue;
        struct critical_part *part = part_for(search, analysis_node_region(search->analysis, node));
        part->excess -= MIN_OF(part->excess, (double)ticks / MAX_OF(analysis->threads, 1U));
    }
}

static int by_ticks(const void *a, const void *b)
{
    const struct critical_part *first = a;
    const struct critical_part *second = b;
    if (first->ticks != second->ticks)
        return first->ticks > second->ticks ? -1 : 1;
    return first->region < second->region ? -1 : 1;
}

struct buffer critical_path_find(const struct analysis *analysis, struct history *history)
{
    struct search search = {.analysis = analysis, .history = history};
    uint32_t last = last_to_end(&search);
    if (last == NONE)
        return (struct buffer){0};
    walk_back(&search, last);
    sum_shares(&search);
    compare_with_mean(&search);
    double unseen = analysis_ticks(analysis) - (double)(analysis->end - analysis->start);
    if (unseen >= 1) {
        struct critical_part *outside = part_for(&search, OUTSIDE_REGIONS);
        outside->rank = outside->ticks > 0 ? outside->rank : trace_rank_at(analysis->trace, last);
        outside->region = OUTSIDE_REGIONS;
        outside->ticks += unseen;
    }
    SORT(&search.parts, struct critical_part, by_ticks);
    node_sums_release(&search.sums);
    buffer_release(&search.shares);
    map_release(&search.share_positions);
    map_release(&search.part_positions);
    return search.parts;
}
