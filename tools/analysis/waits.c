#include "analysis/waits.h"

#include "common/support.h"

#include <stdlib.h>

const char *const wait_kind_keys[WAIT_KIND_COUNT] = {[WAIT_LATE_SENDER] = "late_sender",
                                                     [WAIT_COLLECTIVE] = "collective",
                                                     [WAIT_OPENMP_BARRIER] = "openmp_barrier",
                                                     [WAIT_LATE_RECEIVER] = "late_receiver"};

const struct pattern_traits wait_patterns[PATTERN_COUNT + 1] = {
    [PATTERN_LATE_SENDER] = {WAIT_LATE_SENDER, "late_sender", "late sender"},
    [PATTERN_WRONG_ORDER] = {WAIT_LATE_SENDER, "wrong_order", "wrong order"},
    [PATTERN_WINDOW_LOCK] = {WAIT_LATE_SENDER, "window_lock", "window lock"},
    [PATTERN_LATE_RECEIVER] = {WAIT_LATE_RECEIVER, "late_receiver", "late receiver"},
    [PATTERN_COLLECTIVE] = {WAIT_COLLECTIVE, "collective", "collective"},
    [PATTERN_COMM_CREATION] = {WAIT_COLLECTIVE, "communicator", "communicator"},
    [PATTERN_FENCE] = {WAIT_COLLECTIVE, "fence", "fence"},
    [PATTERN_OPENMP_BARRIER] = {WAIT_OPENMP_BARRIER, "openmp_barrier", "OMP barrier"},
    [PATTERN_OPENMP_IDLE] = {WAIT_OPENMP_BARRIER, "openmp_idle", "idle threads"},
    [PATTERN_OPENMP_LOCK] = {WAIT_OPENMP_BARRIER, "openmp_lock", "OMP lock"},
    [PATTERN_START_OR_END] = {WAIT_COLLECTIVE, "", ""}};

/* A location's calls are sorted from the last to the first. In a candidate, `left` is the end of
 * the wait, `origin` its cause, `call` its pattern and `detail` what it meets. */
enum {
    OVERTAKEN = PATTERN_COUNT + 1 /* in the place of a pattern; `time` is when it was sent */
};

static struct occurrence *add_candidate(struct waits *waits, const struct occurrence *waiter,
                                        uint32_t cause)
{
    struct occurrence *candidate = sorter_add(&waits->candidates);
    *candidate = (struct occurrence){.key = {waiter->location, 0, ~waiter->entered, cause},
                                     .entered = waiter->entered,
                                     .location = waiter->location,
                                     .node = waiter->node,
                                     .site = waiter->site,
                                     .origin = cause};
    return candidate;
}

void waits_depend(struct waits *waits, const struct occurrence *waiter, struct dependency on)
{
    uint64_t until = MIN_OF(on.ready, waiter->left);
    bool is_start = on.pattern == PATTERN_START_OR_END && waiter->entered == waiter->left;
    if (until <= waiter->entered && !is_start)
        return;
    struct occurrence *candidate = add_candidate(waits, waiter, on.cause);
    candidate->left = MAX_OF(until, waiter->entered);
    candidate->call = on.pattern;
    candidate->detail = on.meets;
}

void waits_note_overtaken(struct waits *waits, const struct occurrence *receive, uint64_t sent)
{
    struct occurrence *candidate = add_candidate(waits, receive, NONE);
    candidate->call = OVERTAKEN;
    candidate->time = sent;
}

static void count(struct waits *waits, uint32_t rank, const struct stall *stall,
                  struct call_sites *sites)
{
    uint64_t ticks = stall->until - stall->from;
    enum wait_kind kind = wait_patterns[stall->pattern].kind;
    struct wait_place *place = &BUFFER_ITEMS(&waits->places, struct wait_place)[stall->place];
    waits->ticks[kind] += ticks;
    waits->pattern_ticks[stall->pattern] += ticks;
    place->ticks[stall->pattern] += ticks;
    if (place->site != NONE)
        call_site_at(sites, place->site)->waiting_ticks += ticks;

    size_t ranks = BUFFER_COUNT(&place->ranks, struct rank_ticks);
    ranks -= ranks > 0 && BUFFER_ITEMS(&place->ranks, struct rank_ticks)[ranks - 1].rank == rank;
    struct rank_ticks *own = must_have(buffer_slot(&place->ranks, ranks, sizeof *own));
    *own = (struct rank_ticks){rank, own->ticks + (double)ticks};

    bool is_wrong_order = stall->pattern == PATTERN_WRONG_ORDER;
    enum wait_pattern pattern = is_wrong_order ? PATTERN_LATE_SENDER : stall->pattern;
    uint32_t culprit =
        kind == WAIT_OPENMP_BARRIER ? NONE : trace_rank_at(waits->trace, stall->cause);
    struct wait *sum =
        FIND_OR_ADD(&waits->list, &waits->positions,
                    key_pair(place->node, (culprit + 1) * PATTERN_COUNT + pattern), struct wait);
    *sum = (struct wait){pattern, place->node, culprit, sum->ticks + ticks,
                         sum->wrong_order_ticks + (is_wrong_order ? ticks : 0)};
}

/* What the later calls of a location have shown. */
struct later {
    uint64_t first_wait, first_sent;
};

static void add_stall(struct waits *waits, const struct occurrence *candidate, uint64_t from,
                      struct later *later, struct history *history, struct call_sites *sites)
{
    const struct selection *selection = waits->selection;
    uint64_t until = MIN_OF(candidate->left, later->first_wait);
    struct stall stall = {MAX_OF(from, selection->from),
                          MIN_OF(until, selection->to),
                          candidate->origin,
                          0,
                          candidate->detail,
                          candidate->call};
    if (stall.until < stall.from + (stall.pattern != PATTERN_START_OR_END))
        return;
    if (stall.pattern == PATTERN_LATE_SENDER && later->first_sent < until)
        stall.pattern = PATTERN_WRONG_ORDER;
    later->first_wait = from;

    struct wait_place *place =
        FIND_OR_ADD(&waits->places, &waits->place_positions,
                    key_pair(candidate->node, candidate->site), struct wait_place);
    place->node = candidate->node;
    place->site = candidate->site;
    stall.place = (uint32_t)(place - waits_place(waits, 0));
    TAPE_ADD(&history->stalls, struct stall) = stall;
    uint32_t rank = trace_rank_at(waits->trace, candidate->location);
    if (stall.pattern != PATTERN_START_OR_END && selection->ranks[rank])
        count(waits, rank, &stall, sites);
}

/* Of each kind only the longest wait counts, and only where it outlasts the kinds before it. */
static void settle_call(struct waits *waits, struct later *later, struct history *history,
                        struct call_sites *sites)
{
    struct occurrence longest[WAIT_KIND_COUNT];
    unsigned kinds = 0;
    uint64_t first_sent = later->first_sent;
    const struct occurrence *next = sorter_peek(&waits->candidates);
    uint32_t location = next->location;
    uint64_t entered = next->entered;
    for (; next && next->location == location && next->entered == entered;
         sorter_take(&waits->candidates), next = sorter_peek(&waits->candidates)) {
        if (next->call == OVERTAKEN) {
            first_sent = MIN_OF(first_sent, next->time);
            continue;
        }
        enum wait_kind kind = wait_patterns[next->call].kind;
        if (!(kinds >> kind & 1) || next->left > longest[kind].left)
            longest[kind] = *next;
        kinds |= 1U << kind;
    }
    for (unsigned kind = WAIT_KIND_COUNT; kind-- > 0;) {
        uint64_t from = entered;
        for (unsigned before = 0; kinds >> kind & 1 && before < kind; before++)
            from = kinds >> before & 1 ? MAX_OF(from, longest[before].left) : from;
        if (kinds >> kind & 1)
            add_stall(waits, &longest[kind], from, later, history, sites);
    }
    later->first_sent = first_sent;
}

static int by_ticks(const void *a, const void *b)
{
    uint64_t first = ((const struct wait *)a)->ticks;
    uint64_t second = ((const struct wait *)b)->ticks;
    return (first < second) - (first > second);
}

void waits_conclude(struct waits *waits, struct history *history, struct call_sites *sites)
{
    for (uint32_t location = 0; location < trace_count_locations(waits->trace); location++) {
        struct later later = {UINT64_MAX, UINT64_MAX};
        history->lanes[location].first_stall = history->stalls.count;
        for (const struct occurrence *next;
             (next = sorter_peek(&waits->candidates)) && next->location == location;)
            settle_call(waits, &later, history, sites);
        history->lanes[location].end_stall = history->stalls.count;
    }
    sorter_release(&waits->candidates);
    map_release(&waits->positions);
    map_release(&waits->place_positions);
    SORT(&waits->list, struct wait, by_ticks);
}
