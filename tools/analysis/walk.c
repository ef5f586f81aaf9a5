#include "analysis/walk.h"

#include "analysis/trace_file.h"
#include "base/files.h"
#include "base/text.h"
#include "common/progress.h"
#include "common/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* libotf2's callbacks pass every field, and each of ours needs only a few. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

enum {
    EVENTS_PER_STEP = 1 << 20,
    LOCATIONS_PER_READER = 256
};

struct last_reading {
    bool seen;
    uint64_t time;
    OTF2_MetricValue value;
};

static void grow_stack(struct walk *walk)
{
    size_t row = MAX_OF(trace_count_counters(walk->trace), 1U) * sizeof(double);
    walk->capacity = MAX_OF(walk->capacity * 2, (size_t)64);
    walk->frames = must_have(realloc(walk->frames, walk->capacity * sizeof *walk->frames));
    walk->start_totals = must_have(realloc(walk->start_totals, walk->capacity * row));
}

bool walk_attribute(const OTF2_AttributeList *attributes, uint32_t id, OTF2_AttributeValue *value)
{
    OTF2_Type type;
    return id != NONE && attributes && OTF2_AttributeList_TestAttributeByID(attributes, id) &&
           OTF2_AttributeList_GetAttributeByID(attributes, id, &type, value) == OTF2_SUCCESS;
}

const struct parameter_value *walk_parameter(const struct walk *walk, uint32_t parameter)
{
    const struct parameter_value *values = BUFFER_ITEMS(&walk->parameters, struct parameter_value);
    for (size_t i = BUFFER_COUNT(&walk->parameters, struct parameter_value); i-- > 0;)
        if (values[i].parameter == parameter)
            return &values[i];
    return NULL;
}

struct digits parameter_digits(const struct parameter_value *value)
{
    struct digits digits;
    text_format(digits.text, sizeof digits.text, "%s%llu", value->is_negative ? "-" : "",
                (unsigned long long)value->magnitude);
    return digits;
}

static void drop_parameters(struct walk *walk)
{
    const struct parameter_value *values = BUFFER_ITEMS(&walk->parameters, struct parameter_value);
    for (size_t i = BUFFER_COUNT(&walk->parameters, struct parameter_value);
         i-- > 0 && values[i].depth > walk->depth;)
        walk->parameters.size -= sizeof *values;
}

static void describe_visit(const struct trace *trace, const OTF2_AttributeList *attributes,
                           struct frame *frame)
{
    OTF2_AttributeValue value;
    frame->resumed = walk_attribute(attributes, trace->resumed_attribute, &value);
    if (walk_attribute(attributes, trace->calls_attribute, &value))
        frame->throttled_calls = value.uint64;
    if (walk_attribute(attributes, trace->site_attribute, &value))
        frame->site = value.stringRef;
}

static void pass_on_marks(struct walk *walk, const OTF2_AttributeList *attributes)
{
    const struct trace *trace = walk->trace;
    OTF2_AttributeValue value;
    walk->frames[walk->depth - 1].is_unfinished =
        walk_attribute(attributes, trace->unfinished_attribute, &value);
    if (walk_attribute(attributes, trace->meeting_attribute, &value))
        walk->transfer(walk, &(struct transfer){TRANSFER_COMM_MADE, .comm = value.commRef});
    if (walk_attribute(attributes, trace->neighbors_attribute, &value))
        walk->transfer(walk, &(struct transfer){TRANSFER_NEIGHBORS, .tag = value.groupRef});
    if (walk_attribute(attributes, trace->polled_attribute, &value))
        walk->transfer(walk, &(struct transfer){TRANSFER_POLLED,
                                                .bytes = trace_ticks_of_ns(trace, value.uint64)});
}

static OTF2_CallbackCode on_enter(EVENT, OTF2_RegionRef id)
{
    struct walk *walk = walk_arrive(data, time);
    uint32_t region = (uint32_t)map_get(&walk->trace->region_ids, id) - 1;
    if (region == NONE)
        return OTF2_CALLBACK_SUCCESS;
    if (walk->depth == walk->capacity)
        grow_stack(walk);
    size_t counters = trace_count_counters(walk->trace);
    for (size_t i = 0; i < counters; i++)
        walk->start_totals[walk->depth * counters + i] = walk->totals[i];
    struct frame *frame = &walk->frames[walk->depth++];
    *frame = (struct frame){.region = region,
                            .site = NONE,
                            .entered = walk->time,
                            .start = walk_clamp(walk, walk->time)};
    if (attributes && OTF2_AttributeList_GetNumberOfElements(attributes) > 0)
        describe_visit(walk->trace, attributes, frame);
    if (walk->enter)
        walk->enter(walk, frame);
    return OTF2_CALLBACK_SUCCESS;
}

static inline void leave_innermost(struct walk *walk)
{
    struct frame *frame = &walk->frames[walk->depth - 1];
    uint64_t end = walk_clamp(walk, walk->time);
    if (walk->leave)
        walk->leave(walk, frame, end);
    if (--walk->depth > 0)
        frame[-1].child_ticks += end - frame->start;
    if (unlikely(walk->parameters.size > 0))
        drop_parameters(walk);
}

/* Other writers' traces may leave a region that is not the innermost, or not open at all. */
static OTF2_CallbackCode on_leave(EVENT, OTF2_RegionRef id)
{
    struct walk *walk = walk_arrive(data, time);
    uint32_t region = (uint32_t)map_get(&walk->trace->region_ids, id) - 1;
    if (walk->transfer && walk->depth > 0 && attributes &&
        OTF2_AttributeList_GetNumberOfElements(attributes) > 0)
        pass_on_marks(walk, attributes);
    size_t depth = walk->depth;
    while (depth > 0 && walk->frames[depth - 1].region != region)
        depth--;
    while (depth > 0 && walk->depth >= depth)
        leave_innermost(walk);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_RegionRef region_of_context(const struct walk *walk, OTF2_CallingContextRef context)
{
    return (OTF2_RegionRef)(map_get(&walk->trace->context_regions, context) - 1);
}

static OTF2_CallbackCode on_enter_context(EVENT, OTF2_CallingContextRef context, uint32_t distance)
{
    return on_enter(location, time, position, data, attributes, region_of_context(data, context));
}

static OTF2_CallbackCode on_leave_context(EVENT, OTF2_CallingContextRef context)
{
    return on_leave(location, time, position, data, attributes, region_of_context(data, context));
}

/* A rise is taken to be even between two readings, where the selection cuts through it. */
static void accumulate(struct walk *walk, uint32_t counter, OTF2_Type type, OTF2_MetricValue value)
{
    struct last_reading *last = &walk->readings[counter];
    double rise = type == OTF2_TYPE_DOUBLE
                      ? value.floating_point - last->value.floating_point
                      : (double)(int64_t)(value.unsigned_int - last->value.unsigned_int);
    uint64_t selected = walk_clamp(walk, walk->time) - walk_clamp(walk, last->time);
    if (selected < walk->time - last->time)
        rise *= (double)selected / (double)(walk->time - last->time);
    if (last->seen && walk_selects(walk, last->time, walk->time))
        walk->totals[counter] += rise * trace_counters(walk->trace)[counter].scale;
    *last = (struct last_reading){true, walk->time, value};
}

static double number_in(OTF2_Type type, OTF2_MetricValue value)
{
    if (type == OTF2_TYPE_DOUBLE)
        return value.floating_point;
    return type == OTF2_TYPE_INT64 ? (double)value.signed_int : (double)value.unsigned_int;
}

static OTF2_CallbackCode on_metric(EVENT, OTF2_MetricRef id, uint8_t count, const OTF2_Type *types,
                                   const OTF2_MetricValue *values)
{
    struct walk *walk = walk_arrive(data, time);
    const struct id_list *class = (const void *)(uintptr_t)map_get(&walk->trace->classes, id);
    for (uint32_t i = 0; class && i < MIN_OF(count, class->count); i++) {
        uint32_t counter = (uint32_t) class->ids[i];
        if (counter == NONE)
            continue;
        const struct trace_counter *about = &trace_counters(walk->trace)[counter];
        if (about->accumulates)
            accumulate(walk, counter, types[i], values[i]);
        double value = about->accumulates ? walk->totals[counter]
                                          : number_in(types[i], values[i]) * about->scale;
        if (walk->value)
            walk->value(walk, counter, value, class->is_synchronous);
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_flush(EVENT, OTF2_TimeStamp stop)
{
    struct walk *walk = walk_arrive(data, time);
    walk->flush_ticks += stop > time ? walk_clamp(walk, stop) - walk_clamp(walk, time) : 0;
    return OTF2_CALLBACK_SUCCESS;
}

/* A later value replaces the one that the same visit gave before. */
static OTF2_CallbackCode keep_parameter(struct walk *walk, OTF2_ParameterRef id,
                                        struct parameter_value value)
{
    value.parameter = (uint32_t)map_get(&walk->trace->parameter_ids, id) - 1;
    if (value.parameter == NONE)
        return OTF2_CALLBACK_SUCCESS;
    value.depth = walk->depth;
    const struct parameter_value *held = walk_parameter(walk, value.parameter);
    if (held && held->depth == walk->depth)
        *(struct parameter_value *)(uintptr_t)held = value;
    else
        *PUSH(&walk->parameters, struct parameter_value) = value;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_text(EVENT, OTF2_ParameterRef id, OTF2_StringRef string)
{
    const char *text =
        (const char *)(uintptr_t)map_get(&((struct walk *)data)->trace->strings, string);
    return keep_parameter(data, id, (struct parameter_value){.text = text ? text : ""});
}

static OTF2_CallbackCode on_signed(EVENT, OTF2_ParameterRef id, int64_t value)
{
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    return keep_parameter(
        data, id, (struct parameter_value){.magnitude = magnitude, .is_negative = value < 0});
}

static OTF2_CallbackCode on_unsigned(EVENT, OTF2_ParameterRef id, uint64_t value)
{
    return keep_parameter(data, id, (struct parameter_value){.magnitude = value});
}
// NOLINTEND(misc-unused-parameters)

static void register_callbacks(struct walk *walk, OTF2_EvtReader *events)
{
    OTF2_EvtReaderCallbacks *callbacks = must_have(OTF2_EvtReaderCallbacks_New());
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_enter_context);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_leave_context);
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, on_flush);
    if (walk->keeps_parameters) {
        OTF2_EvtReaderCallbacks_SetParameterStringCallback(callbacks, on_text);
        OTF2_EvtReaderCallbacks_SetParameterIntCallback(callbacks, on_signed);
        OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(callbacks, on_unsigned);
    }
    for (size_t i = 0; i < COUNT_OF(walk->add_callbacks); i++)
        if (walk->add_callbacks[i])
            walk->add_callbacks[i](callbacks);
    OTF2_Reader_RegisterEvtCallbacks(walk->reader, events, callbacks, walk);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
}

static _Noreturn void reject(const char *path)
{
    progress_end();
    exit(fail("%s is truncated or damaged. Copy the trace again", path));
}

/* libotf2 searches a list of all locations read so far, and refuses to read one's mappings twice.
 */
static void renew_reader_if_due(struct walk *walk, uint32_t next_location)
{
    if (walk->reader && next_location > walk->location &&
        ++walk->reader_uses < LOCATIONS_PER_READER)
        return;
    if (walk->reader)
        OTF2_Reader_Close(walk->reader);
    walk->reader = trace_new_reader(walk->trace);
    walk->reader_uses = 0;
    OTF2_Reader_OpenDefFiles(walk->reader);
    OTF2_Reader_OpenEvtFiles(walk->reader);
}

static void read_local_definitions(const struct walk *walk, uint64_t id)
{
    char path[PATH_MAX];
    path_format(path, "%s/%llu.def", walk->trace->stem, (unsigned long long)id);
    if (!walk->trace->is_ours && access(path, F_OK) != 0)
        return;
    trace_require_whole(path);
    OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(walk->reader, id);
    uint64_t bound = file_size(path);
    uint64_t read = 0;
    if (!definitions || OTF2_Reader_ReadLocalDefinitions(walk->reader, definitions, bound, &read) ||
        read == bound)
        reject(path);
    OTF2_Reader_CloseDefReader(walk->reader, definitions);
}

/* No event is shorter than a byte, so a reader that loops runs into the size of its file. */
static void read_events(struct walk *walk, const struct location *location, const char *path)
{
    const struct trace *trace = walk->trace;
    trace_require_whole(path);
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(walk->reader, location->id);
    if (!events)
        reject(path);
    register_callbacks(walk, events);
    uint64_t bound = file_size(path);
    uint64_t total = 0;
    for (uint64_t read = EVENTS_PER_STEP; read == EVENTS_PER_STEP; progress_add(read)) {
        if (OTF2_Reader_ReadLocalEvents(walk->reader, events, EVENTS_PER_STEP, &read) ||
            total + read > bound)
            reject(path);
        total += read;
    }
    if (total != location->event_count && trace->is_ours)
        reject(path);
    OTF2_Reader_CloseEvtReader(walk->reader, events);
}

void walk_location(struct walk *walk, uint32_t index)
{
    const struct trace *trace = walk->trace;
    const struct location *location = &trace_locations(trace)[index];
    renew_reader_if_due(walk, index);
    free(walk->totals);
    free(walk->readings);
    walk->totals = allocate(trace_count_counters(trace), sizeof *walk->totals);
    walk->readings = allocate(trace_count_counters(trace), sizeof *walk->readings);
    buffer_clear(&walk->parameters);
    walk->location = index;
    walk->process = location->process;
    walk->time = walk->flush_ticks = 0;
    walk->first_time = UINT64_MAX;

    char path[PATH_MAX];
    path_format(path, "%s/%llu.evt", trace->stem, (unsigned long long)location->id);
    if (location->event_count == 0 && access(path, F_OK) != 0)
        return;
    read_local_definitions(walk, location->id);
    read_events(walk, location, path);
    while (walk->depth > 0)
        leave_innermost(walk);
}

void walk_release(struct walk *walk)
{
    if (walk->reader)
        OTF2_Reader_Close(walk->reader);
    free(walk->totals);
    free(walk->readings);
    buffer_release(&walk->parameters);
    free(walk->frames);
    free(walk->start_totals);
}
