#include "analysis/matcher.h"

#include "common/support.h"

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

static struct request *take_request(struct matcher *matcher, uint64_t request)
{
    struct request *posted = (void *)(uintptr_t)map_get(&matcher->open_requests, request);
    map_remove(&matcher->open_requests, request);
    return posted;
}

/* A posted send is held back until it is known not to be cancelled. */
static void settle(struct matcher *matcher, struct request *request)
{
    if (request && request->posted.key[KEY_PROCESSES] != UINT64_MAX)
        sorter_add(&matcher->sends, &request->posted);
    free(request);
}

/* The time of the result is 0 if no probe is left. */
static struct occurrence claim_probe(struct matcher *matcher, const struct walk *walk)
{
    const struct occurrence *probes = BUFFER_ITEMS(&matcher->probes, struct occurrence);
    if (matcher->probes_claimed == BUFFER_COUNT(&matcher->probes, struct occurrence) ||
        probes->location != walk->location)
        return (struct occurrence){0};
    return probes[matcher->probes_claimed++];
}

/* A message may be probed more than once, so a new run drops what the last one left unclaimed. */
static void queue_probe(struct matcher *matcher, struct occurrence probe)
{
    struct buffer *probes = &matcher->probes;
    if (matcher->probes_claimed > 0 ||
        (probes->size > 0 && BUFFER_ITEMS(probes, struct occurrence)->location != probe.location))
        buffer_clear(probes);
    matcher->probes_claimed = 0;
    if (BUFFER_COUNT(probes, struct occurrence) < PROBE_RUN_MAX)
        *PUSH(probes, struct occurrence) = probe;
}

void matcher_note_probe(struct matcher *matcher, const struct walk *walk)
{
    const struct frame *call = &walk->frames[walk->depth - 1];
    struct occurrence probe = {{0},        call->entered, walk->time, PROBE_MARK, walk->location,
                               call->mark, call->site};
    struct request *request =
        (void *)(uintptr_t)map_get(&matcher->open_requests, matcher->request_in_probe - 1);
    /* A matched probe may follow a plain one that has done the waiting. */
    if (!request)
        queue_probe(matcher, probe);
    else if (probe.time - probe.entered >= request->probe.time - request->probe.entered)
        request->probe = probe;
    matcher->request_in_probe = 0;
}

static void note_posting(struct matcher *matcher, const struct walk *walk,
                         const struct transfer *transfer, const struct occurrence *here,
                         bool in_probe)
{
    settle(matcher, take_request(matcher, transfer->request));
    struct request *request = allocate(1, sizeof *request);
    request->posted = *here;
    remember(&matcher->open_requests, transfer->request, (uintptr_t)request);
    if (transfer->kind == TRANSFER_SEND_POSTED)
        return;
    request->posted.key[KEY_PROCESSES] = UINT64_MAX;
    request->probe = claim_probe(matcher, walk);
    if (in_probe)
        matcher->request_in_probe = transfer->request + 1;
}

/* A probe sorts right before its receive. */
static void note_receive(struct matcher *matcher, const struct walk *walk,
                         const struct transfer *transfer, struct occurrence *here)
{
    struct request *request =
        transfer->kind == TRANSFER_RECEIVE ? NULL : take_request(matcher, transfer->request);
    for (size_t i = KEY_POSTED; request && i <= KEY_ORDER; i++)
        here->key[i] = request->posted.key[i];
    sorter_add(&matcher->receives, here);
    struct occurrence probe = request ? request->probe : claim_probe(matcher, walk);
    memcpy(probe.key, here->key, sizeof probe.key);
    probe.key[KEY_ORDER]--;
    if (probe.time)
        sorter_add(&matcher->receives, &probe);
    settle(matcher, request);
}

static void note_collective(struct matcher *matcher, const struct walk *walk,
                            const struct transfer *transfer, struct occurrence *here)
{
    if (trace_process_of(walk->trace, transfer->comm, 1, NONE) == NONE)
        return;
    here->key[0] = transfer->comm;
    here->key[1] = 0;
    here->amount = pair(transfer->tag, transfer->peer);
    sorter_add(&matcher->process_collectives, here);
}

/* Members match collectives by their order in each process, whichever threads call them. */
static void number_collectives(struct matcher *matcher)
{
    struct sorter *in_order = &matcher->process_collectives;
    struct occurrence numbered = {.key = {UINT64_MAX}};
    for (const struct occurrence *next; (next = sorter_peek(in_order)); sorter_take(in_order)) {
        uint64_t ordinal = next->key[0] == numbered.key[0] ? numbered.key[1] + 1 : 0;
        numbered = *next;
        numbered.key[1] = ordinal;
        sorter_add(&matcher->collectives, &numbered);
    }
    sorter_release(in_order);
    *in_order = (struct sorter){0};
}

void matcher_note(struct matcher *matcher, const struct walk *walk, const struct transfer *transfer)
{
    const struct frame *call = walk->depth > 0 ? &walk->frames[walk->depth - 1] : NULL;
    bool sends = transfer->kind == TRANSFER_SEND || transfer->kind == TRANSFER_SEND_POSTED;
    uint64_t entered =
        call && trace_regions(walk->trace)[call->region].is_mpi ? call->entered : walk->time;
    struct occurrence here = {
        {sends ? pair(walk->process, transfer->peer) : pair(transfer->peer, walk->process),
         pair(transfer->comm, transfer->tag), entered, matcher->order += 2},
        entered,
        walk->time,
        transfer->bytes,
        walk->location,
        call ? call->mark : NONE,
        call ? call->site : NONE};

    switch (transfer->kind) {
    case TRANSFER_SEND:
        sorter_add(&matcher->sends, &here);
        break;
    case TRANSFER_RECEIVE_POSTED:
    case TRANSFER_SEND_POSTED:
        note_posting(matcher, walk, transfer, &here,
                     call && trace_regions(walk->trace)[call->region].is_probe);
        break;
    case TRANSFER_SEND_DONE:
        settle(matcher, take_request(matcher, transfer->request));
        break;
    case TRANSFER_CANCELLED:
        free(take_request(matcher, transfer->request));
        break;
    case TRANSFER_RECEIVE_DONE:
    case TRANSFER_RECEIVE:
        note_receive(matcher, walk, transfer, &here);
        break;
    case TRANSFER_COLLECTIVE:
        note_collective(matcher, walk, transfer, &here);
    }
}

void matcher_end_process(struct matcher *matcher)
{
    const struct map *open = &matcher->open_requests;
    for (size_t i = 0; i < open->capacity; i++)
        settle(matcher, (void *)(uintptr_t)open->slots[i].value);
    map_release(&matcher->open_requests);
    number_collectives(matcher);
    buffer_release(&matcher->probes);
    matcher->probes_claimed = 0;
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

/* Either end may be NULL. */
static struct edge edge_between(const struct occurrence *send, const struct occurrence *receive)
{
    bool is_probe = receive && receive->amount == PROBE_MARK;
    uint64_t processes = receive ? receive->key[KEY_PROCESSES] : 0;
    processes = send ? send->key[KEY_PROCESSES] : processes;
    return (struct edge){is_probe ? EDGE_PROBE : EDGE_MESSAGE,
                         send,
                         receive,
                         (uint32_t)(processes >> 32),
                         (uint32_t)processes,
                         send ? send->amount : 0};
}

static void yield_messages(struct matcher *matcher, edge_consumer *consume, void *context)
{
    for (;;) {
        const struct occurrence *send = sorter_peek(&matcher->sends);
        const struct occurrence *receive = sorter_peek(&matcher->receives);
        if (!send && !receive)
            return;
        int order = compare_channels(send, receive);
        struct edge edge = edge_between(order <= 0 ? send : NULL, order >= 0 ? receive : NULL);
        if (edge.from || edge.kind == EDGE_MESSAGE)
            consume(context, &edge);
        if (edge.from && edge.kind == EDGE_MESSAGE)
            sorter_take(&matcher->sends);
        if (edge.to)
            sorter_take(&matcher->receives);
    }
}

static uint32_t process_of(const struct trace *trace, const struct occurrence *occurrence)
{
    return trace_locations(trace)[occurrence->location].process;
}

/* In a broadcast or scatter all depend on the root. In a reduction or gather only the root depends
 * on others. Of several arrivals, the last one releases. */
static void yield_releases(const struct trace *trace, const struct occurrence *members,
                           size_t count, edge_consumer *consume, void *context)
{
    uint32_t operation = (uint32_t)(members->amount >> 32);
    bool from_root = operation == OTF2_COLLECTIVE_OP_BCAST ||
                     operation == OTF2_COLLECTIVE_OP_SCATTER ||
                     operation == OTF2_COLLECTIVE_OP_SCATTERV;
    const struct occurrence *latest = members;
    const struct occurrence *root = NULL;
    for (size_t i = 0; i < count; i++) {
        latest = members[i].entered > latest->entered ? &members[i] : latest;
        root = process_of(trace, &members[i]) == (uint32_t)members[i].amount ? &members[i] : root;
    }
    const struct occurrence *arrival = root && from_root ? root : latest;
    for (const struct occurrence *member = members; member < members + count; member++)
        if (member != arrival && (!root || from_root || member == root))
            consume(context,
                    &(struct edge){EDGE_RELEASE, arrival, member, process_of(trace, arrival),
                                   process_of(trace, member), 0});
}

void matcher_yield(struct matcher *matcher, const struct trace *trace, edge_consumer *consume,
                   void *context)
{
    yield_messages(matcher, consume, context);
    sorter_release(&matcher->sends);
    sorter_release(&matcher->receives);

    struct sorter *collectives = &matcher->collectives;
    struct buffer members = {0};
    for (const struct occurrence *next = sorter_peek(collectives); next;) {
        struct occurrence first = *next;
        buffer_clear(&members);
        for (; next && compare_channels(&first, next) == 0; next = sorter_peek(collectives)) {
            *PUSH(&members, struct occurrence) = *next;
            sorter_take(collectives);
        }
        yield_releases(trace, BUFFER_ITEMS(&members, struct occurrence),
                       BUFFER_COUNT(&members, struct occurrence), consume, context);
    }
    buffer_release(&members);
    sorter_release(collectives);
}
