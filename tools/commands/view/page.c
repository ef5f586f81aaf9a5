#include "commands/view/page.h"

#include "analysis/folding.h"
#include "commands/report/formats.h"
#include "commands/view/excerpt.h"
#include "common/terminal.h"

#include <stdlib.h>

/* These keep the page under 20 MB, and let it open within a second. */
enum {
    DATA_BYTES_MAX = 14000000,
    EXCERPT_BYTES_LEAST = 2000000,
    RECORDS_MAX = 300000,
    NAME_BYTES_MAX = 3000000,
    STACK_BYTES_MAX = 2000000
};

/* The symbols are global, as link-time optimisation may move their users to another object. */
#define EMBED(symbol, file)                                                                        \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ": .incbin \"" file               \
            "\"\n.byte 0\n.popsection");                                                           \
    extern HIDDEN const char symbol[] // NOLINT(bugprone-macro-parentheses)
EMBED(page_html, PAGE_DIRECTORY "/page.html");
EMBED(page_css, PAGE_DIRECTORY "/page.css");
EMBED(page_script, "tools/commands/view/joined.js");

/* Many names share the room that there is for them. */
static void put_name(struct json *json, const char *name, size_t count)
{
    int room = (int)MAX_OF(NAME_BYTES_MAX / count, 16U);
    char *shown = formatted("%.*s%s", room, name, strlen(name) > (size_t)room ? "…" : "");
    json_text(json, NULL, shown);
    free(shown);
}

static void put_place(struct json *json, const char *file, uint32_t line, size_t count)
{
    char *place = line ? formatted("%s:%u", file, line) : copy_of(file);
    put_name(json, place, 4 * count);
    free(place);
}

static const char *role_of(const struct region *region)
{
    return region_is_start_or_end(region) ? "start"
           : region->is_mpi               ? "mpi"
           : region->is_openmp            ? "openmp"
           : region->is_file_call         ? "io"
                                          : "";
}

static void put_regions(struct json *json, const struct analysis *analysis)
{
    size_t count = trace_count_regions(analysis->trace);
    json_open(json, "regions", '[');
    for (size_t i = 0; i < count; i++) {
        const struct region *region = &trace_regions(analysis->trace)[i];
        json_open(json, NULL, '[');
        put_name(json, region->name, count);
        json_text(json, NULL, role_of(region));
        put_place(json, region->source, region->line, count);
        json_close(json, ']');
    }
    json_close(json, ']');

    count = BUFFER_COUNT(&analysis->call_sites.list, struct call_site);
    json_open(json, "sites", '[');
    for (uint32_t i = 0; i < count; i++) {
        const struct call_site *site = call_site_at(&analysis->call_sites, i);
        json_open(json, NULL, '[');
        put_name(json, short_name(site->function), 4 * count);
        put_place(json, basename(site->file), site->line, count);
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void put_threads(struct json *json, const struct viewed *viewed)
{
    const struct trace *trace = viewed->analysis.trace;
    json_open(json, "ranks", '[');
    for (uint32_t rank = 0; rank < trace_count_processes(trace); rank++)
        json_text(json, NULL, trace_processes(trace)[rank].name);
    json_close(json, ']');
    json_open(json, "threads", '[');
    for (uint32_t i = 0; i < trace_count_locations(trace); i++) {
        const struct location *location = &trace_locations(trace)[i];
        const struct location_summary *summary = &viewed->analysis.locations[i];
        uint64_t first = summary->lifetime ? summary->first : trace->start;
        uint64_t last = first + summary->lifetime;
        struct rank_span span = viewed->spans[i];
        const uint64_t times[] = {first, last, MAX_OF(span.start, first),
                                  span.end ? span.end : last};
        json_open(json, NULL, '[');
        if (viewed->ranks[location->process]) {
            json_text(json, NULL, location->name);
            json_number(json, NULL, location->is_meter);
            json_number(json, NULL, summary->depth);
            for (size_t k = 0; k < COUNT_OF(times); k++)
                json_number(json, NULL, nanoseconds_at(trace, times[k]));
        }
        json_close(json, ']');
    }
    json_close(json, ']');
    json_open(json, "rankOfThread", '[');
    for (uint32_t i = 0; i < trace_count_locations(trace); i++)
        json_number(json, NULL, trace_rank_at(trace, i));
    json_close(json, ']');
}

static void put_counters(struct json *json, const struct report *report)
{
    const struct trace *trace = report->analysis->trace;
    json_open(json, "counters", '[');
    for (uint32_t counter = 0; counter < trace_count_counters(trace); counter++) {
        json_open(json, NULL, '{');
        json_text(json, "name", trace_counters(trace)[counter].name);
        json_text(json, "unit", trace_counters(trace)[counter].unit);
        json_flag(json, "accumulates", trace_counters(trace)[counter].accumulates);
        json_flag(json, "isByRegion", analysis_is_by_region(report->analysis, counter));
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "formulas", '[');
    for (size_t i = 0; i < BUFFER_COUNT(&report->derived, struct derived); i++) {
        const struct derived *derived = &BUFFER_ITEMS(&report->derived, struct derived)[i];
        json_open(json, NULL, '{');
        json_text(json, "name", derived->name);
        json_open(json, "steps", '[');
        for (size_t step = 0; step < derived->formula.count; step++) {
            char operation[] = {derived->formula.steps[step], '\0'};
            double argument = derived->formula.arguments[step];
            json_open(json, NULL, '[');
            json_text(json, NULL, operation);
            json_number(json, NULL,
                        operation[0] == 'N' ? derived->counters[(size_t)argument] : argument);
            json_close(json, ']');
        }
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

static int heaviest_first(const void *a, const void *b)
{
    const struct folded_line *first = a;
    const struct folded_line *second = b;
    return first->weight != second->weight ? (first->weight > second->weight ? -1 : 1)
                                           : strcmp(first->path, second->path);
}

static void shorten_names(struct folded_line *line)
{
    struct buffer path = {0};
    for (char *rest = line->path, *name; (name = strsep(&rest, ";"));) {
        const char *shown = short_name(name);
        buffer_append(&path, shown, strlen(shown));
        buffer_append(&path, rest ? ";" : "", 1);
    }
    free(line->path);
    line->path = copy_of(must_have(path.failed ? NULL : path.data));
    buffer_release(&path);
}

static void put_sampled_stacks(struct json *json, const struct analysis *analysis)
{
    struct buffer lines =
        analysis->samples.count > 0 ? folded_lines_of(analysis, EXCLUSIVE) : (struct buffer){0};
    SORT(&lines, struct folded_line, heaviest_first);
    size_t bytes = 0;
    double rest = 0;
    json_open(json, "sampled", '[');
    for (size_t i = 0; i < BUFFER_COUNT(&lines, struct folded_line); i++) {
        if (bytes <= STACK_BYTES_MAX)
            shorten_names(&BUFFER_ITEMS(&lines, struct folded_line)[i]);
        struct folded_line line = BUFFER_ITEMS(&lines, struct folded_line)[i];
        bytes += strlen(line.path) + 16;
        rest += bytes > STACK_BYTES_MAX ? line.weight : 0;
        if (bytes > STACK_BYTES_MAX && i + 1 < BUFFER_COUNT(&lines, struct folded_line))
            continue;
        json_open(json, NULL, '[');
        json_text(json, NULL, bytes > STACK_BYTES_MAX ? "(lighter stacks)" : line.path);
        json_number(json, NULL, round(bytes > STACK_BYTES_MAX ? rest : line.weight));
        json_close(json, ']');
    }
    json_close(json, ']');
    folded_lines_release(&lines);
}

static void put_data(FILE *out, const struct viewed *viewed, bool is_served)
{
    const struct analysis *analysis = &viewed->analysis;
    char *text = NULL;
    size_t size = 0;
    struct json json = {.out = must_have(open_memstream(&text, &size))};
    struct report report = report_of(analysis, EXCLUSIVE, 1);
    json_open(&json, NULL, '{');
    report_as_json(&report, &json, "report");
    json_number(&json, "length", nanoseconds_of(analysis->trace, (double)analysis->trace->length));
    json_number(&json, "unseen",
                nanoseconds_of(analysis->trace, analysis_ticks(analysis) -
                                                    (double)(analysis->end - analysis->start)));
    json_flag(&json, "isServed", is_served);
    json_flag(&json, "hasTotals", viewed->has_totals);
    json_number(&json, "idlePattern", PATTERN_OPENMP_IDLE);
    json_open(&json, "patternKeys", '[');
    for (size_t pattern = 0; pattern < PATTERN_COUNT; pattern++)
        json_text(&json, NULL, wait_patterns[pattern].key);
    json_close(&json, ']');
    json_open(&json, "patterns", '[');
    for (size_t pattern = 0; pattern < PATTERN_COUNT; pattern++)
        json_text(&json, NULL, wait_patterns[pattern].label);
    json_close(&json, ']');
    put_regions(&json, analysis);
    put_threads(&json, viewed);
    put_counters(&json, &report);
    put_sampled_stacks(&json, analysis);
    must_have(fclose(json.out) == 0 ? text : NULL);

    size_t room = DATA_BYTES_MAX - MIN_OF(size, (size_t)DATA_BYTES_MAX - EXCERPT_BYTES_LEAST);
    char *excerpt = excerpt_of(
        viewed, &(struct query){viewed->from, viewed->to, viewed->ranks, NULL, RECORDS_MAX, room});
    fprintf(out, "%s,\"excerpt\":%s}", text, excerpt);
    free(excerpt);
    free(text);
}

/* Copies the page up to its next placeholder, and returns what follows that. */
static const char *copy_up_to(FILE *out, const char *page, const char *placeholder)
{
    const char *found = must_have(strstr(page, placeholder));
    fwrite(page, 1, (size_t)(found - page), out);
    return found + strlen(placeholder);
}

void page_write(FILE *out, const struct viewed *viewed, bool is_served)
{
    const char *rest = copy_up_to(out, page_html, "CONNECT");
    fputs(is_served ? "'self'" : "'none'", out);
    rest = copy_up_to(out, rest, "/* style */");
    fputs(page_css, out);
    rest = copy_up_to(out, rest, "\"data\"");
    put_data(out, viewed, is_served);
    rest = copy_up_to(out, rest, "/* script */");
    fprintf(out, "%s%s", page_script, rest);
}
