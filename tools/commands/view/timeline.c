#include "commands/view/timeline.h"

#include "base/compiler.h"
#include "common/support.h"

#include <math.h>
#include <stdlib.h>

/* These keep the page under 20 MB. */
enum {
    BLOCKS_MAX = 280000,
    RATE_BINS_MAX = 300000,
    MESSAGES_MAX = 30000,
    BINS_PER_SERIES_MAX = 2000,
    NAME_BYTES_MAX = 2000000,
    DEPTH_SHOWN_MAX = 32
};

void message_subset_add(void *opaque, const struct message *message)
{
    struct message_subset *subset = opaque;
    subset->stride = MAX_OF(subset->stride, 1U);
    if (subset->seen++ % subset->stride != 0)
        return;
    if (BUFFER_COUNT(&subset->kept, struct message) == MESSAGES_MAX) {
        struct message *kept = BUFFER_ITEMS(&subset->kept, struct message);
        for (size_t i = 0; i < MESSAGES_MAX / 2; i++)
            kept[i] = kept[2 * i];
        subset->kept.size /= 2;
        subset->stride *= 2;
    }
    *PUSH(&subset->kept, struct message) = *message;
}

/* Neighbouring visits that are each too short to draw. They are named after the region that wins a
 * running vote by time, which is the one with most of it if any has more than half. */
struct crowd {
    uint64_t start, end, count;
    uint32_t region;
    uint64_t lead;
};

struct series {
    uint64_t time;
    double value;
    double *bins;
};

struct timeline {
    const struct analysis *analysis;
    struct json *json;
    uint64_t resolution; /* 0 to keep every visit */
    uint32_t depth_shown;
    struct crowd crowds[DEPTH_SHOWN_MAX + 1];
    uint32_t *name_positions; /* for each region, its place among the names plus one */
    struct buffer names;
    size_t bin_count;
    struct series *series;
    uint64_t coarsest;
    bool hides_depth;
};

static double nanoseconds(const struct analysis *analysis, uint64_t time)
{
    return round(1e9 * trace_seconds(analysis->trace, (double)(int64_t)(time - analysis->start)));
}

static void put_block(struct timeline *timeline, size_t depth, const struct crowd *block)
{
    uint32_t *position = &timeline->name_positions[block->region];
    if (*position == 0) {
        *PUSH(&timeline->names, uint32_t) = block->region;
        *position = (uint32_t)BUFFER_COUNT(&timeline->names, uint32_t);
    }
    double start = nanoseconds(timeline->analysis, block->start);
    const double fields[] = {(double)depth, start,
                             nanoseconds(timeline->analysis, block->end) - start, *position - 1,
                             (double)block->count};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        json_number(timeline->json, NULL, fields[i]);
}

static void flush_crowd(struct timeline *timeline, size_t depth)
{
    if (timeline->crowds[depth].count > 0)
        put_block(timeline, depth, &timeline->crowds[depth]);
    timeline->crowds[depth].count = 0;
}

static void join_crowd(struct timeline *timeline, size_t depth, const struct crowd *visit)
{
    struct crowd *crowd = &timeline->crowds[depth];
    if (crowd->count > 0 && visit->end - crowd->start > timeline->resolution)
        flush_crowd(timeline, depth);
    if (crowd->count++ == 0) {
        *crowd = *visit;
        return;
    }
    crowd->end = visit->end;
    if (crowd->region == visit->region) {
        crowd->lead += visit->lead;
    } else if (crowd->lead >= visit->lead) {
        crowd->lead -= visit->lead;
    } else {
        crowd->region = visit->region;
        crowd->lead = visit->lead - crowd->lead;
    }
}

static void on_leave(struct walk *walk, struct frame *frame, uint64_t end)
{
    struct timeline *timeline = walk->context;
    size_t depth = walk->depth - 1;
    if (depth >= timeline->depth_shown || !walk_selects(walk, frame->entered, walk->time))
        return;
    struct crowd visit = {frame->start, end, 1, frame->region, end - frame->start};
    if (end - frame->start < timeline->resolution) {
        join_crowd(timeline, depth, &visit);
        return;
    }
    flush_crowd(timeline, depth + 1);
    flush_crowd(timeline, depth);
    put_block(timeline, depth, &visit);
}

static double bin_position(const struct timeline *timeline, uint64_t time)
{
    const struct analysis *analysis = timeline->analysis;
    time = MIN_OF(MAX_OF(time, analysis->start), analysis->end);
    return (double)(time - analysis->start) * (double)timeline->bin_count /
           (double)MAX_OF(analysis->end - analysis->start, 1U);
}

/* Spreads a total's rise over the bins since its last reading. Any other value holds until the
 * next. */
static void on_value(struct walk *walk, uint32_t counter, double value, bool at_boundary)
{
    (void)at_boundary;
    struct timeline *timeline = walk->context;
    struct series *series = &timeline->series[counter];
    if (!series->bins) {
        series->bins = allocate(timeline->bin_count + 1, sizeof *series->bins);
        series->time = walk->time;
    }
    double from = bin_position(timeline, series->time);
    double to = bin_position(timeline, walk->time);
    bool accumulates = trace_counters(walk->trace)[counter].accumulates;
    for (size_t bin = (size_t)from; bin <= (size_t)to; bin++) {
        double share =
            to > from ? (MIN_OF(to, (double)bin + 1) - MAX_OF(from, (double)bin)) / (to - from) : 1;
        if (accumulates)
            series->bins[bin] += (value - series->value) * share;
        else
            series->bins[bin] = bin == (size_t)to ? value : series->value;
    }
    series->time = walk->time;
    series->value = value;
}

static void put_series(struct timeline *timeline)
{
    const struct analysis *analysis = timeline->analysis;
    double bin_seconds = trace_seconds(analysis->trace, (double)(analysis->end - analysis->start)) /
                         (double)timeline->bin_count;
    json_open(timeline->json, "rates", '[');
    for (uint32_t counter = 0; counter < trace_count_counters(analysis->trace); counter++) {
        struct series *series = &timeline->series[counter];
        double scale = trace_counters(analysis->trace)[counter].accumulates ? 1 / bin_seconds : 1;
        json_open(timeline->json, NULL, '[');
        for (size_t bin = 0; series->bins && bin < timeline->bin_count; bin++) {
            char short_form[32];
            snprintf(short_form, sizeof short_form, "%.3g", series->bins[bin] * scale);
            json_number(timeline->json, NULL, strtod(short_form, NULL));
        }
        json_close(timeline->json, ']');
        free(series->bins);
        *series = (struct series){0};
    }
    json_close(timeline->json, ']');
}

/* Each level gets at most about three blocks for each stretch of the resolution. */
static void choose_detail(struct timeline *timeline, const struct location_summary *summary,
                          uint64_t budget)
{
    const struct analysis *analysis = timeline->analysis;
    bool fits = analysis->visits <= BLOCKS_MAX || summary->visits <= budget;
    timeline->depth_shown = MIN_OF(summary->depth, DEPTH_SHOWN_MAX);
    if (!fits)
        timeline->depth_shown = (uint32_t)MIN_OF(timeline->depth_shown, MAX_OF(budget / 12, 1U));
    timeline->resolution =
        fits ? 0
             : 3 * (analysis->end - analysis->start) / MAX_OF(budget / timeline->depth_shown, 1U) +
                   1;
    timeline->coarsest = MAX_OF(timeline->coarsest, timeline->resolution);
    timeline->hides_depth |= timeline->depth_shown < summary->depth;
}

static void put_rows(struct timeline *timeline, uint32_t *row_of_location)
{
    const struct analysis *analysis = timeline->analysis;
    const struct trace *trace = analysis->trace;
    uint32_t rows = 0;
    for (uint32_t i = 0; i < trace_count_locations(trace); i++)
        row_of_location[i] =
            analysis->selection->ranks[trace_locations(trace)[i].process] ? rows++ : NONE;
    size_t series_count = MAX_OF((size_t)rows * trace_count_counters(trace), 1U);
    timeline->bin_count = MAX_OF(MIN_OF(RATE_BINS_MAX / series_count, BINS_PER_SERIES_MAX), 1U);

    struct walk walk = {.trace = trace,
                        .selection = analysis->selection,
                        .context = timeline,
                        .leave = on_leave,
                        .value = on_value};
    progress_begin("Drawing", trace->event_count);
    json_open(timeline->json, "rows", '[');
    for (uint32_t i = 0; i < trace_count_locations(trace); i++) {
        if (row_of_location[i] == NONE)
            continue;
        choose_detail(timeline, &analysis->locations[i], BLOCKS_MAX / MAX_OF(rows, 1U));
        json_open(timeline->json, NULL, '{');
        json_text(timeline->json, "process",
                  trace_processes(trace)[trace_locations(trace)[i].process].name);
        json_text(timeline->json, "thread", trace_locations(trace)[i].name);
        json_open(timeline->json, "blocks", '[');
        walk_location(&walk, i);
        for (size_t depth = 0; depth < DEPTH_SHOWN_MAX; depth++)
            flush_crowd(timeline, depth);
        json_close(timeline->json, ']');
        put_series(timeline);
        json_close(timeline->json, '}');
    }
    json_close(timeline->json, ']');
    progress_end();
    walk_release(&walk);
}

static void put_names(const struct timeline *timeline)
{
    const struct trace *trace = timeline->analysis->trace;
    size_t count = BUFFER_COUNT(&timeline->names, uint32_t);
    json_open(timeline->json, "regions", '[');
    for (size_t i = 0; i < count; i++) {
        const struct region *region =
            &trace_regions(trace)[BUFFER_ITEMS(&timeline->names, uint32_t)[i]];
        char name[256];
        snprintf(name, MIN_OF(sizeof name, MAX_OF(NAME_BYTES_MAX / count, 12U)), "%s",
                 region->name);
        json_text(timeline->json, NULL, name);
        json_number(timeline->json, NULL, region->is_mpi);
    }
    json_close(timeline->json, ']');
    json_open(timeline->json, "counters", '[');
    for (uint32_t counter = 0; counter < trace_count_counters(trace); counter++) {
        json_open(timeline->json, NULL, '{');
        json_text(timeline->json, "name", trace_counters(trace)[counter].name);
        json_number(timeline->json, "isRate", trace_counters(trace)[counter].accumulates);
        json_close(timeline->json, '}');
    }
    json_close(timeline->json, ']');
}

void timeline_write(struct json *json, const struct analysis *analysis,
                    const struct message_subset *messages)
{
    const struct trace *trace = analysis->trace;
    struct timeline timeline = {
        .analysis = analysis,
        .json = json,
        .name_positions = allocate(trace_count_regions(trace), sizeof(uint32_t)),
        .series = allocate(trace_count_counters(trace), sizeof(struct series))};
    uint32_t *row_of_location = allocate(trace_count_locations(trace), sizeof *row_of_location);
    json_open(json, "timeline", '{');
    put_rows(&timeline, row_of_location);
    put_names(&timeline);

    json_open(json, "messages", '[');
    for (size_t i = 0; i < BUFFER_COUNT(&messages->kept, struct message); i++) {
        const struct message *message = &BUFFER_ITEMS(&messages->kept, struct message)[i];
        const double fields[] = {row_of_location[message->from_location],
                                 row_of_location[message->to_location],
                                 nanoseconds(analysis, message->sent),
                                 nanoseconds(analysis, message->received), (double)message->bytes};
        for (size_t field = 0; field < COUNT_OF(fields); field++)
            json_number(json, NULL, fields[field]);
    }
    json_close(json, ']');
    json_number(json, "messageStride", (double)MAX_OF(messages->stride, 1U));
    json_number(json, "offset", -nanoseconds(analysis, trace->start));
    json_number(json, "length", MAX_OF(nanoseconds(analysis, analysis->end), 1));
    json_number(json, "resolution", nanoseconds(analysis, analysis->start + timeline.coarsest));
    json_number(json, "hidesDepth", timeline.hides_depth);
    json_close(json, '}');
    free(row_of_location);
    free(timeline.name_positions);
    free(timeline.series);
    buffer_release(&timeline.names);
}
