#include "otf2/event_writer.h"

#include "folder/marks.h"
#include "otf2/file_modes.h"
#include "otf2/roots.h"

/* OTF2's parameters are narrower than the journal's numbers, which only damage can make too large.
 */
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"

/* A reading between Enter and Leave has the same members, in a class that allows it. */
static void write_reading(struct event_writer *writer)
{
    struct class_row row = {writer->members, OTF2_METRIC_ASYNCHRONOUS};
    if (writer->consumer.now.counter_count > 0)
        event_writer_emit_counters(writer, process_add(writer->process, DEF_CLASS, &row));
}

static void write_spill(struct event_writer *writer, uint64_t ticks)
{
    uint64_t stop = writer->consumer.now.tick + (ticks & INT64_MAX >> 8);
    writer->location->last_tick = MAX_OF(writer->location->last_tick, stop);
    EMIT(writer, BufferFlush, stop);
}

static void write_metric(struct event_writer *writer, const char *label, const char *unit,
                         uint64_t bits, uint64_t flags)
{
    struct definitions *definitions = writer->process->definitions;
    struct member_row member = {.name = definitions_add_string(definitions, label),
                                .description = definitions_add_string(definitions, ""),
                                .source = SOURCE_USER,
                                .flags = (flags & COUNTER_DOUBLE) | COUNTER_INSTANT};
    member.unit = definitions_add_string(definitions, unit[0] ? unit : "#");
    struct member_list_row list = {NO_ID, definitions_add(definitions, DEF_MEMBER, &member)};
    struct class_row row = {definitions_add(definitions, DEF_MEMBER_LIST, &list),
                            OTF2_METRIC_ASYNCHRONOUS};
    OTF2_Type type = member_value_type(&member);
    uint32_t metric =
        process_try_add(writer->process, DEF_CLASS, definitions_add(definitions, DEF_CLASS, &row));
    if (metric != NO_ID)
        EMIT(writer, Metric, metric, 1, &type, &(OTF2_MetricValue){.unsigned_int = bits});
}

/* `text` is NULL for an integer. */
static void write_parameter(struct event_writer *writer, const char *label, const char *text,
                            int64_t value)
{
    struct process *process = writer->process;
    struct parameter_row row = {definitions_add_string(process->definitions, label),
                                text ? OTF2_PARAMETER_TYPE_STRING : OTF2_PARAMETER_TYPE_INT64};
    uint32_t parameter = process_try_add(
        process, DEF_PARAMETER, definitions_add(process->definitions, DEF_PARAMETER, &row));
    uint32_t string = text ? process_try_add(process, DEF_STRING,
                                             definitions_add_string(process->definitions, text))
                           : 0;
    if (parameter == NO_ID || string == NO_ID)
        return;
    if (text)
        EMIT(writer, ParameterString, parameter, string);
    else
        EMIT(writer, ParameterInt, parameter, value);
}

static uint32_t root_in(const struct event_writer *writer, uint32_t comm, uint32_t field)
{
    const struct process *process = writer->process;
    if (!(field & ROOT_IS_IN_LOG))
        return field - 1;
    const struct comm_row *row = definitions_row(process->definitions, DEF_COMM,
                                                 id_mapping_get(&process->ids, DEF_COMM, comm));
    return roots_find(process->roots, row->key, field & ~ROOT_IS_IN_LOG);
}

static uint32_t flag_if(uint64_t condition, uint32_t flag)
{
    return condition ? flag : 0;
}

static void write_open(struct event_writer *writer, uint32_t handle, uint64_t flags)
{
    EMIT(writer, IoCreateHandle, handle, file_access_mode(flags),
         flag_if(flags & OPEN_TRUNCATE, OTF2_IO_CREATION_FLAG_TRUNCATE) |
             flag_if(flags & OPEN_CREATE, OTF2_IO_CREATION_FLAG_CREATE) |
             flag_if(flags & OPEN_EXCLUSIVE, OTF2_IO_CREATION_FLAG_EXCLUSIVE) |
             flag_if(flags & OPEN_UNIQUE, OTF2_IO_CREATION_FLAG_UNIQUE) |
             flag_if(flags & OPEN_SEQUENTIAL, OTF2_IO_CREATION_FLAG_NO_SEEK),
         file_status_flags(flags));
}

uint32_t event_writer_attribute(struct event_writer *writer, const char *name,
                                const char *description, OTF2_Type type)
{
    struct definitions *definitions = writer->process->definitions;
    struct attribute_row row = {.name = definitions_add_string(definitions, name), .type = type};
    row.description = definitions_add_string(definitions, description);
    return process_add(writer->process, DEF_ATTRIBUTE, &row);
}

void event_writer_attach(struct event_writer *writer, const char *name, const char *description,
                         uint64_t value)
{
    OTF2_AttributeList_AddUint64(
        writer->attributes, event_writer_attribute(writer, name, description, OTF2_TYPE_UINT64),
        value);
}

/* OTF2 has no record for these, or none that Scalasca accepts, so the call's Leave carries them. */
static void mark_leave(struct event_writer *writer, const char *name, const char *description,
                       OTF2_Type type, OTF2_AttributeValue value)
{
    uint32_t attribute = event_writer_attribute(writer, name, description, type);
    if (!OTF2_AttributeList_TestAttributeByID(writer->attributes, attribute))
        OTF2_AttributeList_AddAttribute(writer->attributes, attribute, type, value);
    writer->marks_leave = true;
}

static uint64_t ns_of(const struct event_writer *writer, uint64_t ticks)
{
    double ns = (double)ticks * process_log_seconds_per_tick(&writer->process->log) * 1e9;
    return (uint64_t)MIN_OF(ns + 0.5, 0x1p63);
}

/* A run of small calls becomes one operation of no length, which has all their bytes. */
static void write_run(struct event_writer *writer, const struct io_run_record *run)
{
    uint64_t tick = writer->consumer.now.tick;
    uint64_t id = file_operation_of_thread(writer->thread->thread);
    event_writer_attach(writer, ATTRIBUTE_FOLDED_CALLS, "The small calls that this stands for",
                        run->calls);
    event_writer_attach(writer, ATTRIBUTE_FOLDED_NS, "The nanoseconds that they took",
                        ns_of(writer, run->ticks));
    if (run->action == ACTION_SEEK) {
        EMIT_AT(writer, tick, writer->attributes, IoSeek, run->handle, 0, OTF2_IO_SEEK_FROM_CURRENT,
                OTF2_UNDEFINED_UINT64);
        return;
    }
    EMIT(writer, IoOperationBegin, run->handle, MIN_OF(run->action, (uint64_t)ACTION_FLUSH),
         OTF2_IO_OPERATION_FLAG_NONE, run->bytes, id);
    EMIT_AT(writer, tick, writer->attributes, IoOperationComplete, run->handle, run->bytes, id);
}

static void use_references(struct process *process, const struct record *record)
{
    static const enum definition_kind kinds[ENTRY_LIMIT] = {
        [ENTRY_REGION] = DEF_REGION, [ENTRY_GROUP] = DEF_GROUP,
        [ENTRY_COMM] = DEF_COMM,     [ENTRY_RMA_WINDOW] = DEF_RMA_WINDOW,
        [ENTRY_FILE] = DEF_FILE,     [ENTRY_FILE_HANDLE] = DEF_FILE_HANDLE};
    for (const struct reference *next = record->references;
         next < record->references + record->reference_count; next++)
        if (unlikely(!used_ids_have(&process->used, kinds[next->entry], next->id)))
            process_use(process, kinds[next->entry], next->id);
}

#define FULL_SYNC (OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY)

/* Each row gives a kind, its layout, and what to write for the fields in `it`. */
#define ON(kind, layout, action)                                                                   \
    case RECORD_##kind: {                                                                          \
        __attribute__((unused)) const struct layout##_record *it = &record->layout;                \
        action;                                                                                    \
        break;                                                                                     \
    }
#define EVENT(kind, layout, ...) ON(kind, layout, EMIT(writer, __VA_ARGS__))

/* The switch has no default, so the compiler names any kind of record that lacks a row. */
void event_writer_record(struct consumer *consumer, const struct record *record)
{
    struct event_writer *writer = (struct event_writer *)consumer;
    use_references(writer->process, record);
    if (writer->process->failed || writer->process->definitions->failed)
        return;
    switch (record->kind) {
        ON(READING, boundary, write_reading(writer))
        ON(SPILL, spill, write_spill(writer, it->ticks))
        ON(METRIC, annotation, write_metric(writer, it->name, it->text, it->value, it->flags))
        ON(INTEGER_PARAMETER, annotation, write_parameter(writer, it->name, NULL, it->value))
        ON(TEXT_PARAMETER, annotation, write_parameter(writer, it->name, it->text, 0))
        EVENT(SWITCH, recording, MeasurementOnOff,
              it->is_on ? OTF2_MEASUREMENT_ON : OTF2_MEASUREMENT_OFF)

        EVENT(SEND, message, MpiSend, it->peer, it->comm, it->tag, it->bytes)
        EVENT(RECEIVE, message, MpiRecv, it->peer, it->comm, it->tag, it->bytes)
        EVENT(SEND_REQUEST, requested_message, MpiIsend, it->peer, it->comm, it->tag, it->bytes,
              it->request)
        EVENT(RECEIVE_DONE, requested_message, MpiIrecv, it->peer, it->comm, it->tag, it->bytes,
              it->request)
        EVENT(SEND_DONE, request, MpiIsendComplete, it->id)
        EVENT(RECEIVE_REQUEST, request, MpiIrecvRequest, it->id)
        EVENT(REQUEST_CANCELLED, request, MpiRequestCancelled, it->id)
        EVENT(COLLECTIVE_REQUEST, request, NonBlockingCollectiveRequest, it->id)
        EVENT(COLLECTIVE, collective, MpiCollectiveEnd, it->operation, it->comm,
              root_in(writer, it->comm, it->root), it->sent, it->received)
        EVENT(COLLECTIVE_DONE, requested_collective, NonBlockingCollectiveComplete, it->operation,
              it->comm, root_in(writer, it->comm, it->root), it->sent, it->received, it->request)
        ON(MEETING, meeting,
           mark_leave(writer, ATTRIBUTE_MEETING,
                      "The communicator whose members all make this call", OTF2_TYPE_COMM,
                      (OTF2_AttributeValue){.commRef = it->comm}))
        ON(NEIGHBORS, neighbors,
           mark_leave(writer, ATTRIBUTE_NEIGHBORS, "The ranks that this collective receives from",
                      OTF2_TYPE_GROUP, (OTF2_AttributeValue){.groupRef = it->group}))
        ON(SPIN, spin,
           mark_leave(writer, ATTRIBUTE_POLLED_NS, "The nanoseconds of polling before this call",
                      OTF2_TYPE_UINT64, (OTF2_AttributeValue){.uint64 = ns_of(writer, it->ticks)}))

        EVENT(RMA_CREATE, rma, RmaWinCreate, it->window)
        EVENT(RMA_DESTROY, rma, RmaWinDestroy, it->window)
        EVENT(RMA_FENCE_BEGIN, rma, RmaCollectiveBegin)
        EVENT(RMA_FENCE_END, rma, RmaCollectiveEnd, OTF2_COLLECTIVE_OP_BARRIER, FULL_SYNC,
              it->window, OTF2_COLLECTIVE_ROOT_NONE, 0, 0)
        EVENT(RMA_GROUP_SYNC, rma_group, RmaGroupSync,
              it->ends_epoch ? FULL_SYNC : OTF2_RMA_SYNC_LEVEL_NONE, it->window, it->group)
        EVENT(RMA_LOCK, rma_lock, RmaRequestLock, it->window, it->target - 1, 0,
              it->is_shared ? OTF2_LOCK_SHARED : OTF2_LOCK_EXCLUSIVE)
        EVENT(RMA_UNLOCK, rma_target, RmaReleaseLock, it->window, it->target - 1, 0)
        EVENT(RMA_MEMORY_SYNC, rma_target, RmaSync, it->window, it->target - 1,
              OTF2_RMA_SYNC_TYPE_MEMORY)
        EVENT(RMA_PUT, rma_transfer, RmaPut, it->window, it->target - 1, it->sent, it->operation)
        EVENT(RMA_GET, rma_transfer, RmaGet, it->window, it->target - 1, it->received,
              it->operation)
        EVENT(RMA_ATOMIC, rma_transfer, RmaAtomic, it->window, it->target - 1, it->atomic_kind,
              it->sent, it->received, it->operation)
        EVENT(RMA_DONE, rma_done, RmaOpCompleteNonBlocking, it->window, it->operation)

        ON(IO_OPEN, io_open, write_open(writer, it->handle, it->flags))
        EVENT(IO_CLOSE, io_close, IoDestroyHandle, it->handle)
        EVENT(IO_DELETE, io_delete, IoDeleteFile, INTERFACE_MPI, it->file)
        EVENT(IO_SEEK, io_seek, IoSeek, it->handle, it->offset, it->origin, it->position)
        EVENT(IO_BEGIN, io_begin, IoOperationBegin, it->handle, it->flags & (IO_WRITE | IO_FLUSH),
              flag_if(it->flags & IO_NONBLOCKING, OTF2_IO_OPERATION_FLAG_NON_BLOCKING) |
                  flag_if(it->flags & IO_COLLECTIVE, OTF2_IO_OPERATION_FLAG_COLLECTIVE),
              it->bytes, it->operation)
        EVENT(IO_ISSUED, io_step, IoOperationIssued, it->handle, it->operation)
        EVENT(IO_DONE, io_done, IoOperationComplete, it->handle, it->bytes, it->operation)
        EVENT(IO_CANCELLED, io_step, IoOperationCancelled, it->handle, it->operation)
        ON(IO_RUN, io_run, write_run(writer, it))

        EVENT(FORK, fork, ThreadFork, OTF2_PARADIGM_OPENMP, it->threads)
        EVENT(JOIN, empty, ThreadJoin, OTF2_PARADIGM_OPENMP)
        EVENT(ACQUIRE, lock, ThreadAcquireLock, OTF2_PARADIGM_OPENMP, it->id, it->order)
        EVENT(RELEASE, lock, ThreadReleaseLock, OTF2_PARADIGM_OPENMP, it->id, it->order)

    /* Replay keeps these to itself, or gives them as other events. */
    case RECORD_BLOCK_START:
    case RECORD_COUNTER_SET:
    case RECORD_CLOCK_RATE:
    case RECORD_ENTER:
    case RECORD_LEAVE:
    case RECORD_LEAVE_BENEATH:
    case RECORD_RESUMPTION:
    case RECORD_STOP:
    case RECORD_DISCARD:
    case RECORD_REWIND_POINTS:
    case RECORD_FAILED_POLLS:
    case RECORD_THROTTLED:
    case RECORD_TEAM_BEGIN:
    case RECORD_TEAM_END:
        break;
    }
}
