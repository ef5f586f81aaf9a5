#include "analysis/file_events.h"

#include "common/support.h"

static uint64_t ticks_in_call(struct walk *walk)
{
    struct file_events *events = walk->file_events;
    const struct frame *call = walk_innermost(walk);
    if (!call || !trace_regions(walk->trace)[call->region].is_file_call)
        return 0;
    uint64_t from =
        MAX_OF(call->start, events->location == walk->location ? events->counted_until : 0);
    events->location = walk->location;
    events->counted_until = walk->time;
    return walk->time - from;
}

static OTF2_CallbackCode add(struct walk *walk, OTF2_AttributeList *attributes,
                             OTF2_IoHandleRef handle, enum file_action action, uint64_t bytes)
{
    const struct trace *trace = walk->trace;
    const char *path = (const char *)(uintptr_t)map_get(&trace->paths_of_handles, handle);
    if (!path || !walk->selection->ranks[walk->process] ||
        !walk_selects(walk, walk->time, walk->time))
        return OTF2_CALLBACK_SUCCESS;
    struct file_calls calls = {action, 1, bytes, ticks_in_call(walk)};
    OTF2_AttributeValue value;
    if (walk_attribute(attributes, trace->folded_calls_attribute, &value))
        calls.calls = value.uint64;
    if (walk_attribute(attributes, trace->folded_ns_attribute, &value))
        calls.ticks = trace_ticks_of_ns(trace, value.uint64);
    file_usage_add(walk->file_events->usage, path, walk->process, calls);
    return OTF2_CALLBACK_SUCCESS;
}

static uint64_t transfer_key(const struct walk *walk, OTF2_IoHandleRef handle, uint64_t id)
{
    return hash_mix(hash_mix(1, key_pair(walk->process, handle)), id);
}

/* libotf2's callbacks pass every field, and each of ours needs only a few. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
#define ON_HANDLE EVENT, OTF2_IoHandleRef handle

static OTF2_CallbackCode on_open(ON_HANDLE, OTF2_IoAccessMode mode, OTF2_IoCreationFlag creation,
                                 OTF2_IoStatusFlag status)
{
    return add(walk_arrive(data, time), attributes, handle, ACTION_OPEN, 0);
}

static OTF2_CallbackCode on_close(ON_HANDLE)
{
    return add(walk_arrive(data, time), attributes, handle, ACTION_CLOSE, 0);
}

static OTF2_CallbackCode on_seek(ON_HANDLE, int64_t offset, OTF2_IoSeekOption origin,
                                 uint64_t result)
{
    return add(walk_arrive(data, time), attributes, handle, ACTION_SEEK, 0);
}

static OTF2_CallbackCode on_begin(ON_HANDLE, OTF2_IoOperationMode mode, OTF2_IoOperationFlag flags,
                                  uint64_t bytes, uint64_t id)
{
    struct walk *walk = walk_arrive(data, time);
    if (mode <= ACTION_FLUSH)
        remember(&walk->file_events->actions, transfer_key(walk, handle, id), mode + 1U);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_complete(ON_HANDLE, uint64_t bytes, uint64_t id)
{
    struct walk *walk = walk_arrive(data, time);
    uint64_t action = map_get(&walk->file_events->actions, transfer_key(walk, handle, id));
    map_remove(&walk->file_events->actions, transfer_key(walk, handle, id));
    return action ? add(walk, attributes, handle, (enum file_action)(action - 1),
                        bytes == OTF2_UNDEFINED_UINT64 ? 0 : bytes)
                  : OTF2_CALLBACK_SUCCESS;
}
// NOLINTEND(misc-unused-parameters)

static void add_callbacks(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetIoCreateHandleCallback(callbacks, on_open);
    OTF2_EvtReaderCallbacks_SetIoDestroyHandleCallback(callbacks, on_close);
    OTF2_EvtReaderCallbacks_SetIoSeekCallback(callbacks, on_seek);
    OTF2_EvtReaderCallbacks_SetIoOperationBeginCallback(callbacks, on_begin);
    OTF2_EvtReaderCallbacks_SetIoOperationCompleteCallback(callbacks, on_complete);
}

void file_events_join(struct file_events *events, struct walk *walk)
{
    walk->file_events = events;
    walk->add_callbacks[1] = add_callbacks;
}

void file_events_release(struct file_events *events)
{
    map_release(&events->actions);
}
