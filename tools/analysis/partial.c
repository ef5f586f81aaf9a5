#include "analysis/partial.h"

enum {
    PIECE_SIZE = 256 * 1024
};

/* A piece begins with its stage. The ends' lists and the waits' candidates follow the steps. */
enum {
    STAGE_SUMS,
    STAGE_STEPS,
    STAGE_LISTS,
    STAGE_COUNT = STAGE_LISTS + ENDS_LIST_COUNT + 1
};

struct run_sums {
    uint32_t first, end, threads;
    uint64_t start, last, visits, flush_ticks, thread_ticks, brief_ticks, shortest_visit;
    struct statistic outside;
    struct efficiency efficiency;
};

static struct sorter *list_of(struct analysis *analysis, uint64_t stage)
{
    return stage - STAGE_LISTS < ENDS_LIST_COUNT ? &analysis->ends.lists[stage - STAGE_LISTS]
                                                 : &analysis->waits.candidates;
}

/* ---- Sending ---- */

#define PUT(out, items, count) buffer_append(out, items, (count) * sizeof *(items))

static void pack_sums(const struct partial *partial, struct buffer *out)
{
    const struct analysis *own = partial->analysis;
    struct run_sums sums = {partial->first,      partial->end,      own->threads,
                            own->start,          own->end,          own->visits,
                            own->flush_ticks,    own->thread_ticks, own->brief_ticks,
                            own->shortest_visit, own->outside,      own->efficiency};
    PUT(out, &sums, 1);
    for (uint32_t location = partial->first; location < partial->end; location++) {
        PUT(out, &own->locations[location], 1);
        PUT(out, &own->history.lanes[location], 1);
    }
    for (uint32_t counter = 0; counter < trace_count_counters(own->trace); counter++) {
        PUT(out, &own->readings[counter], 1);
        PUT(out, &own->sources[counter], 1);
    }
    for (uint32_t region = 0; region < trace_count_regions(own->trace); region++) {
        PUT(out, table_row(own, &own->by_region, region), own->width);
        PUT(out, &own->durations[region], 1);
        buffer_put_number(out, own->throttled_calls[region]);
        buffer_put_number(out, own->long_visits[region]);
    }
    buffer_put_number(out, analysis_node_count(own));
    for (uint32_t node = 0; node < analysis_node_count(own); node++) {
        PUT(out, analysis_node(own, node), 1);
        PUT(out, table_row(own, &own->by_node, node), own->width);
        buffer_put_number(out, map_get(&own->forked, analysis_node(own, node)->region) == node + 1);
    }
    buffer_put_bytes(out, own->call_sites.list.data, own->call_sites.list.size);
    file_usage_pack(&own->file_usage, out);
}

/* False if this stage has nothing left. */
static bool pack_stage(struct partial *partial, struct buffer *out)
{
    struct tape *steps = &partial->analysis->history.steps;
    size_t empty = out->size;
    if (partial->stage == STAGE_STEPS) {
        for (; partial->steps_sent < steps->count && out->size < PIECE_SIZE; partial->steps_sent++)
            PUT(out, &TAPE_AT(steps, struct step, partial->steps_sent), 1);
        return out->size > empty;
    }
    struct sorter *list = list_of(partial->analysis, partial->stage);
    for (; out->size < PIECE_SIZE && sorter_peek(list); sorter_take(list))
        PUT(out, sorter_peek(list), 1);
    return out->size > empty;
}

bool partial_next_piece(void *context, struct buffer *piece)
{
    struct partial *partial = context;
    for (; !partial->is_first && partial->stage < STAGE_COUNT; partial->stage++) {
        buffer_clear(piece);
        PUT(piece, &partial->stage, 1);
        if (partial->stage == STAGE_SUMS) {
            pack_sums(partial, piece);
            partial->stage++;
            return true;
        }
        if (pack_stage(partial, piece))
            return true;
    }
    return false;
}

/* ---- Merging ---- */

static uint32_t renumbered(const struct buffer *numbers, uint32_t theirs)
{
    return theirs == NONE ? NONE : BUFFER_ITEMS(numbers, uint32_t)[theirs];
}

static void merge_row(const struct analysis *analysis, struct statistic *row, struct cursor *in)
{
    struct statistic theirs;
    for (size_t quantity = 0; quantity < analysis->width && TAKE(in, &theirs); quantity++)
        statistic_merge(&row[quantity], &theirs);
}

static void merge_run(struct analysis *own, struct cursor *in)
{
    struct run_sums sums = {0};
    TAKE(in, &sums);
    own->threads += sums.threads;
    own->start = MIN_OF(own->start, sums.start);
    own->end = MAX_OF(own->end, sums.last);
    own->visits += sums.visits;
    own->flush_ticks += sums.flush_ticks;
    own->thread_ticks += sums.thread_ticks;
    own->brief_ticks += sums.brief_ticks;
    own->shortest_visit = MIN_OF(own->shortest_visit, sums.shortest_visit);
    statistic_merge(&own->outside, &sums.outside);
    own->efficiency.all_useful += sums.efficiency.all_useful;
    own->efficiency.runtime = MAX_OF(own->efficiency.runtime, sums.efficiency.runtime);
    own->efficiency.most_useful = MAX_OF(own->efficiency.most_useful, sums.efficiency.most_useful);
    for (uint32_t location = sums.first; location < sums.end; location++) {
        struct lane *lane = &own->history.lanes[location];
        TAKE(in, &own->locations[location]);
        TAKE(in, lane);
        lane->first_step += own->history.steps.count;
        lane->step_hint = lane->end_step += own->history.steps.count;
    }
}

static void merge_counter(struct reading *reading, struct counter_sources *sources,
                          struct cursor *in)
{
    struct reading read = {0};
    struct counter_sources seen = {0};
    TAKE(in, &read);
    TAKE(in, &seen);
    if (read.count > 0)
        *reading = reading->count == 0
                       ? read
                       : (struct reading){reading->count + read.count, reading->sum + read.sum,
                                          MIN_OF(reading->minimum, read.minimum),
                                          MAX_OF(reading->maximum, read.maximum)};
    sources->has_threads |= seen.has_threads;
    sources->has_meters |= seen.has_meters;
    sources->metered += seen.metered;
}

static void merge_region(struct analysis *own, uint32_t region, struct cursor *in)
{
    struct durations durations = {0};
    merge_row(own, table_row(own, &own->by_region, region), in);
    TAKE(in, &durations);
    if (durations.exist)
        durations_add_range(&own->durations[region], durations.least, durations.most);
    for (size_t bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        own->durations[region].visits[bucket] += durations.visits[bucket];
    own->throttled_calls[region] += cursor_number(in);
    own->long_visits[region] += cursor_number(in);
}

static void merge_nodes(struct partial *partial, struct cursor *in)
{
    struct analysis *own = partial->analysis;
    struct node node;
    buffer_clear(&partial->nodes);
    for (uint64_t left = cursor_number(in); left > 0 && TAKE(in, &node); left--) {
        uint32_t parent = renumbered(&partial->nodes, node.parent);
        uint32_t index = analysis_find_child(own, parent, node.region);
        if (index == NONE)
            index = analysis_add_child(own, parent, node.region,
                                       renumbered(&partial->nodes, node.outer));
        *PUSH(&partial->nodes, uint32_t) = index;
        merge_row(own, table_row(own, &own->by_node, index), in);
        if (cursor_number(in))
            remember(&own->forked, node.region, (uint64_t)index + 1);
    }
}

static void merge_sites(struct partial *partial, struct cursor in)
{
    struct analysis *own = partial->analysis;
    buffer_clear(&partial->sites);
    for (struct call_site theirs; TAKE(&in, &theirs);) {
        uint32_t index =
            call_sites_find(&own->call_sites, own->trace, theirs.region, theirs.string);
        struct call_site *site = call_site_at(&own->call_sites, index);
        site->calls += theirs.calls;
        site->ticks += theirs.ticks;
        site->bytes += theirs.bytes;
        *PUSH(&partial->sites, uint32_t) = index;
    }
}

static void merge_sums(struct partial *partial, struct cursor *in)
{
    struct analysis *own = partial->analysis;
    merge_run(own, in);
    for (uint32_t counter = 0; counter < trace_count_counters(own->trace); counter++)
        merge_counter(&own->readings[counter], &own->sources[counter], in);
    for (uint32_t region = 0; region < trace_count_regions(own->trace); region++)
        merge_region(own, region, in);
    merge_nodes(partial, in);
    merge_sites(partial, cursor_bytes(in));
    file_usage_merge(&own->file_usage, in);
}

/* The records follow one word, so they are aligned, and are renumbered where they lie. */
void partial_take_piece(void *context, const struct buffer *piece)
{
    struct partial *partial = context;
    uint64_t stage = *(const uint64_t *)must_have(piece->failed ? NULL : piece->data);
    void *records = piece->data + sizeof stage;
    size_t size = piece->size - sizeof stage;
    if (stage == STAGE_SUMS) {
        struct cursor in = cursor_over(records, size);
        merge_sums(partial, &in);
    } else if (stage == STAGE_STEPS) {
        for (const struct step *step = records; size > 0; step++, size -= sizeof *step)
            TAPE_ADD(&partial->analysis->history.steps, struct step) =
                (struct step){step->end, renumbered(&partial->nodes, step->node),
                              renumbered(&partial->sites, step->site)};
    } else {
        struct occurrence *ends = records;
        for (size_t i = 0; i < size / sizeof *ends; i++) {
            ends[i].node = renumbered(&partial->nodes, ends[i].node);
            ends[i].site = renumbered(&partial->sites, ends[i].site);
        }
        sorter_add_sorted(list_of(partial->analysis, stage), ends, size / sizeof *ends,
                          stage == partial->stage);
    }
    partial->stage = stage;
}

void partial_release(struct partial *partial)
{
    buffer_release(&partial->nodes);
    buffer_release(&partial->sites);
}
