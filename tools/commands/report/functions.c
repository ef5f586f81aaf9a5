#include "commands/report/functions.h"

#include "base/text.h"
#include "common/terminal.h"

#include <math.h>

enum {
    EXPLAINED_MAX = 5,
    PARTS_MAX = 3
};

static const struct {
    const char *key, *label;
} split_words[SPLIT_COUNT] = {[SPLIT_BY_CALLER] = {"callers", "called by"},
                              [SPLIT_BY_LINE] = {"lines", "at"},
                              [SPLIT_BY_INLINED] = {"inlined", "in the inlined"},
                              [SPLIT_BY_REGION] = {"regions", "in region"}};

static double seconds_of(uint64_t ns)
{
    return (double)ns / 1e9;
}

static const struct hot_function *hot_at(const struct analysis *analysis, size_t index)
{
    return &BUFFER_ITEMS(&analysis->hot_functions, struct hot_function)[index];
}

static size_t count_with_self_time(const struct analysis *analysis)
{
    size_t count = BUFFER_COUNT(&analysis->hot_functions, struct hot_function);
    while (count > 0 && hot_at(analysis, count - 1)->function->self_ns == 0)
        count--;
    return count;
}

static void print_ns(uint64_t ns)
{
    print_cells("%9s", text_of_duration(seconds_of(ns)).text);
}

/* Of two functions with one name, each is followed by where it is from. */
static void print_name(const struct analysis *analysis, const struct function *function)
{
    for (size_t i = 0; i < BUFFER_COUNT(&analysis->hot_functions, struct hot_function); i++) {
        const struct function *other = hot_at(analysis, i)->function;
        if (other != function && function->binary[0] && strcmp(other->name, function->name) == 0) {
            print_last_cell("%s (%s)", short_name(function->name),
                            strcmp(other->binary, function->binary) != 0 || !function->home[0]
                                ? function->binary
                                : function->home);
            return;
        }
    }
    print_last_cell("%s", short_name(function->name));
}

static void print_heading(const struct analysis *analysis)
{
    const struct samples *samples = &analysis->samples;
    char losses[128] = "";
    if (samples->lost > 0)
        text_append(losses, sizeof losses, "; %s more were lost",
                    text_of_count((double)samples->lost).text);
    if (samples->cut > 0)
        text_append(losses, sizeof losses, "; %s lack their outer callers",
                    text_of_count((double)samples->cut).text);
    putchar('\n');
    print_sentence("", "Functions, from %s samples, one in %s of CPU time%s",
                   text_of_count((double)samples->count).text,
                   text_of_duration(seconds_of(samples->period_ns)).text, losses);
    printf("%9s%9s%7s%9s", "samples", "self", "CPU", "total");
    if (analysis->selection->rank_count > 1 && terminal_is_wide())
        printf("%9s%9s", "self min", "mean");
    if (analysis->selection->rank_count > 1)
        printf("%9s%8s", "max", "on rank");
    puts("  function");
}

static void print_row(const struct analysis *analysis, const struct hot_function *hot)
{
    const struct function *function = hot->function;
    print_cells("%9s", function->samples ? text_of_count((double)function->samples).text : "-");
    print_ns(function->self_ns);
    if (function->kind == SAMPLE_OFF_CPU)
        print_cells("%7s", "-");
    else
        print_cells("%6.1f%%", 100 * (double)function->self_ns / (double)analysis->samples.cpu_ns);
    print_ns(hot->total_ns);
    if (analysis->selection->rank_count > 1 && terminal_is_wide()) {
        print_ns(function->least_ns);
        print_ns(function->self_ns / analysis->selection->rank_count);
    }
    if (analysis->selection->rank_count > 1) {
        print_ns(function->most_ns);
        print_cells("%8u", function->busiest);
    }
    print_name(analysis, function);
}

static void print_parts(const struct hot_function *hot, enum split split)
{
    uint64_t whole = split == SPLIT_BY_CALLER ? hot->total_ns : hot->function->self_ns;
    const struct part *parts = BUFFER_ITEMS(&hot->parts[split], struct part);
    for (size_t i = 0; i < MIN_OF(BUFFER_COUNT(&hot->parts[split], struct part), (size_t)PARTS_MAX);
         i++) {
        if (parts[i].ns < whole / 20)
            break;
        print_cells("%9.0f%%", 100 * (double)parts[i].ns / (double)whole);
        if (split == SPLIT_BY_LINE)
            print_last_cell("%s %s:%u", split_words[split].label, basename(parts[i].name),
                            parts[i].line);
        else
            print_last_cell("%s %s", split_words[split].label, short_name(parts[i].name));
    }
}

void functions_as_text(const struct analysis *analysis, size_t top)
{
    if (analysis->trace->samples_id &&
        (analysis->selection->from_text || analysis->selection->to_text))
        puts("\nSamples cover the whole run, so they are listed only without --from and --to.");
    size_t count = count_with_self_time(analysis);
    if (analysis->samples.count == 0)
        return;
    print_heading(analysis);
    for (size_t i = 0; i < MIN_OF(count, top); i++)
        print_row(analysis, hot_at(analysis, i));
    print_rest(count, top, "functions");

    for (size_t i = 0, explained = 0;
         i < MIN_OF(count, top) && explained < MAX_OF(top / 3, (size_t)EXPLAINED_MAX); i++) {
        const struct hot_function *hot = hot_at(analysis, i);
        size_t parts = 0;
        for (enum split split = 0; split < SPLIT_COUNT; split++)
            parts += hot->parts[split].size;
        if (parts == 0)
            continue;
        if (explained++ == 0)
            puts("\nCallers, lines and regions of the hottest functions");
        print_name(analysis, hot->function);
        for (enum split split = 0; split < SPLIT_COUNT; split++)
            print_parts(hot, split);
    }
}

static void put_parts(const struct hot_function *hot, enum split split, size_t top,
                      struct json *json)
{
    const struct part *parts = BUFFER_ITEMS(&hot->parts[split], struct part);
    json_open(json, split_words[split].key, '[');
    for (size_t i = 0; i < MIN_OF(BUFFER_COUNT(&hot->parts[split], struct part), top); i++) {
        json_open(json, NULL, '{');
        json_text(json, split == SPLIT_BY_LINE ? "file" : "name", parts[i].name);
        if (split == SPLIT_BY_LINE)
            json_number(json, "line", parts[i].line);
        json_number(json, "seconds", seconds_of(parts[i].ns));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_function(const struct analysis *analysis, const struct hot_function *hot,
                         size_t top, struct json *json)
{
    const struct function *function = hot->function;
    json_open(json, NULL, '{');
    json_text(json, "name", function->name);
    json_text(json, "binary", function->binary);
    json_text(json, "file", function->home);
    json_number(json, "self_seconds", seconds_of(function->self_ns));
    json_number(json, "total_seconds", seconds_of(hot->total_ns));
    json_number(json, "samples", (double)function->samples);
    json_open(json, "self_seconds_per_rank", '{');
    json_number(json, "min", seconds_of(function->least_ns));
    json_number(json, "mean", seconds_of(function->self_ns) / analysis->selection->rank_count);
    json_number(json, "max", seconds_of(function->most_ns));
    json_number(json, "max_rank", function->busiest);
    json_close(json, '}');
    for (enum split split = 0; split < SPLIT_COUNT; split++)
        put_parts(hot, split, top, json);
    json_close(json, '}');
}

void functions_as_json(const struct analysis *analysis, size_t top, struct json *json)
{
    const struct samples *samples = &analysis->samples;
    if (samples->period_ns == 0) {
        json_number(json, "sampling", NAN);
    } else {
        json_open(json, "sampling", '{');
        json_number(json, "period_seconds", seconds_of(samples->period_ns));
        json_number(json, "cpu_seconds", seconds_of(samples->cpu_ns));
        json_number(json, "samples", (double)samples->count);
        json_number(json, "lost", (double)samples->lost);
        json_number(json, "cut", (double)samples->cut);
        json_close(json, '}');
    }
    json_open(json, "functions", '[');
    for (size_t i = 0; i < MIN_OF(BUFFER_COUNT(&analysis->hot_functions, struct hot_function), top);
         i++)
        put_function(analysis, hot_at(analysis, i), top, json);
    json_close(json, ']');
}
