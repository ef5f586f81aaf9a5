#include "analysis/communication.h"

#include "analysis/ends.h"
#include "common/support.h"

#include <stdlib.h>

static void add_to_flow(struct communication *communication, struct flow one)
{
    struct flow *flow =
        FIND_OR_ADD(&communication->flows, &communication->flow_positions,
                    key_pair(one.call * 2 + one.is_collective, one.comm), struct flow);
    one.count = flow->count + 1;
    one.smallest = flow->count ? MIN_OF(flow->smallest, one.bytes) : one.bytes;
    one.largest = MAX_OF(flow->largest, one.bytes);
    one.bytes += flow->bytes;
    one.ticks += flow->ticks;
    *flow = one;
}

static uint64_t ticks_between(uint64_t from, uint64_t to)
{
    return to > from ? to - from : 0;
}

void communication_take_message(struct communication *communication, const struct occurrence *send,
                                const struct occurrence *receive)
{
    const struct selection *selection = communication->selection;
    communication->unmatched += !send || !receive;
    if (!send)
        return;
    uint32_t from = (uint32_t)(send->key[KEY_OBJECT] >> 32);
    uint32_t to = (uint32_t)send->key[KEY_OBJECT];
    if (!selection->ranks[from] || send->time > selection->to)
        return;
    if (send->time >= selection->from && !communication->is_counted_elsewhere)
        communication_count(communication, from, to, 1, send->amount);
    if (!receive)
        return;
    struct message message = {
        send->origin,
        receive->location,
        send->time,
        receive->time,
        send->amount,
        send->call,
        (uint32_t)(send->key[KEY_CONTEXT] >> 32),
        (uint32_t)send->key[KEY_CONTEXT],
        ticks_between(MAX_OF(send->key[KEY_TURN], receive->key[KEY_TURN]), receive->time)};
    if (send->time >= selection->from)
        add_to_flow(communication, (struct flow){message.call, message.comm, false,
                                                 .bytes = message.bytes, .ticks = message.ticks});
    if (communication->on_message && selection->ranks[to] && receive->time >= selection->from)
        communication->on_message(communication->context, &message);
}

void communication_take_collective(struct communication *communication,
                                   const struct occurrence *member, uint64_t ready)
{
    const struct selection *selection = communication->selection;
    if (selection->ranks[trace_rank_at(communication->trace, member->location)] &&
        member->time >= selection->from && member->time <= selection->to)
        add_to_flow(communication, (struct flow){member->call, (uint32_t)member->key[KEY_OBJECT],
                                                 true, .bytes = member->amount,
                                                 .ticks = ticks_between(MAX_OF(member->time, ready),
                                                                        member->left)});
}

void communication_count(struct communication *communication, uint32_t from, uint32_t to,
                         uint64_t messages, uint64_t bytes)
{
    communication->messages += messages;
    communication->bytes += bytes;
    if (to == NONE)
        return;
    struct traffic *traffic =
        FIND_OR_ADD(&communication->traffic, &communication->traffic_positions, key_pair(from, to),
                    struct traffic);
    *traffic = (struct traffic){from, to, traffic->messages + messages, traffic->bytes + bytes};
}

static int by_bytes(const void *a, const void *b)
{
    const struct traffic *first = a;
    const struct traffic *second = b;
    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? -1 : 1;
    return key_pair(first->from, first->to) < key_pair(second->from, second->to) ? -1 : 1;
}

static int by_flow(const void *a, const void *b)
{
    const struct flow *first = a;
    const struct flow *second = b;
    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? -1 : 1;
    return key_pair(first->call, first->comm) < key_pair(second->call, second->comm) ? -1 : 1;
}

void communication_conclude(struct communication *communication)
{
    map_release(&communication->traffic_positions);
    map_release(&communication->flow_positions);
    SORT(&communication->traffic, struct traffic, by_bytes);
    SORT(&communication->flows, struct flow, by_flow);
}
