#include "analysis/communication.h"

#include "common/support.h"

#include <stdlib.h>

static uint64_t pair(uint32_t from, uint32_t to)
{
    return (uint64_t)from << 32 | to;
}

void communication_take_edge(struct communication *communication, const struct edge *edge,
                             const struct selection *selection)
{
    const struct occurrence *send = edge->from;
    const struct occurrence *receive = edge->to;
    if (edge->kind != EDGE_MESSAGE)
        return;
    communication->unmatched += !send || !receive;
    if (!send || !selection->ranks[edge->from_process] || send->time > selection->to)
        return;
    if (communication->on_message && receive && selection->ranks[edge->to_process] &&
        receive->time >= selection->from)
        communication->on_message(communication->context,
                                  &(struct message){send->location, receive->location, send->time,
                                                    receive->time, edge->bytes});
    if (send->time >= selection->from && !communication->is_counted_elsewhere)
        communication_count(communication, edge->from_process, edge->to_process, 1, edge->bytes);
}

void communication_count(struct communication *communication, uint32_t from, uint32_t to,
                         uint64_t messages, uint64_t bytes)
{
    communication->messages += messages;
    communication->bytes += bytes;
    if (to == NONE)
        return;
    struct traffic *traffic = FIND_OR_ADD(
        &communication->traffic, &communication->traffic_positions, pair(from, to), struct traffic);
    *traffic = (struct traffic){from, to, traffic->messages + messages, traffic->bytes + bytes};
}

static int by_bytes(const void *a, const void *b)
{
    const struct traffic *first = a;
    const struct traffic *second = b;
    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? -1 : 1;
    return pair(first->from, first->to) < pair(second->from, second->to) ? -1 : 1;
}

void communication_conclude(struct communication *communication)
{
    map_release(&communication->traffic_positions);
    SORT(&communication->traffic, struct traffic, by_bytes);
}
