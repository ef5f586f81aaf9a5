#include "analysis/ends.h"

#include "analysis/waits.h"
#include "common/support.h"
#include "folder/marks.h"

#include <stdlib.h>

enum {
    PROBE_RUN_MAX = 1 << 17
};

/* A transfer is held until its call ends, as only then is it known how long that could wait. */
struct held {
    struct transfer transfer;
    uint64_t time;
    size_t depth;
};

struct call {
    struct occurrence fields; /* its `entered` includes the polling before it */
    uint64_t began;
    const struct region *region; /* NULL for a record outside any call */
    uint32_t neighbors;
    struct request *posted; /* the receive that it has posted */
};

struct request {
    enum transfer_kind kind;
    struct occurrence posted;
    struct occurrence probe; /* its `left` is 0 if there was none */
    bool has_unknown_shape;
};

static void *take_from(struct map *map, uint64_t key)
{
    void *taken = (void *)(uintptr_t)map_get(map, key);
    map_remove(map, key);
    return taken;
}

/* A posted send is held back until it is known not to be cancelled. */
static void settle(struct ends *ends, struct request *request)
{
    if (request && request->kind == TRANSFER_SEND_POSTED)
        *sorter_add(&ends->lists[ENDS_SENDS]) = request->posted;
    free(request);
}

static void take_over_waiting(struct occurrence *end, const struct occurrence *from)
{
    end->entered = from->entered;
    end->left = from->left;
    end->location = from->location;
    end->node = from->node;
    end->site = from->site;
}

/* ---- Probes ---- */

static struct occurrence claim_probe(struct ends *ends)
{
    return ends->probes_claimed < BUFFER_COUNT(&ends->probes, struct occurrence)
               ? BUFFER_ITEMS(&ends->probes, struct occurrence)[ends->probes_claimed++]
               : (struct occurrence){0};
}

/* A message may be probed more than once, so a new run drops what the last one left unclaimed. The
 * polls of one loop are one probe. */
static void queue_probe(struct ends *ends, const struct occurrence *probe)
{
    if (ends->probes_claimed > 0)
        buffer_clear(&ends->probes);
    ends->probes_claimed = 0;
    size_t place = BUFFER_COUNT(&ends->probes, struct occurrence);
    const struct occurrence *queued = BUFFER_ITEMS(&ends->probes, struct occurrence);
    place -= place > 0 && queued[place - 1].entered == probe->entered &&
             queued[place - 1].left < probe->left;
    if (place < PROBE_RUN_MAX)
        *(struct occurrence *)must_have(buffer_slot(&ends->probes, place, sizeof *probe)) = *probe;
}

/* A matched probe may follow a plain one that has done the waiting. */
static void note_probe(struct ends *ends, const struct call *call)
{
    const struct occurrence *probe = &call->fields;
    struct request *request = call->posted;
    if (request && probe->left - probe->entered >= request->probe.left - request->probe.entered)
        request->probe = *probe;
    else if (!request && (!call->region->is_poll || probe->entered < call->began))
        queue_probe(ends, probe);
}

/* ---- Messages ---- */

static struct request *post(struct ends *ends, const struct transfer *transfer,
                            const struct occurrence *here)
{
    settle(ends, take_from(&ends->open_requests, transfer->request));
    struct request *request = must_have(malloc(sizeof *request));
    request->kind = transfer->kind;
    request->posted = *here;
    request->posted.left = here->entered;
    request->probe.entered = request->probe.left = 0;
    remember(&ends->open_requests, transfer->request, (uintptr_t)request);
    return request;
}

static void end_send(struct ends *ends, const struct transfer *transfer,
                     const struct occurrence *here)
{
    struct request *request = take_from(&ends->open_requests, transfer->request);
    if (request)
        take_over_waiting(&request->posted, here);
    settle(ends, request);
}

/* A probe sorts right before its receive. */
static void note_receive(struct ends *ends, const struct transfer *transfer,
                         struct occurrence *here)
{
    struct request *request = transfer->kind == TRANSFER_RECEIVE
                                  ? NULL
                                  : take_from(&ends->open_requests, transfer->request);
    if (request) {
        here->key[KEY_TURN] = request->posted.key[KEY_TURN];
        here->key[KEY_ORDER] = request->posted.key[KEY_ORDER];
        here->origin = request->posted.origin;
    }
    here->left = here->time;
    here->amount = ends->last_received;
    *sorter_add(&ends->lists[ENDS_RECEIVES]) = *here;
    if (request ? request->probe.left > 0 : ends->probes.size > 0) {
        struct occurrence probe = request ? request->probe : claim_probe(ends);
        memcpy(probe.key, here->key, sizeof probe.key);
        probe.key[KEY_ORDER]--;
        probe.detail = 1;
        if (probe.left > 0)
            *sorter_add(&ends->lists[ENDS_RECEIVES]) = probe;
    }
    settle(ends, request);
}

/* ---- Collectives, meetings and locks ---- */

static enum shape shape_of(const struct transfer *transfer, uint32_t neighbors, bool is_unknown)
{
    switch (transfer->tag) {
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return SHAPE_FROM_ROOT;
    case OTF2_COLLECTIVE_OP_REDUCE:
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
        return SHAPE_TO_ROOT;
    case OTF2_COLLECTIVE_OP_SCAN:
    case OTF2_COLLECTIVE_OP_EXSCAN:
        return SHAPE_PREFIX;
    default:
        return neighbors != NONE ? SHAPE_NEIGHBORS : is_unknown ? SHAPE_UNKNOWN : SHAPE_ALL;
    }
}

static bool hides_shape(const struct call *call)
{
    return call->region && (call->region->is_neighborhood || call->region->starts_requests);
}

static void note_collective(struct ends *ends, const struct walk *walk, const struct call *call,
                            const struct transfer *transfer, struct occurrence *here)
{
    bool is_posted = transfer->kind == TRANSFER_COLLECTIVE_DONE;
    struct request *request = is_posted ? take_from(&ends->open_requests, transfer->request) : NULL;
    const struct id_list *group = trace_group_of_comm(walk->trace, transfer->comm);
    uint32_t neighbors = request ? request->posted.detail : call->neighbors;
    enum shape shape =
        shape_of(transfer, neighbors, request ? request->has_unknown_shape : hides_shape(call));
    here->left = here->time;
    struct occurrence member = request ? request->posted : *here;
    take_over_waiting(&member, here);
    member.key[KEY_OBJECT] = transfer->comm;
    member.key[KEY_CONTEXT] = is_posted;
    member.key[KEY_ORDER] = member.key[KEY_ORDER] << 8 | shape;
    member.time = member.key[KEY_TURN];
    member.amount = transfer->bytes;
    member.detail = shape == SHAPE_NEIGHBORS ? neighbors : transfer->peer;
    if (group && group->count > 1 && transfer->tag != OTF2_COLLECTIVE_OP_CREATE_HANDLE)
        *sorter_add(&ends->unnumbered_collectives) = member;
    settle(ends, request);
}

/* Members match collectives by their order in each process, whichever threads call them. */
static void number_collectives(struct ends *ends, uint32_t process)
{
    struct sorter *in_order = &ends->unnumbered_collectives;
    uint64_t object = UINT64_MAX;
    uint64_t number = 0;
    for (const struct occurrence *next; (next = sorter_peek(in_order)); sorter_take(in_order)) {
        uint64_t own = next->key[KEY_OBJECT] << 1 | next->key[KEY_CONTEXT];
        number = own == object ? number + 1 : 0;
        object = own;
        struct occurrence *numbered = sorter_add(&ends->lists[ENDS_COLLECTIVES]);
        *numbered = *next;
        numbered->key[KEY_TURN] = number;
        numbered->key[KEY_ORDER] = key_pair(process, (uint8_t)next->key[KEY_ORDER]);
    }
    sorter_release(in_order);
}

void ends_add_meeting(struct ends *ends, struct occurrence here, uint64_t object, uint32_t process)
{
    here.key[KEY_OBJECT] = object;
    here.key[KEY_CONTEXT] = process;
    here.key[KEY_TURN] = here.entered;
    here.key[KEY_ORDER] = key_pair(ends->meetings++, here.location);
    *sorter_add(&ends->lists[ENDS_MEETINGS]) = here;
}

/* MPI may grant a lock as late as in the call that gives it back, so both calls may wait. */
static void note_window_lock(struct ends *ends, const struct transfer *transfer,
                             struct occurrence *here)
{
    uint64_t target = key_pair(transfer->tag, transfer->peer);
    struct occurrence *lock = take_from(&ends->open_epochs, target);
    here->key[KEY_OBJECT] = key_pair(PATTERN_WINDOW_LOCK, transfer->tag);
    here->key[KEY_CONTEXT] = transfer->peer;
    here->key[KEY_ORDER] = key_pair(here->location, 0);
    here->detail =
        lock && transfer->kind == TRANSFER_WINDOW_UNLOCK ? lock->detail : transfer->bytes == 1;
    if (transfer->kind == TRANSFER_WINDOW_LOCK) {
        remember(&ends->open_epochs, target,
                 (uintptr_t)memcpy(allocate(1, sizeof *here), here, sizeof *here));
    } else if (lock) {
        lock->key[KEY_TURN] = here->key[KEY_TURN] = here->left;
        here->key[KEY_ORDER] = lock->key[KEY_ORDER] + 1;
        *sorter_add(&ends->lists[ENDS_LOCKS]) = *lock;
        *sorter_add(&ends->lists[ENDS_LOCKS]) = *here;
    }
    free(lock);
}

/* ---- Calls ---- */

static void take(struct ends *ends, const struct walk *walk, struct call *call,
                 const struct transfer *transfer, uint64_t time)
{
    bool sends = transfer->kind == TRANSFER_SEND || transfer->kind == TRANSFER_SEND_POSTED;
    struct occurrence here = call->fields;
    here.key[KEY_OBJECT] =
        sends ? key_pair(walk->process, transfer->peer) : key_pair(transfer->peer, walk->process);
    here.key[KEY_CONTEXT] = key_pair(transfer->comm, transfer->tag);
    here.key[KEY_TURN] = call->began;
    here.key[KEY_ORDER] = ends->order += 2;
    here.time = time;
    here.amount = transfer->bytes;

    switch (transfer->kind) {
    case TRANSFER_SEND:
        *sorter_add(&ends->lists[ENDS_SENDS]) = here;
        break;
    case TRANSFER_SEND_POSTED:
        post(ends, transfer, &here);
        break;
    case TRANSFER_SEND_DONE:
        end_send(ends, transfer, &here);
        break;
    case TRANSFER_RECEIVE_POSTED:
        call->posted = post(ends, transfer, &here);
        if (ends->probes.size > 0)
            call->posted->probe = claim_probe(ends);
        return;
    case TRANSFER_CANCELLED:
        free(take_from(&ends->open_requests, transfer->request));
        break;
    case TRANSFER_RECEIVE_DONE:
    case TRANSFER_RECEIVE:
        note_receive(ends, transfer, &here);
        break;
    case TRANSFER_COLLECTIVE_POSTED:
        here.detail = call->neighbors;
        post(ends, transfer, &here)->has_unknown_shape = hides_shape(call);
        break;
    case TRANSFER_COLLECTIVE:
    case TRANSFER_COLLECTIVE_DONE:
        note_collective(ends, walk, call, transfer, &here);
        break;
    case TRANSFER_COMM_MADE:
    case TRANSFER_FENCE:
        here.detail = transfer->comm;
        if (trace_process_of(walk->trace, transfer->comm, 1, NONE) != NONE &&
            !(call->region && region_is_start_or_end(call->region)))
            ends_add_meeting(ends, here,
                             transfer->kind == TRANSFER_FENCE
                                 ? key_pair(PATTERN_FENCE, transfer->tag)
                                 : key_pair(PATTERN_COMM_CREATION, transfer->comm),
                             NONE);
        break;
    case TRANSFER_WINDOW_LOCK:
    case TRANSFER_WINDOW_UNLOCK:
        if (transfer->peer != NONE)
            note_window_lock(ends, transfer, &here);
        break;
    default:
        return;
    }
    call->posted = NULL;
}

static struct call call_at(const struct walk *walk, uint64_t began, const struct region *region)
{
    const struct frame *frame = walk_innermost(walk);
    return (struct call){.fields = {.entered = began,
                                    .left = walk->time,
                                    .location = walk->location,
                                    .node = frame ? frame->mark : NONE,
                                    .site = frame ? frame->site : NONE,
                                    .origin = walk->location,
                                    .call = frame ? frame->region : NONE},
                         .began = began,
                         .region = region,
                         .neighbors = NONE};
}

void ends_note(struct ends *ends, const struct walk *walk, const struct transfer *transfer)
{
    const struct frame *frame = walk_innermost(walk);
    if (frame && trace_regions(walk->trace)[frame->region].is_mpi) {
        *PUSH(&ends->in_calls, struct held) = (struct held){*transfer, walk->time, walk->depth};
        return;
    }
    struct call call = call_at(walk, walk->time, NULL);
    take(ends, walk, &call, transfer, walk->time);
}

/* Where a trace has every poll as a region, the loops are found here, by the library's rule. */
static uint64_t follow_polls(struct ends *ends, const struct walk *walk, struct call *call,
                             bool has_found)
{
    uint64_t pause = trace_ticks_of_ns(walk->trace, POLLING_PAUSE_US * UINT64_C(1000));
    uint64_t idle_from = call->fields.entered;
    uint64_t gap = call->began - ends->last_poll;
    ends->polls_paused += gap > pause ? gap : 0;
    if (ends->last_poll > 0 && idle_from == call->began &&
        ends->polls_paused <= (call->began - ends->polls_since) / POLLING_OVER_PAUSES) {
        call->fields.entered = ends->polls_since;
        idle_from = ends->last_poll;
    } else {
        ends->polls_paused = 0;
    }
    ends->polls_since = call->fields.entered;
    ends->last_poll = has_found ? 0 : walk->time;
    return idle_from;
}

uint64_t ends_leave_call(struct ends *ends, const struct walk *walk)
{
    const struct frame *frame = walk_innermost(walk);
    const struct region *region = &trace_regions(walk->trace)[frame->region];
    struct call call = call_at(walk, frame->entered, region);
    const struct held *held = BUFFER_ITEMS(&ends->in_calls, struct held);
    size_t end = BUFFER_COUNT(&ends->in_calls, struct held);
    size_t first = end;
    bool receives = region->is_probe;
    for (; first > 0 && held[first - 1].depth == walk->depth; first--) {
        const struct transfer *transfer = &held[first - 1].transfer;
        if (transfer->kind == TRANSFER_POLLED)
            call.fields.entered =
                MAX_OF(call.began - MIN_OF(transfer->bytes, call.began), walk->first_time);
        if (transfer->kind == TRANSFER_NEIGHBORS)
            call.neighbors = transfer->tag;
        receives |= transfer->kind == TRANSFER_RECEIVE || transfer->kind == TRANSFER_RECEIVE_DONE;
    }
    uint64_t idle_from =
        region->is_poll ? follow_polls(ends, walk, &call, first < end) : call.began;
    for (size_t i = first; i < end; i++)
        take(ends, walk, &call, &held[i].transfer, held[i].time);
    ends->in_calls.size = first * sizeof *held;

    if (region->is_probe)
        note_probe(ends, &call);
    if (receives)
        ends->last_received = walk->time;
    if (unlikely(region_is_start_or_end(region))) {
        call.fields.detail = NONE;
        ends_add_meeting(ends, call.fields, key_pair(PATTERN_START_OR_END, region->ends_mpi), NONE);
    }
    return idle_from;
}

void ends_finish_location(struct ends *ends)
{
    buffer_release(&ends->in_calls);
    buffer_release(&ends->probes);
    ends->probes_claimed = ends->last_received = ends->last_poll = ends->meetings = 0;
}

void ends_finish_process(struct ends *ends, uint32_t process)
{
    for (size_t i = 0; i < ends->open_requests.capacity; i++)
        settle(ends, (void *)(uintptr_t)ends->open_requests.slots[i].value);
    for (size_t i = 0; i < ends->open_epochs.capacity; i++)
        free((void *)(uintptr_t)ends->open_epochs.slots[i].value);
    map_release(&ends->open_requests);
    map_release(&ends->open_epochs);
    number_collectives(ends, process);
    ends->order = 0;
}
