/* Replays what carries values: counter sets, samples, and the user's metrics and parameters. */
#include "archive/replay_regions.h"

/* A set whose definition is lost counts as empty: its values could not be named. */
void replay_choose_counter_set(struct replay *replay, uint64_t set)
{
    memset(replay->stored_values, 0, sizeof replay->stored_values);
    if (set == replay->counter_set)
        return;
    struct process *process = replay->process;
    replay->counter_set = set;
    replay->counter_count = 0;
    replay->clocks = 0;
    if (set >= BUFFER_COUNT(&process->sets, struct cursor))
        return;

    struct cursor ids = BUFFER_ITEMS(&process->sets, struct cursor)[set];
    uint8_t count = 0;
    uint64_t list = NO_ID;
    for (; ids.next != ids.end; count++) {
        const struct member_row *member = process_counter(process, cursor_number(&ids));
        if (!member || count == COUNTERS_PER_SET_MAX)
            return;
        replay->types[count] = member_value_type(member);
        struct member_list_row row = {list,
                                      definitions_add(process->definitions, DEF_MEMBER, member)};
        list = definitions_add(process->definitions, DEF_MEMBER_LIST, &row);
    }
    bool strict = !(replay->thread->flags & THREAD_CHANGES_COUNTERS);
    struct class_row row = {list,
                            strict ? OTF2_METRIC_SYNCHRONOUS_STRICT : OTF2_METRIC_SYNCHRONOUS};
    if (count > 0)
        replay->metric = process_add(process, DEF_CLASS, &row);
    replay->counter_count = count;
    replay->members = list;
}

/* A sample between Enter and Leave has the same members, in a class that allows it. */
void replay_free_sample(struct replay *replay)
{
    struct class_row row = {replay->members, OTF2_METRIC_ASYNCHRONOUS};
    if (replay->counter_count > 0)
        EMIT(replay, Metric, process_add(replay->process, DEF_CLASS, &row), replay->counter_count,
             replay->types, replay->values);
}

static void replay_metric(struct replay *replay, uint32_t name, const char *unit, uint64_t bits,
                          uint64_t flags)
{
    struct definitions *definitions = replay->process->definitions;
    struct member_row member = {.name = name,
                                .description = definitions_add_string(definitions, ""),
                                .source = SOURCE_USER,
                                .flags = (flags & COUNTER_DOUBLE) | COUNTER_INSTANT};
    member.unit = definitions_add_string(definitions, unit[0] ? unit : "#");
    struct member_list_row list = {NO_ID, definitions_add(definitions, DEF_MEMBER, &member)};
    struct class_row row = {definitions_add(definitions, DEF_MEMBER_LIST, &list),
                            OTF2_METRIC_ASYNCHRONOUS};
    OTF2_Type type = member_value_type(&member);
    uint32_t metric =
        process_try_add(replay->process, DEF_CLASS, definitions_add(definitions, DEF_CLASS, &row));
    if (metric != NO_ID)
        EMIT(replay, Metric, metric, 1, &type, &(OTF2_MetricValue){.unsigned_int = bits});
}

/* `text` is NULL for an integer. The parameter of a discarded region goes with that. */
static void replay_parameter(struct replay *replay, uint32_t name, const char *text, int64_t value)
{
    struct process *process = replay->process;
    size_t depth = replay_depth(replay);
    if (depth > 0 && (replay_region_at(replay, depth - 1) & HIDDEN_REGION))
        return;
    struct parameter_row row = {name,
                                text ? OTF2_PARAMETER_TYPE_STRING : OTF2_PARAMETER_TYPE_INT64};
    uint32_t parameter = process_try_add(
        process, DEF_PARAMETER, definitions_add(process->definitions, DEF_PARAMETER, &row));
    uint32_t string = text ? process_try_add(process, DEF_STRING,
                                             definitions_add_string(process->definitions, text))
                           : 0;
    if (parameter == NO_ID || string == NO_ID)
        return;
    if (text)
        EMIT(replay, ParameterString, parameter, string);
    else
        EMIT(replay, ParameterInt, parameter, value);
}

bool replay_annotation(struct replay *replay, struct record *record)
{
    if (record->kind < RECORD_METRIC || record->kind > RECORD_TEXT_PARAMETER)
        return false;
    uint32_t name =
        definitions_add_string(replay->process->definitions, cursor_text(&record->fields));
    const char *text = cursor_text(&record->fields);
    uint64_t value = zigzag_decode(cursor_number(&record->fields));
    if (record->kind == RECORD_METRIC)
        replay_metric(replay, name, text, value, cursor_number(&record->fields));
    else
        replay_parameter(replay, name, record->kind == RECORD_TEXT_PARAMETER ? text : NULL,
                         (int64_t)value);
    return true;
}
