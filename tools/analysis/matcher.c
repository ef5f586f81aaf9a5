#include "analysis/matcher.h"

#include "common/support.h"

#include <stdlib.h>

struct matcher {
    const struct trace *trace;
    struct waits *waits;
    struct communication *communication;
    struct buffer
        members; /* of struct occurrence: one collective's, by process, or one meeting's */
};

/* Negative if the first's object comes first. An exhausted side comes last. */
static int compare_objects(const struct occurrence *first, const struct occurrence *second)
{
    if (!first || !second)
        return first ? -1 : 1;
    for (size_t i = KEY_OBJECT; i <= KEY_CONTEXT; i++)
        if (first->key[i] != second->key[i])
            return first->key[i] < second->key[i] ? -1 : 1;
    return 0;
}

/* ---- Messages ---- */

/* A send that ended before its receive was posted has not waited for it. */
static void depend_on_message(struct matcher *matcher, const struct occurrence *send,
                              const struct occurrence *receive)
{
    uint64_t sent = send->key[KEY_TURN];
    uint64_t posted = receive->key[KEY_TURN];
    waits_depend(matcher->waits, receive,
                 (struct dependency){PATTERN_LATE_SENDER, send->origin, sent, NONE});
    if (receive->detail)
        return;
    if (sent < receive->amount)
        waits_note_overtaken(matcher->waits, receive, sent);
    if (posted < send->left)
        waits_depend(matcher->waits, send,
                     (struct dependency){PATTERN_LATE_RECEIVER, receive->origin, posted, NONE});
}

static void match_messages(struct matcher *matcher, struct sorter *sends, struct sorter *receives)
{
    for (;;) {
        const struct occurrence *send = sorter_peek(sends);
        const struct occurrence *receive = sorter_peek(receives);
        if (!send && !receive)
            return;
        int order = compare_objects(send, receive);
        send = order <= 0 ? send : NULL;
        receive = order >= 0 ? receive : NULL;
        bool is_probe = receive && receive->detail;
        if (send && receive)
            depend_on_message(matcher, send, receive);
        if (!is_probe)
            communication_take_message(matcher->communication, send, receive);
        if (send && !is_probe)
            sorter_take(sends);
        if (receive)
            sorter_take(receives);
    }
}

/* ---- Collectives ---- */

static const struct occurrence *later_of(const struct occurrence *a, const struct occurrence *b)
{
    return !a || (b && b->time > a->time) ? b : a;
}

static int by_process(const void *process, const void *member)
{
    uint32_t own = (uint32_t)(((const struct occurrence *)member)->key[KEY_ORDER] >> 32);
    return (*(const uint32_t *)process > own) - (*(const uint32_t *)process < own);
}

static const struct occurrence *member_of(const struct matcher *matcher, uint32_t process)
{
    return bsearch(&process, matcher->members.data,
                   BUFFER_COUNT(&matcher->members, struct occurrence), sizeof(struct occurrence),
                   by_process);
}

static void release(struct matcher *matcher, const struct occurrence *member,
                    const struct occurrence *by, bool meets_all)
{
    uint32_t comm = (uint32_t)member->key[KEY_OBJECT];
    if (by && by != member)
        waits_depend(
            matcher->waits, member,
            (struct dependency){PATTERN_COLLECTIVE, by->origin, by->time, meets_all ? comm : NONE});
    communication_take_collective(matcher->communication, member, by ? by->time : 0);
}

static void release_prefix(struct matcher *matcher, uint32_t comm)
{
    const struct id_list *group = trace_group_of_comm(matcher->trace, comm);
    const struct occurrence *latest = NULL;
    for (uint32_t place = 0; place < group->count; place++) {
        const struct occurrence *member =
            member_of(matcher, trace_member_of(matcher->trace, group, place));
        if (member)
            release(matcher, member, latest, false);
        latest = later_of(latest, member);
    }
}

static const struct occurrence *latest_neighbor(const struct matcher *matcher,
                                                const struct occurrence *member)
{
    const struct id_list *group = trace_group(matcher->trace, member->detail);
    const struct occurrence *latest = NULL;
    for (uint32_t place = 0; group && place < group->count; place++)
        latest =
            later_of(latest, member_of(matcher, trace_member_of(matcher->trace, group, place)));
    return latest;
}

static int by_arrival(const void *a, const void *b)
{
    const struct occurrence *first = a;
    const struct occurrence *second = b;
    if (first->time != second->time)
        return first->time < second->time ? -1 : 1;
    return (first->location < second->location) - (first->location > second->location);
}

/* If the neighbours are not known, a member can have waited only for one that came before it left.
 */
static void release_by_time(struct matcher *matcher, struct occurrence *members, size_t count)
{
    qsort(members, count, sizeof *members, by_arrival);
    for (size_t i = 0; i < count; i++) {
        size_t low = i;
        for (size_t high = count; high - low > 1;)
            *(members[(low + high) / 2].time <= members[i].left ? &low : &high) = (low + high) / 2;
        release(matcher, &members[i], &members[low], false);
    }
}

static void release_members(struct matcher *matcher)
{
    struct occurrence *members = BUFFER_ITEMS(&matcher->members, struct occurrence);
    size_t count = BUFFER_COUNT(&matcher->members, struct occurrence);
    enum shape shape = (uint8_t)members->key[KEY_ORDER];
    const struct occurrence *latest = NULL;
    const struct occurrence *root = NULL;
    for (const struct occurrence *member = members; member < members + count; member++) {
        latest = later_of(latest, member);
        root = member->key[KEY_ORDER] >> 32 == member->detail ? member : root;
    }
    if (shape == SHAPE_PREFIX)
        release_prefix(matcher, (uint32_t)members->key[KEY_OBJECT]);
    else if (shape == SHAPE_UNKNOWN)
        release_by_time(matcher, members, count);
    for (const struct occurrence *member = members; member < members + count; member++) {
        if (shape == SHAPE_NEIGHBORS)
            release(matcher, member, latest_neighbor(matcher, member), false);
        else if (shape == SHAPE_FROM_ROOT && root)
            release(matcher, member, root, false);
        else if (shape == SHAPE_TO_ROOT && root)
            release(matcher, member, member == root ? latest : NULL, false);
        else if (shape != SHAPE_PREFIX && shape != SHAPE_UNKNOWN)
            release(matcher, member, latest, true);
    }
}

static void match_collectives(struct matcher *matcher, struct sorter *list)
{
    for (const struct occurrence *next = sorter_peek(list); next;) {
        struct occurrence first = *next;
        buffer_clear(&matcher->members);
        for (; next && compare_objects(&first, next) == 0 &&
               next->key[KEY_TURN] == first.key[KEY_TURN];
             next = sorter_peek(list)) {
            *PUSH(&matcher->members, struct occurrence) = *next;
            sorter_take(list);
        }
        release_members(matcher);
    }
}

/* ---- Meetings and locks ---- */

/* None leaves a meeting before all have come, so they are told apart by time. That needs no count,
 * which a gap or a filter would spoil. */
static void match_meetings(struct matcher *matcher, struct sorter *list)
{
    uint64_t *last_met = allocate(trace_count_locations(matcher->trace), sizeof *last_met);
    uint64_t number = 0;
    for (const struct occurrence *next = sorter_peek(list); next;) {
        struct occurrence latest = *next;
        uint64_t end = next->left;
        buffer_clear(&matcher->members);
        for (number++;
             next && compare_objects(&latest, next) == 0 && last_met[next->location] != number &&
             next->entered <= MAX_OF(end, latest.entered);
             next = sorter_peek(list)) {
            last_met[next->location] = number;
            end = MAX_OF(end, next->left);
            *PUSH(&matcher->members, struct occurrence) = latest = *next;
            sorter_take(list);
        }
        struct dependency on = {(enum wait_pattern)(latest.key[KEY_OBJECT] >> 32), latest.location,
                                latest.entered, latest.detail};
        for (size_t i = 0; i + 1 < BUFFER_COUNT(&matcher->members, struct occurrence); i++)
            waits_depend(matcher->waits, &BUFFER_ITEMS(&matcher->members, struct occurrence)[i],
                         on);
    }
    free(last_met);
}

/* The calls that took a lock and gave it back. A `left` of 0 stands for none. */
struct epoch {
    struct occurrence calls[2];
};

static bool is_of_window(const struct occurrence *call)
{
    return call->key[KEY_OBJECT] >> 32 == PATTERN_WINDOW_LOCK;
}

/* OpenMP counts a lock's turns, but may report a release only after the next acquisition. */
static void depend_on_holder(struct matcher *matcher, const struct occurrence *waiter,
                             const struct occurrence *unlock, uint64_t ready)
{
    if (waiter->left > 0 && unlock->left > 0 && unlock->location != waiter->location &&
        (!is_of_window(unlock) || waiter->left >= unlock->entered))
        waits_depend(matcher->waits, waiter,
                     (struct dependency){(enum wait_pattern)(unlock->key[KEY_OBJECT] >> 32),
                                         unlock->location, ready, NONE});
}

/* Turns at a window are ordered by their ends. A holder may return from its unlock only after the
 * next has, so the earlier of two may be the one that waited. */
static void match_locks(struct matcher *matcher, struct sorter *list)
{
    struct epoch present = {0};
    struct epoch last = {0};
    struct epoch last_exclusive = {0};
    for (const struct occurrence *next; (next = sorter_peek(list)); sorter_take(list)) {
        bool gives_back = next->key[KEY_ORDER] & 1;
        if (compare_objects(&present.calls[0], next) != 0)
            last = last_exclusive = present = (struct epoch){{*next}};
        const struct epoch *rival = next->detail ? &last_exclusive : &last;
        depend_on_holder(matcher, next, &rival->calls[1], rival->calls[1].left);
        present.calls[gives_back] = *next;
        for (size_t i = 0; gives_back && is_of_window(next) && rival->calls[1].left > 0 && i < 2;
             i++)
            depend_on_holder(matcher, &rival->calls[i], next, next->entered);
        last = gives_back ? present : last;
        last_exclusive = gives_back && !next->detail ? present : last_exclusive;
    }
}

void matcher_run(struct ends *ends, struct waits *waits, struct communication *communication)
{
    struct matcher matcher = {waits->trace, waits, communication, {0}};
    match_messages(&matcher, &ends->lists[ENDS_SENDS], &ends->lists[ENDS_RECEIVES]);
    sorter_release(&ends->lists[ENDS_SENDS]);
    sorter_release(&ends->lists[ENDS_RECEIVES]);
    match_collectives(&matcher, &ends->lists[ENDS_COLLECTIVES]);
    match_meetings(&matcher, &ends->lists[ENDS_MEETINGS]);
    match_locks(&matcher, &ends->lists[ENDS_LOCKS]);
    for (size_t list = 0; list < ENDS_LIST_COUNT; list++)
        sorter_release(&ends->lists[list]);
    buffer_release(&matcher.members);
}
