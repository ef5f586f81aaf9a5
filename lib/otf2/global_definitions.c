#include "otf2/global_definitions.h"

#include "journal/format.h"
#include "journal/members.h"
#include "journal/paradigms.h"
#include "otf2/file_modes.h"

#include <string.h>

enum word {
    WORD_EMPTY,
    WORD_MACHINE,
    WORD_NODE,
    WORD_TIMER,
    WORD_MPI_IO, /* these three are in the order of enum file_interface */
    WORD_POSIX,
    WORD_STDIO,
    WORD_COUNT
};

static const char *const word_texts[WORD_COUNT] = {"",       "machine", "node", "CPU time",
                                                   "MPI-IO", "POSIX",   "ISOC"};

/* What the archive calls a paradigm and its unnamed objects. Each may be NO_ID. */
struct paradigm_words {
    OTF2_StringRef title, comm_template, window_template;
};

struct context {
    struct writer *writer;
    OTF2_GlobalDefWriter *out;
    const struct definitions *definitions;
    uint32_t process_count;
    OTF2_StringRef words[WORD_COUNT];
    struct paradigm_words paradigms[PARADIGM_LIMIT];
};

#define WRITE(context, kind, ...)                                                                  \
    do {                                                                                           \
        if (!(context)->writer->failed)                                                            \
            writer_check((context)->writer,                                                        \
                         OTF2_GlobalDefWriter_Write##kind((context)->out, __VA_ARGS__));           \
    } while (0)

static uint32_t count_of(const struct context *context, enum definition_kind kind)
{
    return definitions_count(context->definitions, kind);
}

static const void *row_of(const struct context *context, enum definition_kind kind, uint64_t id)
{
    return definitions_row(context->definitions, kind, id);
}

uint64_t global_definitions_record_size(const struct definitions *definitions)
{
    uint64_t size = (uint64_t)definitions_count(definitions, DEF_LOCATION) * 9;
    for (uint32_t id = 0; id < definitions_count(definitions, DEF_STRING); id++)
        size = MAX_OF(size, strlen(definitions_string(definitions, id)));
    return size;
}

static void write_clock(const struct context *context, const struct clock_offsets *offsets)
{
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;
    for (uint32_t id = 0; id < count_of(context, DEF_LOCATION); id++) {
        const struct location_row *location = row_of(context, DEF_LOCATION, id);
        if (location->events == 0)
            continue;
        /* A reader may round an interpolated time differently. */
        const struct clock_offsets *own = &offsets[location->clock == NO_ID ? 0 : location->clock];
        uint64_t margin = own->offsets[0] != own->offsets[1] ? 2 : 0;
        start = MIN_OF(start, clock_offsets_apply(own, location->first_tick) - margin);
        end = MAX_OF(end, clock_offsets_apply(own, location->last_tick) + margin);
    }
    start = MIN_OF(start, end);
    const struct clock_row *global = row_of(context, DEF_CLOCK, 0);
    WRITE(context, ClockProperties, clock_ticks_per_second(global), start, end - start,
          global->first_real_ns ? clock_real_ns(global, start) : OTF2_UNDEFINED_TIMESTAMP);
}

static bool uses(const struct context *context, enum paradigm paradigm)
{
    struct group_row all = {OTF2_GROUP_TYPE_COMM_LOCATIONS, NO_ID, paradigm, 0};
    return definitions_find(context->definitions, DEF_GROUP, &all) != NO_ID;
}

static void write_paradigm(const struct context *context, enum paradigm paradigm)
{
    const struct paradigm_words *words = &context->paradigms[paradigm];
    WRITE(context, Paradigm, (OTF2_Paradigm)paradigm, words->title,
          paradigm_traits(paradigm)->groups_processes ? OTF2_PARADIGM_CLASS_PROCESS
                                                      : OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN);
    if (words->comm_template != NO_ID)
        WRITE(context, ParadigmProperty, (OTF2_Paradigm)paradigm,
              OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE, OTF2_TYPE_STRING,
              (OTF2_AttributeValue){.stringRef = words->comm_template});
    if (words->window_template != NO_ID)
        WRITE(context, ParadigmProperty, (OTF2_Paradigm)paradigm,
              OTF2_PARADIGM_PROPERTY_RMA_WIN_NAME_TEMPLATE, OTF2_TYPE_STRING,
              (OTF2_AttributeValue){.stringRef = words->window_template});
}

/* Their ids may have no holes, so all up to the last that is used are written. */
static void write_io_paradigms(const struct context *context)
{
    uint64_t count = count_of(context, DEF_FILE) > 0;
    for (uint32_t id = 0; id < count_of(context, DEF_FILE_HANDLE); id++) {
        const struct file_handle_row *handle = row_of(context, DEF_FILE_HANDLE, id);
        count = MAX_OF(count, handle->interface + 1);
    }
    for (uint64_t id = 0; id < count; id++)
        WRITE(context, IoParadigm, (uint8_t)id, context->words[WORD_MPI_IO + id],
              context->words[WORD_MPI_IO + id],
              id == INTERFACE_MPI ? OTF2_IO_PARADIGM_CLASS_PARALLEL : OTF2_IO_PARADIGM_CLASS_SERIAL,
              id == INTERFACE_POSIX ? OTF2_IO_PARADIGM_FLAG_OS : OTF2_IO_PARADIGM_FLAG_NONE, 0,
              NULL, NULL, NULL);
}

static void write_paradigms(const struct context *context)
{
    for (enum paradigm paradigm = 0; paradigm < PARADIGM_LIMIT; paradigm++)
        if (context->paradigms[paradigm].title != NO_ID && uses(context, paradigm))
            write_paradigm(context, paradigm);
    write_io_paradigms(context);
}

/* The machine is node 0 of the tree, so each host's id is one more than its row's. */
static void write_system(const struct context *context, OTF2_StringRef machine_name)
{
    WRITE(context, SystemTreeNode, 0, machine_name, context->words[WORD_MACHINE],
          OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    WRITE(context, SystemTreeNodeDomain, 0, OTF2_SYSTEM_TREE_DOMAIN_MACHINE);
    for (uint32_t id = 0; id < count_of(context, DEF_NODE); id++) {
        const struct name_row *node = row_of(context, DEF_NODE, id);
        WRITE(context, SystemTreeNode, id + 1, (uint32_t)node->name, context->words[WORD_NODE], 0);
        WRITE(context, SystemTreeNodeDomain, id + 1, OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
    }
    for (uint32_t id = 0; id < context->process_count; id++) {
        const struct process_row *process = row_of(context, DEF_PROCESS, id);
        WRITE(context, LocationGroup, (uint32_t)process->rank, (uint32_t)process->name,
              OTF2_LOCATION_GROUP_TYPE_PROCESS, (uint32_t)process->node + 1,
              OTF2_UNDEFINED_LOCATION_GROUP);
    }
    for (uint32_t id = 0; id < count_of(context, DEF_LOCATION); id++) {
        const struct location_row *location = row_of(context, DEF_LOCATION, id);
        WRITE(context, Location,
              location_id(location->rank, location->thread, context->process_count),
              (uint32_t)location->name, OTF2_LOCATION_TYPE_CPU_THREAD, location->events,
              (uint32_t)location->rank);
    }
}

static void write_facts(const struct context *context)
{
    for (uint32_t id = 0; id < count_of(context, DEF_FACT); id++) {
        const struct fact_row *fact = row_of(context, DEF_FACT, id);
        struct location_row key = {.rank = fact->rank, .thread = fact->thread};
        if (definitions_find(context->definitions, DEF_LOCATION, &key) != NO_ID)
            WRITE(context, LocationProperty,
                  location_id(fact->rank, fact->thread, context->process_count),
                  (uint32_t)fact->name, OTF2_TYPE_STRING,
                  (OTF2_AttributeValue){.stringRef = (uint32_t)fact->value});
    }
}

static void write_regions(const struct context *context)
{
    for (uint32_t id = 0; id < count_of(context, DEF_REGION); id++) {
        const struct region_row *region = row_of(context, DEF_REGION, id);
        WRITE(context, Region, id, (uint32_t)region->name, (uint32_t)region->canonical_name,
              context->words[WORD_EMPTY], (OTF2_RegionRole)region->role,
              (OTF2_Paradigm)region->paradigm,
              region->role == ROLE_PHASE ? OTF2_REGION_FLAG_PHASE : OTF2_REGION_FLAG_NONE,
              (uint32_t)region->file, (uint32_t)region->line, 0);
    }
}

static void list_ranks(const struct context *context, const struct group_row *group,
                       struct buffer *members)
{
    if (group->type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
        for (uint64_t rank = 0; rank < context->process_count; rank++)
            buffer_append(members, &rank, sizeof rank);
    else
        members_expand(members, definitions_runs(context->definitions, group->runs),
                       context->process_count);
}

/* OpenMP's group of locations has them all, so a team's members are their rows. */
static void list_threads(const struct context *context, const struct group_row *group,
                         struct buffer *members)
{
    for (uint32_t id = 0;
         group->type == OTF2_GROUP_TYPE_COMM_LOCATIONS && id < count_of(context, DEF_LOCATION);
         id++) {
        const struct location_row *row = row_of(context, DEF_LOCATION, id);
        uint64_t location = location_id(row->rank, row->thread, context->process_count);
        buffer_append(members, &location, sizeof location);
    }
    struct cursor runs = definitions_runs(context->definitions, group->runs);
    for (uint64_t i = 0, count = members_count(runs); i < count; i++) {
        struct location_row key = {.rank = group->rank, .thread = members_at(runs, i)};
        uint64_t row = definitions_find(context->definitions, DEF_LOCATION, &key);
        if (row != NO_ID)
            buffer_append(members, &row, sizeof row);
    }
}

static void write_groups(const struct context *context)
{
    struct buffer members = {0};
    for (uint32_t id = 0; id < count_of(context, DEF_GROUP); id++) {
        const struct group_row *group = row_of(context, DEF_GROUP, id);
        buffer_clear(&members);
        (paradigm_traits(group->paradigm)->groups_processes ? list_ranks : list_threads)(
            context, group, &members);
        if (members.failed)
            writer_fail(context->writer, "out of memory");
        WRITE(context, Group, id, context->words[WORD_EMPTY], (OTF2_GroupType)group->type,
              (OTF2_Paradigm)group->paradigm, OTF2_GROUP_FLAG_NONE,
              (uint32_t)BUFFER_COUNT(&members, uint64_t), BUFFER_ITEMS(&members, uint64_t));
    }
    buffer_release(&members);
}

static void write_comms(const struct context *context)
{
    for (uint32_t id = 0; id < count_of(context, DEF_COMM); id++) {
        const struct comm_row *comm = row_of(context, DEF_COMM, id);
        WRITE(context, Comm, id, (uint32_t)comm->name, (uint32_t)comm->group,
              comm->parent < id ? (uint32_t)comm->parent : OTF2_UNDEFINED_COMM,
              OTF2_COMM_FLAG_NONE);
    }
    for (uint32_t id = 0; id < count_of(context, DEF_RMA_WINDOW); id++) {
        const struct rma_window_row *window = row_of(context, DEF_RMA_WINDOW, id);
        WRITE(context, RmaWin, id, (uint32_t)window->name, (uint32_t)window->comm,
              OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS);
    }
}

static OTF2_MetricMode mode_of(const struct member_row *member)
{
    if (member->source == SOURCE_USER)
        return OTF2_METRIC_ABSOLUTE_POINT;
    return member->flags & COUNTER_INSTANT ? OTF2_METRIC_ABSOLUTE_NEXT
                                           : OTF2_METRIC_ACCUMULATED_START;
}

static void write_metrics(const struct context *context)
{
    for (uint32_t id = 0; id < count_of(context, DEF_MEMBER); id++) {
        const struct member_row *member = row_of(context, DEF_MEMBER, id);
        WRITE(context, MetricMember, id, (uint32_t)member->name, (uint32_t)member->description,
              (OTF2_MetricType)member->source, mode_of(member), member_value_type(member),
              OTF2_BASE_DECIMAL, 0, (uint32_t)member->unit);
    }
    for (uint32_t id = 0; id < count_of(context, DEF_CLASS); id++) {
        const struct class_row *class = row_of(context, DEF_CLASS, id);
        OTF2_MetricMemberRef members[COUNTERS_PER_SET_MAX];
        size_t first = COUNT_OF(members);
        for (uint64_t list = class->members; list != NO_ID && first > 0;) {
            const struct member_list_row *link = row_of(context, DEF_MEMBER_LIST, list);
            members[--first] = (uint32_t)link->member;
            list = link->earlier;
        }
        WRITE(context, MetricClass, id, (uint8_t)(COUNT_OF(members) - first), members + first,
              (OTF2_MetricOccurrence) class->occurrence, OTF2_RECORDER_KIND_CPU);
    }
}

static void write_attributes(const struct context *context)
{
    for (uint32_t id = 0; id < count_of(context, DEF_ATTRIBUTE); id++) {
        const struct attribute_row *attribute = row_of(context, DEF_ATTRIBUTE, id);
        WRITE(context, Attribute, id, (uint32_t)attribute->name, (uint32_t)attribute->description,
              (OTF2_Type)attribute->type);
    }
    for (uint32_t id = 0; id < count_of(context, DEF_PARAMETER); id++) {
        const struct parameter_row *parameter = row_of(context, DEF_PARAMETER, id);
        WRITE(context, Parameter, id, (uint32_t)parameter->name,
              (OTF2_ParameterType)parameter->type);
    }
}

/* Each place in the code is a source location under its own id. */
static void write_contexts(const struct context *context)
{
    for (uint32_t id = 0; count_of(context, DEF_CONTEXT) > 0 && id < count_of(context, DEF_CODE);
         id++) {
        const struct code_row *code = row_of(context, DEF_CODE, id);
        WRITE(context, SourceCodeLocation, id,
              code->file == NO_ID ? context->words[WORD_EMPTY] : (uint32_t)code->file,
              (uint32_t)code->line);
    }
    for (uint32_t id = 0; id < count_of(context, DEF_CONTEXT); id++) {
        const struct context_row *row = row_of(context, DEF_CONTEXT, id);
        const struct code_row *code =
            row->code == NO_ID ? NULL : row_of(context, DEF_CODE, row->code);
        WRITE(context, CallingContext, id, (uint32_t)(code ? code->region : row->region),
              (uint32_t)row->code, (uint32_t)row->parent);
    }
    for (uint32_t id = 0; id < count_of(context, DEF_TIMER); id++)
        WRITE(context, InterruptGenerator, id, context->words[WORD_TIMER],
              OTF2_INTERRUPT_GENERATOR_MODE_TIME, OTF2_BASE_DECIMAL, -9,
              ((const struct timer_row *)row_of(context, DEF_TIMER, id))->period_ns);
}

static void write_files(const struct context *context)
{
    for (uint32_t id = 0; id < count_of(context, DEF_FILE); id++) {
        const struct name_row *file = row_of(context, DEF_FILE, id);
        WRITE(context, IoRegularFile, id, (uint32_t)file->name, 0);
    }
    for (uint32_t id = 0; id < count_of(context, DEF_FILE_HANDLE); id++) {
        const struct file_handle_row *handle = row_of(context, DEF_FILE_HANDLE, id);
        const struct name_row *file = row_of(context, DEF_FILE, handle->file);
        WRITE(context, IoHandle, id, (uint32_t)file->name, (uint32_t)handle->file,
              (uint8_t)handle->interface,
              handle->unseen_flags ? OTF2_IO_HANDLE_FLAG_PRE_CREATED : OTF2_IO_HANDLE_FLAG_NONE,
              (uint32_t)handle->comm, OTF2_UNDEFINED_IO_HANDLE);
        if (handle->unseen_flags)
            WRITE(context, IoPreCreatedHandleState, id, file_access_mode(handle->unseen_flags),
                  file_status_flags(handle->unseen_flags));
    }
}

static OTF2_StringRef add_if_given(struct definitions *definitions, const char *text)
{
    return text ? definitions_add_string(definitions, text) : NO_ID;
}

void global_definitions_write(struct writer *writer, struct definitions *definitions,
                              const struct clock_offsets *offsets, OTF2_StringRef machine_name)
{
    struct context context = {.writer = writer,
                              .out = OTF2_Archive_GetGlobalDefWriter(writer->archive),
                              .definitions = definitions,
                              .process_count = definitions_count(definitions, DEF_PROCESS)};
    for (size_t i = 0; i < WORD_COUNT; i++)
        context.words[i] = definitions_add_string(definitions, word_texts[i]);
    for (size_t i = 0; i < PARADIGM_LIMIT; i++) {
        context.paradigms[i].title = add_if_given(definitions, paradigm_traits(i)->title);
        context.paradigms[i].comm_template =
            add_if_given(definitions, paradigm_traits(i)->comm_template);
        context.paradigms[i].window_template =
            add_if_given(definitions, paradigm_traits(i)->window_template);
    }
    if (!context.out || definitions->failed) {
        writer_fail(writer, "out of memory");
        return;
    }
    write_clock(&context, offsets);
    for (uint32_t id = 0; id < definitions_count(definitions, DEF_STRING); id++)
        WRITE(&context, String, id, definitions_string(definitions, id));
    write_paradigms(&context);
    write_system(&context, machine_name);
    write_facts(&context);
    write_regions(&context);
    write_groups(&context);
    write_comms(&context);
    write_metrics(&context);
    write_attributes(&context);
    write_contexts(&context);
    write_files(&context);
}
