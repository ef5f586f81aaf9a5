#include "communication.h"

#include "../support.h"
#include "base/compiler.h"

#include <stdlib.h>

/* A message's key is its channel, then the moment and order in which it was posted. */
enum {
    KEY_PROCESSES,
    KEY_CONTEXT,
    KEY_POSTED,
    KEY_ORDER
};

static uint64_t pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* In the place of a receive's bytes, marks the probe that waited for its message. */
#define PROBE_MARK UINT64_MAX
#define PROBE_RUN_MAX (1 << 17)

struct request {
    struct occurrence posted;
    struct occurrence probe;
};

static struct request *take_request(struct communication *communication, uint64_t request)
{
    struct request *posted = (void *)(uintptr_t)map_get(&communication->open_requests, request);
    map_remove(&communication->open_requests, request);
    return posted;
}

/* A posted send is held back until it is known not to be cancelled. */
static void settle(struct communication *communication, struct request *request)
{
    if (request && request->posted.key[KEY_PROCESSES] != UINT64_MAX)
        sorter_add(&communication->sends, &request->posted);
    free(request);
}

/* The time of the result is 0 if no probe is left. */
static struct occurrence claim_probe(struct communication *communication, const struct walk *walk)
{
    const struct occurrence *probes = BUFFER_ITEMS(&communication->probes, struct occurrence);
    if (communication->probes_claimed == BUFFER_COUNT(&communication->probes, struct occurrence) ||
        probes->location != walk->location)
        return (struct occurrence){0};
    return probes[communication->probes_claimed++];
}

/* A message may be probed more than once, so a new run drops what the last one left unclaimed. */
static void queue_probe(struct communication *communication, struct occurrence probe)
{
    struct buffer *probes = &communication->probes;
    if (communication->probes_claimed > 0 ||
        (probes->size > 0 && BUFFER_ITEMS(probes, struct occurrence)->location != probe.location))
        buffer_clear(probes);
    communication->probes_claimed = 0;
    if (BUFFER_COUNT(probes, struct occurrence) < PROBE_RUN_MAX)
        *PUSH(probes, struct occurrence) = probe;
}

void communication_note_probe(struct communication *communication, const struct walk *walk)
{
    const struct frame *call = &walk->frames[walk->depth - 1];
    struct occurrence probe = {{0},        call->entered,  walk->time,
                               PROBE_MARK, walk->location, call->mark};
    struct request *request = (void *)(uintptr_t)map_get(&communication->open_requests,
                                                         communication->request_in_probe - 1);
    /* A matched probe may follow a plain one that has done the waiting. */
    if (!request)
        queue_probe(communication, probe);
    else if (probe.time - probe.entered >= request->probe.time - request->probe.entered)
        request->probe = probe;
    communication->request_in_probe = 0;
}

static void note_posting(struct communication *communication, const struct walk *walk,
                         const struct transfer *transfer, const struct occurrence *here,
                         bool in_probe)
{
    settle(communication, take_request(communication, transfer->request));
    struct request *request = allocate(1, sizeof *request);
    request->posted = *here;
    remember(&communication->open_requests, transfer->request, (uintptr_t)request);
    if (transfer->kind == TRANSFER_SEND_POSTED)
        return;
    request->posted.key[KEY_PROCESSES] = UINT64_MAX;
    request->probe = claim_probe(communication, walk);
    if (in_probe)
        communication->request_in_probe = transfer->request + 1;
}

/* A probe sorts right before its receive. */
static void note_receive(struct communication *communication, const struct walk *walk,
                         const struct transfer *transfer, struct occurrence *here)
{
    struct request *request =
        transfer->kind == TRANSFER_RECEIVE ? NULL : take_request(communication, transfer->request);
    for (size_t i = KEY_POSTED; request && i <= KEY_ORDER; i++)
        here->key[i] = request->posted.key[i];
    sorter_add(&communication->receives, here);
    struct occurrence probe = request ? request->probe : claim_probe(communication, walk);
    memcpy(probe.key, here->key, sizeof probe.key);
    probe.key[KEY_ORDER]--;
    if (probe.time)
        sorter_add(&communication->receives, &probe);
    settle(communication, request);
}

static void note_collective(struct communication *communication, const struct walk *walk,
                            const struct transfer *transfer, struct occurrence *here)
{
    if (trace_process_of(walk->trace, transfer->comm, 1, NONE) == NONE)
        return;
    here->key[0] = transfer->comm;
    here->key[1] = 0;
    here->amount = pair(transfer->tag, transfer->peer);
    sorter_add(&communication->process_collectives, here);
}

/* Members match collectives by their order in each process, whichever threads call them. */
static void number_collectives(struct communication *communication)
{
    struct sorter *in_order = &communication->process_collectives;
    struct occurrence numbered = {.key = {UINT64_MAX}};
    for (const struct occurrence *next; (next = sorter_peek(in_order)); sorter_take(in_order)) {
        uint64_t ordinal = next->key[0] == numbered.key[0] ? numbered.key[1] + 1 : 0;
        numbered = *next;
        numbered.key[1] = ordinal;
        sorter_add(&communication->collectives, &numbered);
    }
    sorter_release(in_order);
    *in_order = (struct sorter){0};
}

void communication_note(struct communication *communication, const struct walk *walk,
                        const struct transfer *transfer)
{
    const struct frame *call = walk->depth > 0 ? &walk->frames[walk->depth - 1] : NULL;
    bool sends = transfer->kind == TRANSFER_SEND || transfer->kind == TRANSFER_SEND_POSTED;
    uint64_t entered =
        call && trace_regions(walk->trace)[call->region].is_mpi ? call->entered : walk->time;
    struct occurrence here = {
        {sends ? pair(walk->process, transfer->peer) : pair(transfer->peer, walk->process),
         pair(transfer->comm, transfer->tag), entered, communication->order += 2},
        entered,
        walk->time,
        transfer->bytes,
        walk->location,
        call ? call->mark : NONE};

    switch (transfer->kind) {
    case TRANSFER_SEND:
        sorter_add(&communication->sends, &here);
        break;
    case TRANSFER_RECEIVE_POSTED:
    case TRANSFER_SEND_POSTED:
        note_posting(communication, walk, transfer, &here,
                     call && trace_regions(walk->trace)[call->region].is_probe);
        break;
    case TRANSFER_SEND_DONE:
        settle(communication, take_request(communication, transfer->request));
        break;
    case TRANSFER_CANCELLED:
        free(take_request(communication, transfer->request));
        break;
    case TRANSFER_RECEIVE_DONE:
    case TRANSFER_RECEIVE:
        note_receive(communication, walk, transfer, &here);
        break;
    case TRANSFER_COLLECTIVE:
        note_collective(communication, walk, transfer, &here);
    }
}

void communication_end_process(struct communication *communication)
{
    const struct map *open = &communication->open_requests;
    for (size_t i = 0; i < open->capacity; i++)
        settle(communication, (void *)(uintptr_t)open->slots[i].value);
    map_release(&communication->open_requests);
    number_collectives(communication);
    buffer_release(&communication->probes);
    communication->probes_claimed = 0;
}

struct conclusion {
    struct communication *communication;
    const struct trace *trace;
    const struct selection *selection;
};

static uint32_t process_of(const struct conclusion *conclusion, const struct occurrence *occurrence)
{
    return trace_locations(conclusion->trace)[occurrence->location].process;
}

/* A call cannot wait past its own end, whatever the clocks say. */
static void note_delay(const struct conclusion *conclusion, enum wait_kind kind,
                       const struct occurrence *waiter, const struct occurrence *awaited)
{
    const struct selection *selection = conclusion->selection;
    uint64_t start = MAX_OF(waiter->entered, selection->from);
    uint64_t end = MIN_OF(MIN_OF(awaited->entered, waiter->time), selection->to);
    if (end <= start || waiter->node == NONE || !selection->ranks[process_of(conclusion, waiter)])
        return;
    struct occurrence delay = {{waiter->location, waiter->entered, ~(end - start), kind},
                               .amount = process_of(conclusion, awaited),
                               .node = waiter->node};
    sorter_add(&conclusion->communication->delays, &delay);
}

static void count_send(const struct conclusion *conclusion, const struct occurrence *send)
{
    struct communication *communication = conclusion->communication;
    const struct selection *selection = conclusion->selection;
    uint64_t processes = send->key[KEY_PROCESSES];
    if (!selection->ranks[processes >> 32] || send->time < selection->from ||
        send->time > selection->to)
        return;
    communication->messages++;
    communication->bytes += send->amount;
    if ((uint32_t)processes == NONE)
        return;
    struct traffic *traffic = FIND_OR_ADD(
        &communication->traffic, &communication->traffic_positions, processes, struct traffic);
    *traffic = (struct traffic){(uint32_t)(processes >> 32), (uint32_t)processes,
                                traffic->messages + 1, traffic->bytes + send->amount};
}

static void announce(const struct conclusion *conclusion, const struct occurrence *send,
                     const struct occurrence *receive)
{
    const struct communication *communication = conclusion->communication;
    const struct selection *selection = conclusion->selection;
    struct message message = {send->location, receive->location, send->time, receive->time,
                              send->amount};
    if (communication->on_message && selection->ranks[process_of(conclusion, send)] &&
        selection->ranks[process_of(conclusion, receive)] && receive->time >= selection->from &&
        send->time <= selection->to)
        communication->on_message(communication->context, &message);
}

/* Negative if the send's channel comes first. An exhausted side comes last. */
static int compare_channels(const struct occurrence *send, const struct occurrence *receive)
{
    if (!send || !receive)
        return send ? -1 : 1;
    for (size_t i = KEY_PROCESSES; i <= KEY_CONTEXT; i++)
        if (send->key[i] != receive->key[i])
            return send->key[i] < receive->key[i] ? -1 : 1;
    return 0;
}

static void match_messages(const struct conclusion *conclusion)
{
    struct communication *communication = conclusion->communication;
    for (;;) {
        const struct occurrence *send = sorter_peek(&communication->sends);
        const struct occurrence *receive = sorter_peek(&communication->receives);
        if (!send && !receive)
            return;
        int order = compare_channels(send, receive);
        if (order >= 0 && receive && receive->amount == PROBE_MARK) {
            if (order == 0 && send)
                note_delay(conclusion, WAIT_LATE_SENDER, receive, send);
            sorter_take(&communication->receives);
            continue;
        }
        communication->unmatched += order != 0;
        if (send && receive && order == 0) {
            note_delay(conclusion, WAIT_LATE_SENDER, receive, send);
            announce(conclusion, send, receive);
        }
        if (send && order <= 0) {
            count_send(conclusion, send);
            sorter_take(&communication->sends);
        }
        if (order >= 0)
            sorter_take(&communication->receives);
    }
}

/* In a broadcast or scatter all wait for the root. In a reduction or gather only the root waits. */
static void judge_collective(const struct conclusion *conclusion, const struct occurrence *members,
                             size_t count)
{
    uint32_t operation = (uint32_t)(members->amount >> 32);
    bool from_root = operation == OTF2_COLLECTIVE_OP_BCAST ||
                     operation == OTF2_COLLECTIVE_OP_SCATTER ||
                     operation == OTF2_COLLECTIVE_OP_SCATTERV;
    const struct occurrence *latest = members;
    const struct occurrence *root = NULL;
    for (size_t i = 0; i < count; i++) {
        latest = members[i].entered > latest->entered ? &members[i] : latest;
        root =
            process_of(conclusion, &members[i]) == (uint32_t)members[i].amount ? &members[i] : root;
    }
    for (size_t i = 0; i < count; i++)
        if (!root || from_root || &members[i] == root)
            note_delay(conclusion, WAIT_COLLECTIVE, &members[i], root && from_root ? root : latest);
}

static void match_collectives(const struct conclusion *conclusion)
{
    struct sorter *collectives = &conclusion->communication->collectives;
    struct buffer members = {0};
    for (const struct occurrence *next = sorter_peek(collectives); next;) {
        struct occurrence first = *next;
        buffer_clear(&members);
        for (; next && compare_channels(&first, next) == 0; next = sorter_peek(collectives)) {
            *PUSH(&members, struct occurrence) = *next;
            sorter_take(collectives);
        }
        judge_collective(conclusion, BUFFER_ITEMS(&members, struct occurrence),
                         BUFFER_COUNT(&members, struct occurrence));
    }
    buffer_release(&members);
}

/* A call that waits for several messages loses only the longest of their delays, which sorts first.
 */
static void sum_delays(struct communication *communication)
{
    struct occurrence previous = {.key = {UINT64_MAX}};
    for (const struct occurrence *delay; (delay = sorter_peek(&communication->delays));
         sorter_take(&communication->delays)) {
        if (compare_channels(&previous, delay) == 0)
            continue;
        previous = *delay;
        enum wait_kind kind = (enum wait_kind)delay->key[3];
        uint64_t ticks = ~delay->key[2];
        uint64_t key = pair(delay->node, (uint32_t)delay->amount << 1 | kind);
        struct wait *wait =
            FIND_OR_ADD(&communication->waits, &communication->wait_positions, key, struct wait);
        *wait = (struct wait){kind, delay->node, (uint32_t)delay->amount, wait->ticks + ticks};
        communication->wait_ticks[kind] += ticks;
    }
}

static int by_bytes(const void *a, const void *b)
{
    const struct traffic *first = a;
    const struct traffic *second = b;
    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? -1 : 1;
    return pair(first->from, first->to) < pair(second->from, second->to) ? -1 : 1;
}

static int by_ticks(const void *a, const void *b)
{
    uint64_t first = ((const struct wait *)a)->ticks;
    uint64_t second = ((const struct wait *)b)->ticks;
    return (first < second) - (first > second);
}

void communication_conclude(struct communication *communication, const struct trace *trace,
                            const struct selection *selection)
{
    struct conclusion conclusion = {communication, trace, selection};
    match_messages(&conclusion);
    sorter_release(&communication->sends);
    sorter_release(&communication->receives);
    match_collectives(&conclusion);
    sorter_release(&communication->collectives);
    sum_delays(communication);
    sorter_release(&communication->delays);
    map_release(&communication->traffic_positions);
    map_release(&communication->wait_positions);
    SORT(&communication->traffic, struct traffic, by_bytes);
    SORT(&communication->waits, struct wait, by_ticks);
}
