#include "analysis/history.h"

#include "common/support.h"

#include <stdlib.h>

enum {
    STALLS_TO_COMPARE = 16
};

void node_sums_touch(struct node_sums *sums, uint32_t node)
{
    struct buffer *touched = &sums->touched;
    if (unlikely((uint32_t)(node + 1) >= BUFFER_COUNT(&sums->ticks, int64_t)))
        must_have(buffer_slot(&sums->ticks, (uint32_t)(node + 1), sizeof(int64_t)));
    if (unlikely(touched->size == touched->capacity))
        must_have(buffer_extend(touched, sizeof node));
    else
        touched->size += sizeof node;
    BUFFER_ITEMS(touched, uint32_t)[BUFFER_COUNT(touched, uint32_t) - 1] = node;
}

bool node_sums_take(struct node_sums *sums, uint32_t *node, int64_t *ticks)
{
    for (*ticks = 0; *ticks == 0 && sums->touched.size > 0;) {
        sums->touched.size -= sizeof *node;
        *node = BUFFER_ITEMS(&sums->touched, uint32_t)[BUFFER_COUNT(&sums->touched, uint32_t)];
        int64_t *sum = &BUFFER_ITEMS(&sums->ticks, int64_t)[(uint32_t)(*node + 1)];
        *ticks = *sum;
        *sum = 0;
    }
    return *ticks != 0;
}

void node_sums_release(struct node_sums *sums)
{
    buffer_release(&sums->ticks);
    buffer_release(&sums->touched);
}

/* The present node comes last, since a wait in a polling loop begins in it without a mark. */
void history_mark(struct history *history, uint32_t node, uint32_t site, uint64_t now)
{
    uint32_t other;
    for (int64_t ticks; history->since_mark.touched.size > 0 &&
                        node_sums_take(&history->since_mark, &other, &ticks);) {
        if (other == node)
            continue;
        history->marked += (uint64_t)ticks;
        TAPE_ADD(&history->steps, struct step) = (struct step){history->marked, other, site};
    }
    if (now > history->marked)
        TAPE_ADD(&history->steps, struct step) = (struct step){now, node, site};
    history->marked = history->now = now;
}

void history_end_lane(struct history *history, uint32_t location, uint64_t start, uint64_t end)
{
    history_mark(history, NONE, NONE, MAX_OF(end, history->now));
    uint64_t first = location > 0 ? history->lanes[location - 1].end_step : 0;
    history->lanes[location] =
        (struct lane){start, end, first, history->steps.count, .step_hint = history->steps.count};
    history->marked = history->now = 0;
}

static inline struct step step_at(struct history *history, uint64_t index)
{
    return TAPE_AT(&history->steps, struct step, index);
}

/* The first step that ends after that time, or `end_step`. */
static uint64_t step_after(struct history *history, struct lane *lane, uint64_t time)
{
    uint64_t index = lane->step_hint;
    while (index < lane->end_step && step_at(history, index).end <= time)
        index++;
    while (index > lane->first_step && step_at(history, index - 1).end > time)
        index--;
    return lane->step_hint = index;
}

uint64_t history_stall_before(struct history *history, uint32_t location, uint64_t time)
{
    struct lane *lane = &history->lanes[location];
    uint64_t index = MAX_OF(lane->stall_hint, lane->first_stall);
    while (index > lane->first_stall && history_stall(history, index - 1).until <= time)
        index--;
    while (index < lane->end_stall && history_stall(history, index).until > time)
        index++;
    return lane->stall_hint = index;
}

/* Of a long interval only the end is looked at, so that the time for this stays bounded. */
static uint64_t worked_in(struct history *history, uint32_t location, uint64_t from, uint64_t to)
{
    const struct lane *lane = &history->lanes[location];
    uint64_t index = history_stall_before(history, location, to);
    uint64_t worked = 0;
    from = MAX_OF(from, lane->start);
    to = MIN_OF(to, lane->end);
    index -= index > lane->first_stall;
    for (size_t left = STALLS_TO_COMPARE; index < lane->end_stall && to > from; index++) {
        struct stall stall = history_stall(history, index);
        worked += to > MAX_OF(stall.until, from) ? to - MAX_OF(stall.until, from) : 0;
        to = left-- > 0 ? MIN_OF(to, stall.from) : from;
    }
    return worked + (to > from ? to - from : 0);
}

/* A worker has a stall from its first fork on, so a thread without any is no part of OpenMP. */
uint32_t history_cause_of(struct history *history, const struct trace *trace, uint32_t location,
                          const struct stall *stall)
{
    if (stall->cause != NONE)
        return stall->cause;
    uint32_t main_thread = location - trace_locations(trace)[location].thread;
    uint32_t cause = NONE;
    uint64_t most = 0;
    for (uint32_t other = main_thread;
         other < trace_count_locations(trace) &&
         trace_rank_at(trace, other) == trace_rank_at(trace, location);
         other++) {
        const struct lane *lane = &history->lanes[other];
        bool is_in_team = other == main_thread || lane->first_stall < lane->end_stall;
        uint64_t worked = is_in_team ? worked_in(history, other, stall->from, stall->until) : 0;
        cause = worked > most ? other : cause;
        most = MAX_OF(most, worked);
    }
    return cause;
}

uint32_t history_site_after(struct history *history, uint32_t location, uint64_t time)
{
    struct lane *lane = &history->lanes[location];
    uint64_t index = step_after(history, lane, time);
    return index < lane->end_step ? step_at(history, index).site : NONE;
}

uint64_t history_look_back(struct history *history, uint32_t location, uint64_t from, uint64_t to,
                           uint64_t steps)
{
    struct lane *lane = &history->lanes[location];
    for (uint64_t index = step_after(history, lane, to); index-- > lane->first_step;) {
        uint64_t end = step_at(history, index).end;
        if (end <= from || steps-- == 0)
            return MAX_OF(end, from);
    }
    return from;
}

void history_add_all(struct history *history, uint32_t location, uint64_t from, uint64_t to,
                     int sign, struct node_sums *sums)
{
    struct lane *lane = &history->lanes[location];
    if (to <= from)
        return;
    uint64_t index = step_after(history, lane, to - 1);
    uint32_t node = index < lane->end_step ? step_at(history, index).node : NONE;
    while (to > from) {
        struct step earlier =
            index > lane->first_step ? step_at(history, --index) : (struct step){0, NONE, NONE};
        uint64_t start = MAX_OF(earlier.end, from);
        node_sums_add(sums, node, sign * (int64_t)(to - start));
        node = earlier.node;
        to = start;
    }
}

void history_add_work(struct history *history, uint32_t location, uint64_t from, uint64_t to,
                      int sign, struct node_sums *sums)
{
    const struct lane *lane = &history->lanes[location];
    uint64_t index = history_stall_before(history, location, to);
    for (index -= index > lane->first_stall; index < lane->end_stall && to > from; index++) {
        struct stall stall = history_stall(history, index);
        history_add_all(history, location, MAX_OF(stall.until, from), to, sign, sums);
        to = MIN_OF(to, stall.from);
    }
    history_add_all(history, location, from, to, sign, sums);
}

void history_release(struct history *history)
{
    tape_release(&history->steps);
    tape_release(&history->stalls);
    node_sums_release(&history->since_mark);
    free(history->lanes);
    history->lanes = NULL;
}
