#include "commands/status/formats.h"

#include "base/text.h"
#include "common/json.h"
#include "common/support.h"
#include "status/wording.h"

#include <math.h>

enum {
    TOP_REGIONS = 10
};

static const char *state_of(const struct look *look)
{
    if (look->is_alive)
        return "running";
    return look->has_ended ? "unwritten" : "died";
}

static void print_line(const char *line)
{
    print_safely(stdout, line);
    putchar('\n');
}

static const char *next_line(const struct buffer *lines, const char *line)
{
    const char *next = line ? line + strlen(line) + 1 : (const char *)lines->data;
    return next && next < (const char *)lines->data + lines->size ? next : NULL;
}

static size_t top_count(const struct look *look)
{
    return MIN_OF(BUFFER_COUNT(&look->regions, struct region_total), (size_t)TOP_REGIONS);
}

static void print_top_regions(const struct look *look)
{
    const struct region_total *regions = BUFFER_ITEMS(&look->regions, struct region_total);
    double all = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&look->regions, struct region_total); i++)
        all += regions[i].exclusive_seconds;
    if (all > 0)
        printf("\nTop regions so far, over all ranks\n%12s%11s%7s  region\n", "calls", "exclusive",
               "share");
    for (size_t i = 0; i < top_count(look) && all > 0; i++) {
        double seconds = fmax(regions[i].exclusive_seconds, 0);
        printf("%12.0f%11s%6.0f%%  ", regions[i].calls, text_of_duration(seconds).text,
               100 * seconds / all);
        print_line(regions[i].name);
    }
}

void status_as_text(const struct look *look)
{
    uint32_t ranks = look->run->ranks;
    print_safely(stdout, look->program[0] ? look->program : "The job");
    printf(" on %u rank%s ", ranks, ranks > 1 ? "s" : "");
    if (look->is_alive)
        printf("has been running for %s.\n", text_of_duration(look->seconds).text);
    else
        printf("%s %s. To write its trace: papitrace finish %s\n",
               look->has_ended ? "has ended after" : "has died after at least",
               text_of_duration(look->seconds).text, text_for_shell(look->run->folder).text);
    if (look->has_only_copies)
        puts("Its newest events are on its nodes, so this is up to one PAPITRACE_SYNC_INTERVAL "
             "old.");
    if (look->unread_ranks > 0)
        printf("The journals of %u ranks are missing or unreadable.\n", look->unread_ranks);
    struct buffer lines = wording_lines(&look->diagnosis);
    putchar('\n');
    for (const char *line = NULL; (line = next_line(&lines, line));)
        print_line(line);
    buffer_release(&lines);
    print_top_regions(look);
}

static void put_wait(const struct look *look, struct json *json, const struct pending *wait)
{
    static const char *const kinds[] = {"receive", "send", "collective", "collective"};
    const struct known_comm *comm = survey_comm(&look->survey, wait->comm_key);
    char unnamed[COMM_TEXT_MAX];
    json_open(json, NULL, '{');
    json_text(json, "kind", kinds[wait->kind]);
    json_text(json, "communicator",
              comm && comm->name[0] ? comm->name
                                    : causes_name_comm(&look->survey, wait->comm_key, unnamed));
    json_flag(json, "met", wait->is_met);
    if (pending_is_collective(wait)) {
        json_number(json, "collective", wait->gathering);
    } else {
        json_number(json, "peer", wait->peer == NO_RANK ? NAN : (double)wait->peer);
        json_number(json, "tag", wait->tag == 0 ? NAN : (double)(wait->tag - 1));
    }
    json_close(json, '}');
}

static void put_threads(const struct look *look, struct json *json)
{
    const struct pending *wait = BUFFER_ITEMS(&look->survey.waits, struct pending);
    json_open(json, "threads", '[');
    for (size_t i = 0; i < survey_count(&look->survey); i++) {
        const struct standing *standing = survey_standing(&look->survey, i);
        json_open(json, NULL, '{');
        json_number(json, "rank", standing->rank);
        json_number(json, "thread", standing->thread);
        json_flag(json, "ended", standing->has_ended);
        json_text(json, "place", standing->place);
        json_text(json, "call", standing->call);
        json_number(json, "since_seconds", standing->entered);
        json_number(json, "seconds", standing->seconds);
        json_open(json, "waits", '[');
        for (uint32_t n = 0; n < standing->wait_count; n++)
            put_wait(look, json, wait++);
        json_close(json, ']');
        json_number(json, "unlisted_waits", standing->unlisted);
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* Each is listed once, since it would be as long as the job for every rank that is in it. */
static void put_collectives(const struct look *look, struct json *json)
{
    const struct buffer *gatherings = &look->diagnosis.gatherings;
    json_open(json, "collectives", '[');
    for (size_t i = 0; i < BUFFER_COUNT(gatherings, struct gathering); i++) {
        const struct gathering *gathering = &BUFFER_ITEMS(gatherings, struct gathering)[i];
        json_open(json, NULL, '{');
        json_open(json, "missing", '[');
        for (size_t n = 0; n < BUFFER_COUNT(&gathering->missing, uint32_t); n++)
            json_number(json, NULL, BUFFER_ITEMS(&gathering->missing, uint32_t)[n]);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_explanation(const struct look *look, struct json *json)
{
    struct buffer causes = causes_of(&look->diagnosis);
    struct buffer lines = wording_lines(&look->diagnosis);
    json_open(json, "causes", '[');
    for (size_t i = 0; i < BUFFER_COUNT(&causes, struct cause); i++) {
        json_open(json, NULL, '{');
        json_text(json, "kind", BUFFER_ITEMS(&causes, struct cause)[i].kind);
        json_text(json, "text", BUFFER_ITEMS(&causes, struct cause)[i].text);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "lines", '[');
    for (const char *line = NULL; (line = next_line(&lines, line));)
        json_text(json, NULL, line);
    json_close(json, ']');
    buffer_release(&causes);
    buffer_release(&lines);
}

void status_as_json(const struct look *look)
{
    struct json json = {.out = stdout};
    json_open(&json, NULL, '{');
    json_text(&json, "state", state_of(look));
    json_text(&json, "path", look->run->folder);
    json_text(&json, "program", look->program);
    json_number(&json, "ranks", look->run->ranks);
    json_number(&json, "seconds", look->seconds);
    put_explanation(look, &json);
    put_threads(look, &json);
    put_collectives(look, &json);
    json_open(&json, "regions", '[');
    for (size_t i = 0; i < top_count(look); i++) {
        const struct region_total *region = &BUFFER_ITEMS(&look->regions, struct region_total)[i];
        json_open(&json, NULL, '{');
        json_text(&json, "name", region->name);
        json_number(&json, "calls", region->calls);
        json_number(&json, "exclusive_seconds", fmax(region->exclusive_seconds, 0));
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
}

void finished_as_text(const struct trace *trace)
{
    uint32_t ranks = trace_count_processes(trace);
    print_safely(stdout, trace->run.program[0] ? trace->run.program : "The job");
    printf(" on %u rank%s %s %s. For its regions: papitrace report %s\n", ranks,
           ranks > 1 ? "s" : "",
           trace->is_cut_short ? "was cut short after at least" : "has ended after",
           text_of_duration(trace_seconds(trace, (double)trace->length)).text,
           text_for_shell(trace->anchor).text);
    if (trace->status.size > 0)
        putchar('\n');
    for (size_t i = 0; i < BUFFER_COUNT(&trace->status, char *); i++)
        print_line(BUFFER_ITEMS(&trace->status, char *)[i]);
}

void finished_as_json(const struct trace *trace)
{
    struct json json = {.out = stdout};
    json_open(&json, NULL, '{');
    json_text(&json, "state", trace->is_cut_short ? "cut short" : "finished");
    json_text(&json, "path", trace->anchor);
    json_text(&json, "program", trace->run.program);
    json_number(&json, "ranks", trace_count_processes(trace));
    json_number(&json, "seconds", trace_seconds(trace, (double)trace->length));
    json_open(&json, "lines", '[');
    for (size_t i = 0; i < BUFFER_COUNT(&trace->status, char *); i++)
        json_text(&json, NULL, BUFFER_ITEMS(&trace->status, char *)[i]);
    json_close(&json, ']');
    json_close(&json, '}');
}
