/* The JSON trace event format, which Perfetto and chrome://tracing open. */
#include "commands/export/formats.h"

#include "common/json.h"
#include "common/progress.h"
#include "common/support.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

struct perfetto {
    const struct trace *trace;
    struct json json;
    uint64_t flows;
    bool has_counter_args;
    struct {
        bool seen;
        uint64_t time;
        double total;
    } * last; /* for each counter */
};

/* Importers add a start and a duration as doubles, and drop a slice that then overhangs its parent.
 * So a time is a multiple of a power of two, the first at or after its nanosecond, and such sums
 * are exact. */
static double microseconds(const struct trace *trace, uint64_t time)
{
    int digits = DBL_MANT_DIG - 2 - ilogb(1e6 * trace_seconds(trace, (double)trace->length) + 1);
    digits = MIN_OF(digits, 20);
    double ns = round(1e9 * trace_seconds_at(trace, time));
    return ldexp(ceil(ldexp(ns / 1000, digits)), -digits);
}

static void put_exactly(struct json *json, const char *key, double number)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.17g", number);
    json_digits(json, key, digits);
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
    put_exactly(json, "ts", microseconds(perfetto->trace, time));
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
    const struct perfetto *perfetto = walk->context;
    const struct trace *trace = walk->trace;
    if (!walk_selects(walk, frame->entered, walk->time))
        return;
    struct json *json = begin_event(walk->context, "X", trace_regions(trace)[frame->region].name,
                                    walk->location, frame->start);
    put_exactly(json, "dur", microseconds(trace, end) - microseconds(trace, frame->start));
    json_text(json, "cat", trace_regions(trace)[frame->region].is_mpi ? "MPI" : "region");
    json_open(json, "args", '{');
    for (uint32_t counter = 0; counter < trace_count_counters(trace); counter++)
        if (perfetto->has_counter_args && trace_counters(trace)[counter].accumulates)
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

static void put_message_end(struct perfetto *perfetto, const struct message *message,
                            bool is_receive, bool is_flow)
{
    const char *phase = !is_flow ? "i" : is_receive ? "f" : "s";
    const char *name = is_flow ? "message" : is_receive ? "receive" : "send";
    struct json *json = begin_event(perfetto, phase, name,
                                    is_receive ? message->to_location : message->from_location,
                                    is_receive ? message->received : message->sent);
    json_text(json, "cat", "MPI");
    json_text(json, is_flow ? "bp" : "s", is_flow ? "e" : "t");
    if (is_flow)
        json_number(json, "id", (double)perfetto->flows);
    json_open(json, "args", '{');
    json_number(json, "bytes", (double)message->bytes);
    json_close(json, '}');
    json_close(json, '}');
}

/* Perfetto binds each end of a flow to the call around it. Chrome binds it only to an event that
 * begins at the same time, so each end gets an instant too. */
static void on_message(void *context, const struct message *message)
{
    struct perfetto *perfetto = context;
    perfetto->flows++;
    for (int is_receive = 0; is_receive <= 1; is_receive++)
        for (int is_flow = 0; is_flow <= 1; is_flow++)
            put_message_end(perfetto, message, is_receive, is_flow);
}

void export_perfetto(const struct trace *trace, const struct selection *selection,
                     bool has_counter_args, FILE *out)
{
    struct perfetto perfetto = {
        .trace = trace, .json.out = out, .has_counter_args = has_counter_args};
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
