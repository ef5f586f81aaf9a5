#include "commands/view/collect.h"

#include "profile/ledger.h"

#include <stdlib.h>

/* A counter is read a moment before or after its time stamp. Over a shorter stretch than this, that
 * gives rates that cannot be. */
#define RATE_NS_LEAST 200e3

struct track {
    bool has_begun;
    double start, time, value;
    double amount; /* since `start` */
};

struct collector {
    struct viewed *viewed;
    const struct trace *trace;
    struct trace_index *index;
    double *values;
    uint32_t visit_values;
    struct sorter unordered;
    struct map label_positions;

    /* Of the location that is being read. */
    uint32_t location, first_series;
    uint64_t polled;
    struct track *tracks;       /* by counter */
    struct buffer inner_counts; /* for each depth and counter, those of the open visit's children */
    struct buffer recent;       /* for each node, its last series plus one */
};

static void add(struct collector *collector, struct series_key key, uint32_t value_count,
                double start, double end)
{
    index_add(collector->index, index_find(collector->index, key, value_count),
              (struct interval){start, end, 1, end - start, collector->values});
}

static void end_track(struct collector *collector, uint32_t counter)
{
    struct track *track = &collector->tracks[counter];
    collector->values[0] = track->amount;
    if (track->time > track->start)
        add(collector, (struct series_key){SERIES_COUNTER, collector->location, counter, NONE, 0},
            1, track->start, track->time);
    track->start = track->time;
    track->amount = 0;
}

/* A reading holds until the next one, and the last until its thread ends. */
static void end_tracks(struct collector *collector)
{
    const struct location_summary *summary =
        &collector->viewed->analysis.locations[collector->location];
    double end = nanoseconds_at(collector->trace, summary->first + summary->lifetime);
    for (uint32_t counter = 0; counter < trace_count_counters(collector->trace); counter++) {
        struct track *track = &collector->tracks[counter];
        bool accumulates = trace_counters(collector->trace)[counter].accumulates;
        if (track->has_begun && !accumulates && summary->lifetime > 0 && end > track->time) {
            track->amount += track->value * (end - track->time);
            track->time = end;
        }
        if (!accumulates || track->time - track->start >= RATE_NS_LEAST)
            end_track(collector, counter);
        *track = (struct track){0};
    }
}

static void turn_to(struct collector *collector, uint32_t location)
{
    if (likely(location == collector->location))
        return;
    if (collector->location != NONE)
        end_tracks(collector);
    while (collector->first_series < index_count_series(collector->index))
        index_close_series(collector->index, collector->first_series++);
    collector->location = location;
    collector->polled = 0;
}

static void on_value(void *context, const struct walk *walk, uint32_t counter, double value)
{
    struct collector *collector = context;
    turn_to(collector, walk->location);
    struct track *track = &collector->tracks[counter];
    double now = nanoseconds_at(walk->trace, walk->time);
    bool accumulates = trace_counters(walk->trace)[counter].accumulates;
    if (track->has_begun)
        track->amount += accumulates ? value - track->value : track->value * (now - track->time);
    *track = (struct track){true, track->has_begun ? track->start : now, now, value, track->amount};
    if (!accumulates || now - track->start >= RATE_NS_LEAST)
        end_track(collector, counter);
}

static double label_of(struct collector *collector, const struct walk *walk, bool is_unfinished)
{
    struct buffer text = {0};
    for (size_t i = 0; i < BUFFER_COUNT(&walk->parameters, struct parameter_value); i++) {
        const struct parameter_value *value =
            &BUFFER_ITEMS(&walk->parameters, struct parameter_value)[i];
        if (value->depth != walk->depth)
            continue;
        char *line =
            formatted("%.100s = %.200s\n", trace_parameters(walk->trace)[value->parameter].name,
                      value->text ? value->text : parameter_digits(value).text);
        buffer_append(&text, line, strlen(line));
        free(line);
    }
    if (is_unfinished)
        buffer_append(&text, "still open when the trace ends", 30);
    if (text.size == 0)
        return 0;
    must_have(buffer_extend(&text, 1));
    struct buffer *labels = &collector->index->labels;
    char **label =
        FIND_OR_ADD(labels, &collector->label_positions, hash_text((char *)text.data), char *);
    *label = *label ? *label : copy_of((char *)text.data);
    buffer_release(&text);
    return (double)(label - BUFFER_ITEMS(labels, char *) + 1);
}

static void count_visit(struct collector *collector, const struct walk *walk)
{
    uint32_t count = trace_count_counters(walk->trace);
    if (count == 0)
        return;
    double *inner =
        must_have(buffer_slot(&collector->inner_counts, walk->depth, count * sizeof(double)));
    double *of_caller = inner - count;
    for (uint32_t counter = 0; counter < count; counter++) {
        double counted = walk_counted(walk, counter);
        collector->values[VISIT_COUNTERS + 2 * counter] = counted;
        collector->values[VISIT_COUNTERS + 2 * counter + 1] = counted - inner[counter];
        inner[counter] = 0;
        of_caller[counter] += counted;
    }
}

static uint32_t series_of_visit(struct collector *collector, const struct walk *walk)
{
    const struct frame *frame = walk_innermost(walk);
    struct series_key key = {SERIES_VISITS, walk->location, frame->mark, frame->site,
                             (uint32_t)walk->depth - 1};
    uint32_t *recent = must_have(buffer_slot(&collector->recent, frame->mark, sizeof *recent));
    if (*recent == 0 ||
        memcmp(&index_series(collector->index, *recent - 1)->key, &key, sizeof key) != 0)
        *recent = index_find(collector->index, key, collector->visit_values) + 1;
    return *recent - 1;
}

static void note_mpi(struct collector *collector, const struct walk *walk, uint64_t end)
{
    const struct frame *frame = walk_innermost(walk);
    const struct region *region = &trace_regions(walk->trace)[frame->region];
    struct rank_span *span = &collector->viewed->spans[walk->location];
    span->start = region->starts_mpi ? end : span->start;
    span->end = region->ends_mpi ? frame->start : span->end;
    uint64_t polled = collector->viewed->analysis.locations[walk->location].polled;
    if (polled > collector->polled)
        add(collector, (struct series_key){SERIES_POLLING, walk->location, NONE, NONE, 0}, 0,
            nanoseconds_at(walk->trace, frame->start - (polled - collector->polled)),
            nanoseconds_at(walk->trace, frame->start));
    collector->polled = polled;
}

static void on_visit(void *context, const struct walk *walk, uint64_t end_time)
{
    struct collector *collector = context;
    const struct frame *frame = walk_innermost(walk);
    turn_to(collector, walk->location);
    if (trace_regions(walk->trace)[frame->region].is_mpi)
        note_mpi(collector, walk, end_time);
    count_visit(collector, walk);
    double start = nanoseconds_at(walk->trace, frame->start);
    double end = nanoseconds_at(walk->trace, end_time);
    if (!collector->viewed->ranks[walk->process] || end < collector->viewed->from ||
        start > collector->viewed->to)
        return;
    double *values = collector->values;
    values[VISIT_CALLS] = frame->throttled_calls ? (double)frame->throttled_calls : !frame->resumed;
    values[VISIT_OWN_TIME] = nanoseconds_of(
        walk->trace, (double)(int64_t)(end_time - frame->start - frame->child_ticks));
    values[VISIT_LABEL] = walk->parameters.size > 0 || frame->is_unfinished
                              ? label_of(collector, walk, frame->is_unfinished)
                              : 0;
    index_add(collector->index, series_of_visit(collector, walk),
              (struct interval){start, end, 1, end - start, values});
}

static void on_stall(void *context, uint32_t location, const struct stall *stall)
{
    struct collector *collector = context;
    const struct wait_place *place = waits_place(&collector->viewed->analysis.waits, stall->place);
    turn_to(collector, location);
    uint32_t awaited =
        trace_rank_at(collector->trace, stall->cause == NONE ? location : stall->cause);
    collector->values[0] = awaited == trace_rank_at(collector->trace, location) ? 0 : awaited + 1;
    if (stall->until > stall->from)
        add(collector,
            (struct series_key){SERIES_WAITS, location, place->node, place->site, stall->pattern},
            1, nanoseconds_at(collector->trace, stall->from),
            nanoseconds_at(collector->trace, stall->until));
}

/* For what arrives in no order of time. Its series is only made once it is in order. */
static struct occurrence *add_later(struct collector *collector, struct series_key key,
                                    uint64_t from, uint64_t to)
{
    struct occurrence *record = sorter_add(&collector->unordered);
    *record = (struct occurrence){
        .key = {key_pair(key.kind, key.location), key_pair(key.subject, key.detail), to, from}};
    return record;
}

static void on_message(void *context, const struct message *message)
{
    struct series_key key = {SERIES_MESSAGES, message->from_location, message->to_location, NONE,
                             0};
    struct occurrence *record = add_later(context, key, message->sent, message->sent);
    record->amount = message->bytes;
    record->time = message->received;
    record->detail = message->tag;
}

static void on_charge(void *context, uint32_t location, uint32_t node, const struct stall *stall,
                      double ticks)
{
    struct collector *collector = context;
    const struct wait_place *place = waits_place(&collector->viewed->analysis.waits, stall->place);
    struct series_key key = {SERIES_CAUSES, location, node, node == NONE ? place->site : NONE, 0};
    add_later(collector, key, stall->from, stall->until)->amount = bits_of(ticks);
}

static void on_critical(void *context, uint32_t location, uint64_t from, uint64_t to)
{
    const struct trace *trace = ((struct collector *)context)->trace;
    struct series_key key = {SERIES_CRITICAL, location, NONE, NONE, 0};
    if (from < trace->gap_from)
        add_later(context, key, from, MIN_OF(to, trace->gap_from));
    if (to > trace->gap_to)
        add_later(context, key, MAX_OF(from, trace->gap_to), to);
}

/* All who waited for one late thread are released at one moment, and make one interval. */
static double take_charges(struct collector *collector, const struct occurrence *first)
{
    double ticks = real_of(first->amount);
    for (const struct occurrence *next; (next = sorter_peek(&collector->unordered)) &&
                                        memcmp(next->key, first->key, 3 * sizeof *next->key) == 0;
         sorter_take(&collector->unordered))
        ticks += real_of(next->amount);
    return nanoseconds_of(collector->trace, ticks);
}

static void add_in_order(struct collector *collector)
{
    double *values = collector->values;
    for (const struct occurrence *next; (next = sorter_peek(&collector->unordered));) {
        struct occurrence record = *next;
        sorter_take(&collector->unordered);
        struct series_key key = {(uint32_t)(record.key[0] >> 32), (uint32_t)record.key[0],
                                 (uint32_t)(record.key[1] >> 32), (uint32_t)record.key[1], 0};
        double end = nanoseconds_at(collector->trace, record.key[2]);
        uint32_t count = key.kind == SERIES_MESSAGES ? MESSAGE_VALUES : key.kind == SERIES_CAUSES;
        if (key.kind == SERIES_CAUSES) {
            values[0] = take_charges(collector, &record);
        } else if (key.kind == SERIES_MESSAGES) {
            values[MESSAGE_BYTES] = (double)record.amount;
            values[MESSAGE_FLIGHT] = nanoseconds_at(collector->trace, record.time) - end;
            values[MESSAGE_TAG] = record.detail;
        }
        add(collector, key, count, nanoseconds_at(collector->trace, record.key[3]), end);
        next = sorter_peek(&collector->unordered);
        if (!next || memcmp(next->key, record.key, 2 * sizeof *record.key) != 0)
            index_close_series(collector->index, index_count_series(collector->index) - 1);
    }
    sorter_release(&collector->unordered);
}

/* Locations are in the order of their ranks. */
static uint32_t first_location_of(const struct trace *trace, uint32_t rank)
{
    uint32_t low = 0;
    for (uint32_t high = trace_count_locations(trace) - 1; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (trace_rank_at(trace, middle) < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_total(struct collector *collector, struct series_key key, uint32_t value_count,
                      double parts, double busy)
{
    uint32_t number = index_find(collector->index, key, value_count);
    double end = nanoseconds_of(collector->trace, (double)collector->trace->length);
    index_add(collector->index, number, (struct interval){0, end, parts, busy, collector->values});
    index_close_series(collector->index, number);
}

static void on_path(void *context, uint32_t rank, uint32_t thread, uint32_t node, const double *row)
{
    struct collector *collector = context;
    const struct trace *trace = collector->trace;
    const struct analysis *analysis = &collector->viewed->analysis;
    turn_to(collector, NONE);
    collector->values[VISIT_CALLS] = row[CALLS];
    collector->values[VISIT_OWN_TIME] = nanoseconds_of(trace, row[EXCLUSIVE]);
    collector->values[VISIT_LABEL] = 0;
    for (size_t quantity = FIRST_COUNTER; quantity < analysis->width; quantity++)
        collector->values[VISIT_COUNTERS + quantity - FIRST_COUNTER] = row[quantity];
    add_total(collector,
              (struct series_key){SERIES_ALL_VISITS, first_location_of(trace, rank), node, thread,
                                  analysis_node(analysis, node)->depth},
              collector->visit_values, 2, nanoseconds_of(trace, row[INCLUSIVE]));
}

static void add_all_messages(struct collector *collector)
{
    const struct buffer *pairs = &collector->viewed->analysis.communication.traffic;
    for (size_t i = 0; i < BUFFER_COUNT(pairs, struct traffic); i++) {
        const struct traffic *traffic = &BUFFER_ITEMS(pairs, struct traffic)[i];
        memset(collector->values, 0, MESSAGE_VALUES * sizeof(double));
        collector->values[MESSAGE_BYTES] = (double)traffic->bytes;
        add_total(collector,
                  (struct series_key){SERIES_ALL_MESSAGES,
                                      first_location_of(collector->trace, traffic->from),
                                      first_location_of(collector->trace, traffic->to), NONE, 0},
                  MESSAGE_VALUES, (double)traffic->messages, 0);
    }
}

void collect(struct viewed *viewed)
{
    struct analysis *analysis = &viewed->analysis;
    const struct trace *trace = analysis->trace;
    uint32_t visit_values = VISIT_COUNTERS + 2 * trace_count_counters(trace);
    struct collector collector = {.viewed = viewed,
                                  .trace = trace,
                                  .index = &viewed->index,
                                  .values = allocate(visit_values, sizeof(double)),
                                  .visit_values = visit_values,
                                  .location = NONE,
                                  .tracks =
                                      allocate(trace_count_counters(trace), sizeof(struct track))};
    viewed->spans = allocate(trace_count_locations(trace), sizeof *viewed->spans);
    viewed->has_totals = trace->profile_id && trace->gap_to;
    analysis->observer = (struct observer){.context = &collector,
                                           .visit = on_visit,
                                           .path = viewed->has_totals ? on_path : NULL,
                                           .stall = on_stall,
                                           .value = on_value,
                                           .charge = on_charge,
                                           .critical = on_critical};
    analysis->communication =
        (struct communication){.on_message = on_message, .context = &collector};
    analysis_run(analysis);
    analysis->observer = (struct observer){0};
    analysis->communication.context = NULL;

    turn_to(&collector, NONE);
    add_in_order(&collector);
    if (viewed->has_totals)
        add_all_messages(&collector);
    index_seal(&viewed->index);
    free(collector.values);
    free(collector.tracks);
    buffer_release(&collector.inner_counts);
    buffer_release(&collector.recent);
    map_release(&collector.label_positions);
}
