#include "commands/report/iterations.h"

#include "base/text.h"
#include "commands/report/wording.h"
#include "common/command.h"
#include "common/heap.h"
#include "common/terminal.h"

#include <math.h>
#include <stdlib.h>

enum {
    STRETCHES = 10
};

static const struct {
    unsigned percent;
    const char *label, *key;
} percents[] = {
    {0, "min", "min_seconds"},        {5, "5%", "p5_seconds"},    {25, "25%", "p25_seconds"},
    {50, "median", "median_seconds"}, {75, "75%", "p75_seconds"}, {90, "90%", "p90_seconds"},
    {95, "95%", "p95_seconds"},       {99, "99%", "p99_seconds"}, {100, "max", "max_seconds"}};

struct slow_visit {
    uint64_t start, ticks;
    uint32_t location;
    struct buffer parameters; /* of struct parameter_value */
};

/* A tenth of the visits, in the order in which they began. */
struct stretch {
    uint64_t start, visits;
    double ticks;
};

struct iterations {
    const struct analysis *analysis;
    uint32_t region;
    uint64_t count;
    double ticks;
    struct sorter by_length, by_start;
    size_t wanted;
    struct buffer slowest;  /* of struct slow_visit */
    struct buffer quickest; /* a heap of their inverted ticks and their places */

    uint64_t percentiles[COUNT_OF(percents)];
    struct stretch stretches[STRETCHES];
    size_t stretch_count;
};

static void keep_if_slow(struct iterations *all, const struct walk *walk, uint64_t start,
                         uint64_t ticks)
{
    size_t place = BUFFER_COUNT(&all->slowest, struct slow_visit);
    if (place == all->wanted) {
        if (ticks <= ~heap_top(&all->quickest)->key)
            return;
        place = heap_top(&all->quickest)->value;
        heap_pop(&all->quickest);
    }
    heap_push(&all->quickest, (struct heap_item){~ticks, place});
    struct slow_visit *visit = must_have(buffer_slot(&all->slowest, place, sizeof *visit));
    *visit = (struct slow_visit){start, ticks, walk->location, visit->parameters};
    buffer_clear(&visit->parameters);
    for (size_t i = 0; i < BUFFER_COUNT(&walk->parameters, struct parameter_value); i++) {
        const struct parameter_value *value =
            &BUFFER_ITEMS(&walk->parameters, struct parameter_value)[i];
        if (walk_parameter(walk, value->parameter) == value)
            *PUSH(&visit->parameters, struct parameter_value) = *value;
    }
}

/* A visit that the selection, a gap or the end of the trace has cut would pass for a quick one. */
static void on_visit(void *context, const struct walk *walk, uint64_t end)
{
    struct iterations *all = context;
    const struct frame *frame = walk_innermost(walk);
    if (frame->region != all->region || frame->throttled_calls || frame->resumed ||
        frame->is_unfinished || frame->start != frame->entered || end != walk->time)
        return;
    uint64_t ticks = end - frame->start;
    *sorter_add(&all->by_length) = (struct occurrence){.key = {[KEY_TURN] = ticks}};
    *sorter_add(&all->by_start) = (struct occurrence){.key = {[KEY_TURN] = frame->start, ticks}};
    all->count++;
    all->ticks += (double)ticks;
    keep_if_slow(all, walk, frame->start, ticks);
}

/* A name as the report has shortened it serves too, unless it stands for several. */
static uint32_t region_named(const struct trace *trace, const char *name)
{
    struct nearest nearest = nearest_to(name);
    uint32_t found = NONE;
    char candidates[1024] = "";
    size_t count = 0;
    for (uint32_t index = 0; index < trace_count_regions(trace); index++) {
        const struct region *region = &trace_regions(trace)[index];
        if (region->is_program)
            continue;
        if (strcmp(region->name, name) == 0)
            return index;
        nearest_consider(&nearest, short_name(region->name));
        if (!text_equal_nocase(short_name(region->name), name) &&
            !text_equal_nocase(region->written_name, name) &&
            !(text_starts_with_nocase(region->name, name) && region->name[strlen(name)] == '('))
            continue;
        found = index;
        text_append(candidates, sizeof candidates, "%s\"%s\"", count++ ? ", " : "", region->name);
    }
    if (count > 1)
        usage_error("several regions go by \"%s\". Choose one of %s", name, candidates);
    if (count == 0 && nearest.name[0])
        usage_error("the trace has no region \"%s\". Did you mean \"%s\"?", name, nearest.name);
    if (count == 0)
        usage_error("the trace has no region \"%s\". --format csv lists those that it has", name);
    return found;
}

struct iterations *iterations_follow(struct analysis *analysis, const char *name, size_t slowest)
{
    struct iterations *all = allocate(1, sizeof *all);
    *all = (struct iterations){analysis, region_named(analysis->trace, name), .wanted = slowest};
    analysis->observer = (struct observer){all, .visit = on_visit};
    return all;
}

uint32_t iterations_region(const struct iterations *all)
{
    return all->region;
}

static int by_length(const void *a, const void *b)
{
    const struct slow_visit *first = a;
    const struct slow_visit *second = b;
    if (first->ticks != second->ticks)
        return first->ticks > second->ticks ? -1 : 1;
    return (first->start > second->start) - (first->start < second->start);
}

/* A percentile is the shortest visit that at least so many hundredths do not exceed. */
void iterations_conclude(struct iterations *all)
{
    all->stretch_count = MIN_OF(all->count, (uint64_t)STRETCHES);
    size_t percentile = 0;
    for (uint64_t taken = 0; taken < all->count; taken++) {
        uint64_t length = sorter_peek(&all->by_length)->key[KEY_TURN];
        while (percentile < COUNT_OF(percents) &&
               100 * (taken + 1) >= percents[percentile].percent * all->count)
            all->percentiles[percentile++] = length;
        const struct occurrence *next = sorter_peek(&all->by_start);
        struct stretch *stretch = &all->stretches[taken * all->stretch_count / all->count];
        stretch->start = stretch->visits++ ? stretch->start : next->key[KEY_TURN];
        stretch->ticks += (double)next->key[KEY_ORDER];
        sorter_take(&all->by_length);
        sorter_take(&all->by_start);
    }
    sorter_release(&all->by_length);
    sorter_release(&all->by_start);
    SORT(&all->slowest, struct slow_visit, by_length);
}

static double mean_of(const struct stretch *stretch)
{
    return stretch->ticks / (double)stretch->visits;
}

/* How much longer the last stretch's visits take than the first's, as a share. */
static double drift_of(const struct iterations *all)
{
    return all->stretch_count < 2
               ? NAN
               : mean_of(&all->stretches[all->stretch_count - 1]) / mean_of(all->stretches) - 1;
}

static const char *name_of(const struct iterations *all, const struct parameter_value *value)
{
    return trace_parameters(all->analysis->trace)[value->parameter].name;
}

static void print_slow_visit(const struct iterations *all, const struct slow_visit *visit)
{
    const struct trace *trace = all->analysis->trace;
    char parameters[2048] = "";
    for (size_t i = 0; i < BUFFER_COUNT(&visit->parameters, struct parameter_value); i++) {
        const struct parameter_value *value =
            &BUFFER_ITEMS(&visit->parameters, struct parameter_value)[i];
        text_append(parameters, sizeof parameters, "%s%s=%s", i ? ", " : "", name_of(all, value),
                    value->text ? value->text : parameter_digits(value).text);
    }
    print_cells("%10s%13.6f s%7u%8u", duration_of(all->analysis, (double)visit->ticks).text,
                trace_seconds_at(trace, visit->start), trace_rank_at(trace, visit->location),
                trace_locations(trace)[visit->location].thread);
    print_last_cell("%s", parameters[0] ? parameters : "-");
}

void iterations_as_text(const struct iterations *all)
{
    const struct analysis *analysis = all->analysis;
    putchar('\n');
    print_sentence("", "%s whole visit%s%s%s%s", text_of_count((double)all->count).text,
                   all->count == 1 ? "" : "s", timeline_caveat(analysis).text,
                   all->count ? ", with a mean of " : "",
                   all->count ? duration_of(analysis, all->ticks / (double)all->count).text : "");
    if (all->count == 0)
        return;
    for (size_t i = 0; i < COUNT_OF(percents); i++)
        printf("%8s", percents[i].label);
    putchar('\n');
    for (size_t i = 0; i < COUNT_OF(percents); i++)
        printf("%8s", duration_of(analysis, (double)all->percentiles[i]).text);
    printf("\n\nSlowest visits\n%10s%15s%7s%8s  parameters\n", "took", "began at", "rank",
           "thread");
    for (size_t i = 0; i < BUFFER_COUNT(&all->slowest, struct slow_visit); i++)
        print_slow_visit(all, &BUFFER_ITEMS(&all->slowest, struct slow_visit)[i]);
    if (!isfinite(drift_of(all)))
        return;
    printf("\nDrift: %+.0f%% from the first visits to the last\n%15s%9s%10s\n", 100 * drift_of(all),
           "from", "visits", "mean");
    for (const struct stretch *stretch = all->stretches;
         stretch < all->stretches + all->stretch_count; stretch++)
        printf("%13.6f s%9s%10s\n", trace_seconds_at(analysis->trace, stretch->start),
               text_of_count((double)stretch->visits).text,
               duration_of(analysis, mean_of(stretch)).text);
}

static void put_slow_visit(const struct iterations *all, const struct slow_visit *visit,
                           struct json *json)
{
    const struct trace *trace = all->analysis->trace;
    json_open(json, NULL, '{');
    json_number(json, "seconds", trace_seconds(trace, (double)visit->ticks));
    json_number(json, "start_seconds", trace_seconds_at(trace, visit->start));
    json_number(json, "rank", trace_rank_at(trace, visit->location));
    json_number(json, "thread", trace_locations(trace)[visit->location].thread);
    json_open(json, "parameters", '{');
    for (size_t i = 0; i < BUFFER_COUNT(&visit->parameters, struct parameter_value); i++) {
        const struct parameter_value *value =
            &BUFFER_ITEMS(&visit->parameters, struct parameter_value)[i];
        value->text ? json_text(json, name_of(all, value), value->text)
                    : json_digits(json, name_of(all, value), parameter_digits(value).text);
    }
    json_close(json, '}');
    json_close(json, '}');
}

void iterations_as_json(const struct iterations *all, struct json *json)
{
    const struct trace *trace = all->analysis->trace;
    json_open(json, "region", '{');
    json_text(json, "name", trace_regions(trace)[all->region].name);
    json_number(json, "visits", (double)all->count);
    json_number(json, "mean_seconds", trace_seconds(trace, all->ticks / (double)all->count));
    for (size_t i = 0; i < COUNT_OF(percents); i++)
        json_number(json, percents[i].key,
                    all->count ? trace_seconds(trace, (double)all->percentiles[i]) : NAN);
    json_open(json, "slowest", '[');
    for (size_t i = 0; i < BUFFER_COUNT(&all->slowest, struct slow_visit); i++)
        put_slow_visit(all, &BUFFER_ITEMS(&all->slowest, struct slow_visit)[i], json);
    json_close(json, ']');
    json_number(json, "drift", drift_of(all));
    json_open(json, "over_time", '[');
    for (const struct stretch *stretch = all->stretches;
         stretch < all->stretches + all->stretch_count; stretch++) {
        json_open(json, NULL, '{');
        json_number(json, "start_seconds", trace_seconds_at(trace, stretch->start));
        json_number(json, "visits", (double)stretch->visits);
        json_number(json, "mean_seconds", trace_seconds(trace, mean_of(stretch)));
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}
