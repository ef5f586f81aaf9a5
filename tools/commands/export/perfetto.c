/* The JSON trace event format, which Perfetto and chrome://tracing open. */
#include "commands/export/formats.h"

#include "common/json.h"
#include "common/support.h"

#include <stdlib.h>

struct perfetto {
    const struct trace *trace;
    struct json json;
    uint64_t flows;
    struct {
        bool seen;
        uint64_t time;
        double total;
    } * last; /* for each counter */
};

static double microseconds(const struct trace *trace, uint64_t time)
{
    return 1e6 * trace_seconds(trace, (double)(int64_t)(time - trace->start));
}

/* Perfetto treats the ids 0 as special, so both count from 1. */
static struct json *begin_event(struct perfetto *perfetto, const char *phase, const char *name,
                                uint32_t location, uint64_t time)
{
    struct json *json = &perfetto->json;
    json_open(json, NULL, '{');
    json_text(json, "ph", phase);
    json_text(json, "name", name);
    json_number(json, "pid", trace_locations(perfetto->trace)[location].process + 1);
    json_number(json, "tid", location + 1);
    json_number(json, "ts", microseconds(perfetto->trace, time));
    return json;
}

static void put_name(struct perfetto *perfetto, const char *kind, uint32_t location,
                     const char *name)
{
    struct json *json = begin_event(perfetto, "M", kind, location, perfetto->trace->start);
    json_open(json, "args", '{');
    json_text(json, "name", name);
    json_close(json, '}');
    json_close(json, '}');
}

static void on_leave(struct walk *walk, struct frame *frame, uint64_t end)
{
    const struct trace *trace = walk->trace;
    if (!walk_selects(walk, frame->entered, walk->time))
        return;
    struct json *json = begin_event(walk->context, "X", trace_regions(trace)[frame->region].name,
                                    walk->location, frame->start);
    json_number(json, "dur", 1e6 * trace_seconds(trace, (double)(end - frame->start)));
    json_text(json, "cat", trace_regions(trace)[frame->region].is_mpi ? "MPI" : "region");
    json_open(json, "args", '{');
    for (uint32_t counter = 0; counter < trace_count_counters(trace); counter++)
        if (trace_counters(trace)[counter].accumulates)
            json_number(json, trace_counters(trace)[counter].name, walk_counted(walk, counter));
    json_close(json, '}');
    json_close(json, '}');
}

/* A running total is shown as its rate, which holds from the reading before. */
static void on_value(struct walk *walk, uint32_t counter, double value, bool at_boundary)
{
    (void)at_boundary;
    struct perfetto *perfetto = walk->context;
    const struct trace_counter *about = &trace_counters(walk->trace)[counter];
    uint64_t time = walk_clamp(walk, walk->time);
    if (about->accumulates) {
        uint64_t before = perfetto->last[counter].time;
        double rise = value - perfetto->last[counter].total;
        bool seen = perfetto->last[counter].seen;
        if (seen && time == before)
            return;
        perfetto->last[counter].seen = true;
        perfetto->last[counter].time = time;
        perfetto->last[counter].total = value;
        if (!seen)
            return;
        value = rise / trace_seconds(walk->trace, (double)(time - before));
        time = before;
    } else if (time != walk->time) {
        return;
    }
    struct json *json = begin_event(perfetto, "C", about->name, walk->location, time);
    json_text(json, "id", trace_locations(walk->trace)[walk->location].name);
    json_open(json, "args", '{');
    json_number(json, about->accumulates ? "per second" : "value", value);
    json_close(json, '}');
    json_close(json, '}');
}

/* Each end binds to the call that encloses its time. */
static void on_message(void *context, const struct message *message)
{
    struct perfetto *perfetto = context;
    perfetto->flows++;
    for (int ends = 0; ends <= 1; ends++) {
        struct json *json = begin_event(perfetto, ends ? "f" : "s", "message",
                                        ends ? message->to_location : message->from_location,
                                        ends ? message->received : message->sent);
        json_text(json, "cat", "MPI");
        json_text(json, "bp", "e");
        json_number(json, "id", (double)perfetto->flows);
        json_open(json, "args", '{');
        json_number(json, "bytes", (double)message->bytes);
        json_close(json, '}');
        json_close(json, '}');
    }
}

void export_perfetto(const struct trace *trace, const struct selection *selection, FILE *out)
{
    struct perfetto perfetto = {.trace = trace, .json.out = out};
    json_open(&perfetto.json, NULL, '{');
    json_text(&perfetto.json, "displayTimeUnit", "ns");
    json_open(&perfetto.json, "traceEvents", '[');
    struct analysis analysis = {.trace = trace,
                                .selection = selection,
                                .communication = {.on_message = on_message, .context = &perfetto}};
    analysis_run(&analysis);

    struct walk walk = {.trace = trace,
                        .selection = selection,
                        .context = &perfetto,
                        .leave = on_leave,
                        .value = on_value};
    progress_begin("Exporting", trace->event_count);
    for (uint32_t i = 0; i < trace_count_locations(trace); i++) {
        const struct location *location = &trace_locations(trace)[i];
        if (!selection->ranks[location->process])
            continue;
        put_name(&perfetto, "process_name", i, trace_processes(trace)[location->process].name);
        put_name(&perfetto, "thread_name", i, location->name);
        perfetto.last = allocate(trace_count_counters(trace), sizeof *perfetto.last);
        walk_location(&walk, i);
        free(perfetto.last);
    }
    progress_end();
    walk_release(&walk);
    json_close(&perfetto.json, ']');
    json_close(&perfetto.json, '}');
}
