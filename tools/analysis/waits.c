#include "analysis/waits.h"

#include "common/support.h"

#include <stdlib.h>

/* A delay's key is the call that waited, then its length, with the longest first. */
enum {
    KEY_LOCATION,
    KEY_ENTERED,
    KEY_INVERTED_TICKS,
    KEY_KIND
};

void waits_take_edge(struct waits *waits, const struct edge *edge,
                     const struct selection *selection)
{
    const struct occurrence *waiter = edge->to;
    if (!edge->from || !waiter || waiter->node == NONE || !selection->ranks[edge->to_process])
        return;
    uint64_t start = MAX_OF(waiter->entered, selection->from);
    uint64_t end = MIN_OF(MIN_OF(edge->from->entered, waiter->time), selection->to);
    enum wait_kind kind = edge->kind == EDGE_RELEASE ? WAIT_COLLECTIVE : WAIT_LATE_SENDER;
    if (end > start)
        sorter_add(&waits->delays,
                   &(struct occurrence){{waiter->location, waiter->entered, ~(end - start), kind},
                                        .amount = edge->from_process,
                                        .node = waiter->node,
                                        .site = waiter->site});
}

void waits_add(struct waits *waits, struct wait wait)
{
    uint64_t key = (uint64_t)wait.node << 32 | ((wait.culprit + 1) * WAIT_KIND_COUNT + wait.kind);
    struct wait *sum = FIND_OR_ADD(&waits->list, &waits->positions, key, struct wait);
    waits->ticks[wait.kind] += wait.ticks;
    wait.ticks += sum->ticks;
    *sum = wait;
}

static int by_ticks(const void *a, const void *b)
{
    uint64_t first = ((const struct wait *)a)->ticks;
    uint64_t second = ((const struct wait *)b)->ticks;
    return (first < second) - (first > second);
}

/* A call that waits for several messages loses only the longest of their delays. */
void waits_conclude(struct waits *waits, struct call_sites *sites)
{
    struct occurrence previous = {.key = {UINT64_MAX}};
    for (const struct occurrence *delay; (delay = sorter_peek(&waits->delays));
         sorter_take(&waits->delays)) {
        if (delay->key[KEY_LOCATION] != previous.key[KEY_LOCATION] ||
            delay->key[KEY_ENTERED] != previous.key[KEY_ENTERED]) {
            if (delay->site != NONE)
                call_site_at(sites, delay->site)->waiting_ticks += ~delay->key[KEY_INVERTED_TICKS];
            waits_add(waits,
                      (struct wait){(enum wait_kind)delay->key[KEY_KIND], delay->node,
                                    (uint32_t)delay->amount, ~delay->key[KEY_INVERTED_TICKS]});
        }
        previous = *delay;
    }
    sorter_release(&waits->delays);
    map_release(&waits->positions);
    SORT(&waits->list, struct wait, by_ticks);
}
