#include "analysis/causes.h"

#include "common/heap.h"
#include "common/progress.h"
#include "common/support.h"
#include "profile/ledger.h"

#include <stdlib.h>

/* Threads that rarely meet would have the same steps read again and again. So a wait looks back
 * over a few steps, and over as many more as its share of all waiting earns it. */
enum {
    STEPS_FOR_ANY_WAIT = 256,
    READINGS_OF_EACH_STEP = 16
};

struct thread {
    uint64_t next_stall;
    double rate;         /* the cost that each tick of its waiting now passes on */
    struct buffer rates; /* a heap of its parts, each with the time down to which it holds */
};

struct delay {
    uint32_t node;
    int64_t ticks;
};

struct search {
    const struct trace *trace;
    const struct waits *waits;
    struct history *history;
    uint64_t start;
    double steps_per_tick;
    struct thread *threads;
    struct node_sums surplus;
    struct buffer delays;
    struct map members, positions, effect_positions;
    struct causes found;
    charge_observer *observer;
    void *context;
};

static bool is_member(struct search *search, uint32_t comm, uint32_t rank)
{
    const struct id_list *group = trace_group_of_comm(search->trace, comm);
    if (!group || group->count == trace_count_processes(search->trace))
        return group != NULL;
    if (!map_get(&search->members, key_pair(comm, NONE))) {
        /* The place past the end gives NONE, which marks the communicator as filed. */
        for (uint32_t place = 0; place <= group->count; place++)
            remember(&search->members, key_pair(comm, trace_member_of(search->trace, group, place)),
                     1);
    }
    return map_get(&search->members, key_pair(comm, rank));
}

static bool has_met(struct search *search, const struct stall *stall, uint32_t own, uint32_t other)
{
    uint32_t rank = trace_rank_at(search->trace, other);
    bool is_same_rank = rank == trace_rank_at(search->trace, own);
    if (stall->cause == other)
        return true;
    if (stall->pattern == PATTERN_START_OR_END)
        return !is_same_rank && stall->from < stall->until;
    if (stall->meets == NONE)
        return false;
    return stall->pattern == PATTERN_OPENMP_BARRIER
               ? is_same_rank
               : !is_same_rank && is_member(search, stall->meets, rank);
}

/* The end of the latest stall of `own` that brought it together with `other`, if after `since`. */
static uint64_t last_meeting(struct search *search, uint32_t own, uint32_t other, uint64_t since,
                             uint64_t limit)
{
    uint64_t end = search->history->lanes[own].end_stall;
    for (uint64_t index = search->threads[own].next_stall; index < end; index++) {
        struct stall stall = history_stall(search->history, index);
        if (stall.until <= since || limit-- == 0 || has_met(search, &stall, own, other))
            return MAX_OF(stall.until, since);
    }
    return since;
}

static uint64_t interval_start(struct search *search, uint32_t waiter, const struct stall *stall)
{
    uint64_t limit = STEPS_FOR_ANY_WAIT +
                     (uint64_t)(search->steps_per_tick * (double)(stall->until - stall->from));
    uint64_t since = stall->from >= search->trace->gap_to
                         ? MAX_OF(search->start, search->trace->gap_to)
                         : search->start;
    since = last_meeting(search, waiter, stall->cause, since, limit);
    since = last_meeting(search, stall->cause, waiter, since, limit);
    since = history_look_back(search->history, stall->cause, since, stall->until, limit);
    since = history_look_back(search->history, waiter, since, stall->from, limit);
    return MIN_OF(since, stall->from);
}

static double waited_since(struct search *search, uint32_t location, uint64_t since)
{
    uint64_t ticks = 0;
    uint64_t end = search->history->lanes[location].end_stall;
    for (uint64_t index = search->threads[location].next_stall; index < end; index++) {
        struct stall stall = history_stall(search->history, index);
        if (stall.until <= since)
            break;
        ticks += stall.until - stall.from;
    }
    return (double)ticks;
}

static void charge(struct search *search, uint32_t location, uint32_t node,
                   const struct stall *stall, double direct, double indirect)
{
    uint32_t rank = trace_rank_at(search->trace, location);
    uint32_t place = node == NONE ? stall->place : NONE;
    struct cause *cause = FIND_OR_ADD(&search->found.list, &search->positions,
                                      key_pair(node == NONE ? ~place : node, rank), struct cause);
    cause->node = node;
    cause->rank = rank;
    cause->place = place;
    cause->direct += direct;
    cause->indirect += indirect;
    if (direct + indirect > cause->largest) {
        cause->largest = direct + indirect;
        cause->late_site = history_site_after(search->history, location, stall->until);
    }
    struct effect *effect = FIND_OR_ADD(&search->found.effects, &search->effect_positions,
                                        key_pair(node, stall->place), struct effect);
    *effect = (struct effect){node, stall->place, effect->ticks + direct + indirect};
    if (search->observer)
        search->observer(search->context, location, node, stall, direct + indirect);
}

static void share_out(struct search *search, uint32_t waiter, const struct stall *stall,
                      double direct, double indirect)
{
    struct node_sums *surplus = &search->surplus;
    uint64_t since = interval_start(search, waiter, stall);
    history_add_work(search->history, stall->cause, since, stall->until, 1, surplus);
    history_add_work(search->history, waiter, since, stall->from, -1, surplus);
    double waited = waited_since(search, stall->cause, since);
    double all = waited;
    struct delay delay;
    buffer_clear(&search->delays);
    while (node_sums_take(surplus, &delay.node, &delay.ticks)) {
        if (delay.ticks < 0)
            continue;
        *PUSH(&search->delays, struct delay) = delay;
        all += (double)delay.ticks;
    }
    if (all == 0)
        charge(search, stall->cause, NONE, stall, direct, indirect);
    for (size_t i = 0; i < BUFFER_COUNT(&search->delays, struct delay); i++) {
        delay = BUFFER_ITEMS(&search->delays, struct delay)[i];
        double share = (double)delay.ticks / all;
        charge(search, stall->cause, delay.node, stall, direct * share, indirect * share);
    }
    if (waited > 0) {
        struct thread *late = &search->threads[stall->cause];
        late->rate += (direct + indirect) / all;
        heap_push(&late->rates, (struct heap_item){since, bits_of((direct + indirect) / all)});
    }
}

static double passed_on_to(struct thread *thread, const struct stall *stall)
{
    for (const struct heap_item *top; (top = heap_top(&thread->rates)) && top->key >= stall->until;
         heap_pop(&thread->rates))
        thread->rate -= real_of(top->value);
    thread->rate = thread->rates.size > 0 ? MAX_OF(thread->rate, 0) : 0;
    return thread->rate * (double)(stall->until - stall->from);
}

static void take_stall(struct search *search, uint32_t location)
{
    struct thread *thread = &search->threads[location];
    struct stall stall = history_stall(search->history, thread->next_stall++);
    stall.cause = history_cause_of(search->history, search->trace, location, &stall);
    bool counts = stall.pattern != PATTERN_START_OR_END &&
                  search->waits->selection->ranks[trace_rank_at(search->trace, location)];
    double direct = counts ? (double)(stall.until - stall.from) : 0;
    double indirect = passed_on_to(thread, &stall);
    if (direct + indirect > 0 && stall.cause == NONE)
        charge(search, location, waits_place(search->waits, stall.place)->node, &stall, direct,
               indirect);
    else if (direct + indirect > 0)
        share_out(search, location, &stall, direct, indirect);
}

static void queue_next(struct search *search, struct buffer *queue, uint32_t location)
{
    uint64_t next = search->threads[location].next_stall;
    if (next < search->history->lanes[location].end_stall)
        heap_push(queue, (struct heap_item){history_stall(search->history, next).until, location});
}

struct causes causes_find(const struct waits *waits, struct history *history, uint64_t start,
                          charge_observer *observer, void *context)
{
    uint32_t count = trace_count_locations(waits->trace);
    uint64_t waited = 0;
    for (size_t kind = 0; kind < WAIT_KIND_COUNT; kind++)
        waited += waits->ticks[kind];
    if (waited == 0)
        return (struct causes){0};
    struct search search = {waits->trace,
                            waits,
                            history,
                            start,
                            READINGS_OF_EACH_STEP * (double)history->steps.count / (double)waited,
                            .threads = allocate(count, sizeof(struct thread)),
                            .observer = observer,
                            .context = context};
    struct buffer queue = {0};
    for (uint32_t location = 0; location < count; location++) {
        search.threads[location].next_stall = history->lanes[location].first_stall;
        queue_next(&search, &queue, location);
    }
    progress_begin("Finding causes", history->stalls.count / 4096);
    for (uint64_t taken = 1; heap_top(&queue); taken++) {
        uint32_t location = (uint32_t)heap_top(&queue)->value;
        heap_pop(&queue);
        take_stall(&search, location);
        queue_next(&search, &queue, location);
        if (taken % 4096 == 0)
            progress_add(1);
    }
    progress_end();
    for (uint32_t location = 0; location < count; location++)
        buffer_release(&search.threads[location].rates);
    free(search.threads);
    buffer_release(&queue);
    buffer_release(&search.delays);
    node_sums_release(&search.surplus);
    map_release(&search.members);
    map_release(&search.positions);
    map_release(&search.effect_positions);
    return search.found;
}
