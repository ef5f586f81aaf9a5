#include "otf2/location.h"

#include "base/text.h"
#include "folder/marks.h"
#include "otf2/contexts.h"
#include "replay/replay.h"

enum {
    PROGRAM_ARGUMENTS_MAX = 256,
    PROGRAM_REGION = 0 /* an id that no journal uses */
};

struct location_writer {
    struct event_writer events; /* comes first */
    bool has_contexts;
    struct contexts contexts;
    uint32_t site_attribute; /* its local id plus one, once it is in use */
};

/* NULL for the usual form. */
static struct contexts *contexts_in(struct event_writer *writer)
{
    struct location_writer *whole = (struct location_writer *)writer;
    return whole->has_contexts ? &whole->contexts : NULL;
}

static void catch_up(struct event_writer *writer)
{
    if (contexts_in(writer))
        contexts_catch_up(contexts_in(writer), writer, writer->consumer.now.tick);
}

static void attach_site(struct event_writer *writer, uint32_t label)
{
    struct process *process = writer->process;
    uint32_t *attribute = &((struct location_writer *)writer)->site_attribute;
    if (!*attribute)
        *attribute =
            1 + event_writer_attribute(writer, ATTRIBUTE_CALL_SITE,
                                       "The calling function, file and line", OTF2_TYPE_STRING);
    uint32_t string = process_try_add(process, DEF_STRING, label);
    if (string != NO_ID)
        OTF2_AttributeList_AddStringRef(writer->attributes, *attribute - 1, string);
}

/* Scalasca takes a stretch with recording off for a region, so none may begin or end inside it. */
static NOINLINE int write_boundary(struct event_writer *writer, bool enters, uint32_t region,
                                   unsigned marks)
{
    const struct moment *now = &writer->consumer.now;
    struct contexts *contexts = contexts_in(writer);
    catch_up(writer);
    writer->marks_leave = false;
    process_use_region(writer->process, region);
    if (enters && site_of(&writer->process->sites, region) != NO_ID)
        attach_site(writer, site_of(&writer->process->sites, region));
    if (marks & VISIT_RESUMED)
        event_writer_attach(writer, ATTRIBUTE_RESUMED, "This visit continues the one before", 1);
    if (marks & VISIT_UNFINISHED)
        event_writer_attach(writer, ATTRIBUTE_UNFINISHED, "The region's real end was not recorded",
                            1);
    if (now->is_switched_off)
        EMIT(writer, MeasurementOnOff, OTF2_MEASUREMENT_ON);
    event_writer_emit_counters(writer, writer->metric);
    if (contexts)
        enters ? contexts_enter(contexts, writer, region) : contexts_leave(contexts, writer);
    else if (enters)
        EMIT_AT(writer, now->tick, writer->attributes, Enter, region);
    else
        EMIT_AT(writer, now->tick, writer->attributes, Leave, region);
    if (now->is_switched_off)
        EMIT(writer, MeasurementOnOff, OTF2_MEASUREMENT_OFF);
    return 0;
}

static NOINLINE int write_with_counters(struct event_writer *writer, bool enters, uint32_t region)
{
    event_writer_emit_counters(writer, writer->metric);
    if (unlikely(writer->consumer.failed))
        return 0;
    return (enters ? OTF2_EvtWriter_Enter
                   : OTF2_EvtWriter_Leave)(writer->out, NULL, writer->consumer.now.tick, region);
}

static int on_enter(struct consumer *consumer, uint32_t region, unsigned marks)
{
    struct event_writer *writer = (struct event_writer *)consumer;
    if (unlikely(marks || consumer->now.is_switched_off ||
                 !used_ids_have(&writer->process->used, DEF_REGION, region) ||
                 site_of(&writer->process->sites, region) != NO_ID))
        return write_boundary(writer, true, region, marks);
    return consumer->now.counter_count
               ? write_with_counters(writer, true, region)
               : OTF2_EvtWriter_Enter(writer->out, NULL, consumer->now.tick, region);
}

static int on_leave(struct consumer *consumer, uint32_t region, unsigned marks)
{
    struct event_writer *writer = (struct event_writer *)consumer;
    if (unlikely(marks || consumer->now.is_switched_off || writer->marks_leave))
        return write_boundary(writer, false, region, marks);
    return consumer->now.counter_count
               ? write_with_counters(writer, false, region)
               : OTF2_EvtWriter_Leave(writer->out, NULL, consumer->now.tick, region);
}

static int on_enter_context(struct consumer *consumer, uint32_t region, unsigned marks)
{
    return write_boundary((struct event_writer *)consumer, true, region, marks);
}

static int on_leave_context(struct consumer *consumer, uint32_t region, unsigned marks)
{
    return write_boundary((struct event_writer *)consumer, false, region, marks);
}

static void on_record_among_samples(struct consumer *consumer, const struct record *record)
{
    catch_up((struct event_writer *)consumer);
    event_writer_record(consumer, record);
}

static void on_counters(struct consumer *consumer, const uint32_t *ids)
{
    struct event_writer *writer = (struct event_writer *)consumer;
    struct process *process = writer->process;
    writer->members = NO_ID;
    for (size_t i = 0; i < consumer->now.counter_count; i++) {
        const struct member_row *member =
            &BUFFER_ITEMS(&process->counters, struct member_row)[ids[i]];
        writer->types[i] = member_value_type(member);
        struct member_list_row link = {writer->members,
                                       definitions_add(process->definitions, DEF_MEMBER, member)};
        writer->members = definitions_add(process->definitions, DEF_MEMBER_LIST, &link);
    }

    /* A strict class would need its values at each sample too. */
    bool is_strict = !(writer->thread->flags & THREAD_CHANGES_COUNTERS) && !contexts_in(writer);
    struct class_row row = {writer->members,
                            is_strict ? OTF2_METRIC_SYNCHRONOUS_STRICT : OTF2_METRIC_SYNCHRONOUS};
    if (consumer->now.counter_count > 0)
        writer->metric = process_add(process, DEF_CLASS, &row);
}

/* NULL if its definition was lost. */
static const struct region_row *row_of(const struct process *process, uint32_t region)
{
    uint32_t id = id_mapping_get(&process->ids, DEF_REGION, region);
    return id == NO_ID ? NULL : definitions_row(process->definitions, DEF_REGION, id);
}

static const char *name_of(const struct process *process, uint32_t region)
{
    const struct region_row *row = row_of(process, region);
    return row ? definitions_string(process->definitions, row->name) : "?";
}

/* Counted calls become visits of no length. These share the counters' values with the next Enter or
 * Leave, so all time and counts stay with the region that made the calls. */
static void on_counted_calls(struct consumer *consumer, enum record_kind kind,
                             const struct call_count *counts, size_t size)
{
    struct event_writer *writer = (struct event_writer *)consumer;
    struct process *process = writer->process;
    bool are_polls = kind == RECORD_FAILED_POLLS;
    uint32_t all = process_counted_calls_region(process, kind);
    write_boundary(writer, true, all, 0);
    for (const struct call_count *count = counts; count < counts + size; count++) {
        if (are_polls) {
            event_writer_attach(writer, name_of(process, count->region), "Calls that found nothing",
                                count->calls);
            continue;
        }
        event_writer_attach(writer, ATTRIBUTE_CALLS,
                            "The throttled calls that this visit stands for", count->calls);
        write_boundary(writer, true, count->region, 0);
        write_boundary(writer, false, count->region, 0);
    }
    write_boundary(writer, false, all, 0);
}

static void on_collective_begins(struct consumer *consumer, uint64_t tick)
{
    struct event_writer *writer = (struct event_writer *)consumer;
    if (contexts_in(writer))
        contexts_catch_up(contexts_in(writer), writer, tick);
    EMIT_AT(writer, tick, NULL, MpiCollectiveBegin);
}

static void on_team(struct consumer *consumer, const struct team_entry *team, bool begins)
{
    struct event_writer *writer = (struct event_writer *)consumer;
    catch_up(writer);
    uint32_t comm = process_use_team(writer->process, team);
    if (begins)
        EMIT(writer, ThreadTeamBegin, comm);
    else
        EMIT(writer, ThreadTeamEnd, comm);
}

/* Scalasca insists on a region that has the program's name, and its command line as well. */
static void begin_program(struct event_writer *writer)
{
    struct process *process = writer->process;
    char words[4097] = "";
    size_t size = MIN_OF(cursor_left(&process->log.command), sizeof words - 1);
    memcpy(words, process->log.command.next, size);

    OTF2_StringRef ids[1 + PROGRAM_ARGUMENTS_MAX];
    char command[sizeof words] = "";
    uint32_t count = 0;
    for (const char *word = words; count == 0 || (word < words + size && count < COUNT_OF(ids));
         word += strlen(word) + 1) {
        text_append(command, sizeof command, "%s%s", count ? " " : "", word);
        ids[count++] = process_add_string(process, word);
    }
    struct region_row row = {
        .paradigm = OTF2_PARADIGM_MEASUREMENT_SYSTEM,
        .name = definitions_add_string(process->definitions, process->log.program),
        .key_file = NO_ID,
        .key_line = hash_text(command),
        .canonical_name = definitions_add_string(process->definitions, command),
        .file = NO_ID,
        .role = OTF2_REGION_ROLE_ARTIFICIAL};
    process->failed |= !id_mapping_set(&process->ids, DEF_REGION, PROGRAM_REGION,
                                       definitions_add(process->definitions, DEF_REGION, &row));
    EMIT_AT(writer, process->log.clock.first_point.tick, NULL, ProgramBegin, ids[0], count - 1,
            ids + 1);
}

bool location_write(struct process *process, const struct thread_snapshot *thread,
                    const struct samples *samples, OTF2_EvtWriter *out,
                    struct location_row *location, void (*progress)(uint64_t bytes))
{
    struct location_writer whole = {
        .events = {.consumer = {.enter = samples ? on_enter_context : on_enter,
                                .leave = samples ? on_leave_context : on_leave,
                                .counters = on_counters,
                                .record = samples ? on_record_among_samples : event_writer_record,
                                .counted_calls = on_counted_calls,
                                .collective_begins = on_collective_begins,
                                .team = on_team,
                                .progress = progress},
                   .process = process,
                   .thread = thread,
                   .location = location,
                   .out = out,
                   .attributes = OTF2_AttributeList_New()},
        .has_contexts = samples != NULL,
        .contexts = contexts_of(samples, thread)};
    struct event_writer *writer = &whole.events;
    if (!writer->attributes)
        return false;
    bool spans_process = replay_spans_process(&process->log, thread);
    if (spans_process) {
        begin_program(writer);
        whole.contexts.last_tick = process->log.clock.first_point.tick;
    }
    struct replay_findings findings = replay_thread(&process->log, thread, &writer->consumer);
    if (samples)
        contexts_catch_up(&whole.contexts, writer, UINT64_MAX);
    writer->consumer.now.tick = MAX_OF(writer->consumer.now.tick, whole.contexts.last_tick);
    if (spans_process)
        EMIT(writer, ProgramEnd, OTF2_UNDEFINED_INT64);
    OTF2_AttributeList_Delete(writer->attributes);
    buffer_release(&whole.contexts.frames);

    location->first_tick = MIN_OF(findings.first_tick, whole.contexts.first_tick);
    location->last_tick = MAX_OF(location->last_tick, writer->consumer.now.tick);
    location->lost_bytes = findings.lost_bytes;
    location->lost_window = findings.lost_window;
    process->row.flags |= findings.flags;
    process->row.incomplete |= findings.incomplete;
    process->row.unknown_records += findings.unknown_records;
    process_log_note_read_error(&process->log, findings.read_error);
    return !writer->consumer.failed && !process->failed && !process->log.failed;
}
