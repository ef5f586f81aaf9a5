#include "pairing/claims.h"

#include <stdlib.h>

/* A message's end gets one only if it cannot keep all that it has. */
struct verdict {
    uint64_t key;
    int64_t first, end;
};

static uint64_t key_of(const struct claim *claim)
{
    uint64_t ends = hash_mix(hash_mix(1, claim->comm_key), (uint64_t)claim->from << 32 | claim->to);
    return hash_mix(ends, claim->tag << 8 | claim->part << 4 | claim->kind);
}

static int compare(const void *a, const void *b)
{
    const struct claim *sides[] = {a, b};
    uint64_t keys[2][4];
    for (size_t i = 0; i < 2; i++) {
        keys[i][0] = sides[i]->comm_key;
        keys[i][1] = (uint64_t)sides[i]->from << 32 | sides[i]->to;
        keys[i][2] = (uint64_t)sides[i]->bucket << 1 | sides[i]->is_range;
        keys[i][3] = sides[i]->tag << 8 | sides[i]->part << 4 | sides[i]->kind;
    }
    for (size_t i = 0; i < COUNT_OF(keys[0]); i++)
        if (keys[0][i] != keys[1][i])
            return keys[0][i] < keys[1][i] ? -1 : 1;
    return 0;
}

static void pronounce(struct claims *claims, const struct claim *claim, int64_t first, int64_t end)
{
    struct verdict verdict = {key_of(claim), first, MAX_OF(first, end)};
    buffer_append(&claims->verdicts, &verdict, sizeof verdict);
}

static void narrow(struct claims *claims, const struct claim *claim, int64_t first, int64_t end)
{
    if (first != claim->first || end != claim->first + (int64_t)claim->present)
        pronounce(claims, claim, first, end);
}

/* The receiver's numbers are the sender's plus `shift`. */
static void judge_ends(struct claims *claims, const struct claim *sends,
                       const struct claim *receives, int64_t shift)
{
    int64_t first = MAX_OF(sends->first + shift, receives->first);
    int64_t end = MIN_OF(sends->end + shift, receives->end);
    narrow(claims, sends, first - shift, end - shift);
    narrow(claims, receives, first, end);
}

/* Takes all claims on one bucket between two ranks, with the sums first. */
static void judge_bucket(struct claims *claims, const struct claim *claim, const struct claim *end)
{
    struct tag_sums under_way = {0};
    bool is_sure = true;
    for (; claim < end && !claim->is_range; claim++) {
        tag_sums_add(&under_way, claim->sums, claim->kind == SEQUENCE_SENDS ? 1 : UINT64_MAX);
        is_sure &= !claim->is_unsure;
    }
    uint64_t odd_tag = 0;
    is_sure &= tag_sums_single(under_way, &odd_tag);
    for (; claim < end; claim++) {
        bool has_partner = claim + 1 < end && claim[1].tag == claim->tag &&
                           claim[1].part == claim->part && claim[1].kind != claim->kind;
        bool is_in_tail = claim->part == PART_TAIL;
        claims->has_doubts |= has_partner && is_in_tail && !is_sure;
        if (has_partner && (is_sure || !is_in_tail)) {
            judge_ends(claims, claim, claim + 1,
                       is_in_tail && claim->tag == odd_tag ? (int64_t)under_way.count : 0);
            claim++;
        } else {
            pronounce(claims, claim, 0, 0);
        }
    }
}

static bool is_same_bucket(const struct claim *first, const struct claim *second)
{
    return first->comm_key == second->comm_key && first->from == second->from &&
           first->to == second->to && first->bucket == second->bucket;
}

static bool covers(const struct claims *claims, uint32_t rank)
{
    return rank >= claims->first_rank && rank < claims->end_rank;
}

static void join_members(struct claim *joint, const struct claim *claim)
{
    joint->first = MAX_OF(joint->first, claim->first);
    joint->end = MIN_OF(joint->end, claim->end);
    joint->claimants += claim->claimants;
}

/* Judges the buckets whose two ends are both here, so that few claims travel up to the root. */
static void judge(struct claims *claims, bool is_final)
{
    struct claim *list = BUFFER_ITEMS(&claims->open, struct claim);
    size_t count = BUFFER_COUNT(&claims->open, struct claim);
    size_t kept = 0;
    if (count > 0)
        qsort(list, count, sizeof *list, compare);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && is_same_bucket(&list[start], &list[end]))
            end++;
        bool is_collective = list[start].kind >= SEQUENCE_COLLECTIVES;
        if (!is_collective &&
            (is_final || (covers(claims, list[start].from) && covers(claims, list[start].to)))) {
            judge_bucket(claims, list + start, list + end);
            continue;
        }
        for (size_t i = start; i < end; i++) {
            if (is_collective && kept > 0 && compare(&list[kept - 1], &list[i]) == 0)
                join_members(&list[kept - 1], &list[i]);
            else
                list[kept++] = list[i];
        }
    }
    claims->open.size = kept * sizeof *list;
    for (size_t i = 0; i < kept && is_final; i++)
        pronounce(claims, &list[i], list[i].first,
                  list[i].claimants == list[i].members ? list[i].end : list[i].first);
}

static void merge(void *context, struct cursor *message)
{
    struct claims *claims = context;
    uint32_t end_rank = (uint32_t)cursor_number(message);
    claims->end_rank = MAX_OF(claims->end_rank, end_rank);
    claims->has_doubts |= cursor_number(message) != 0;
    buffer_append_rest(&claims->open, cursor_bytes(message));
    buffer_append_rest(&claims->verdicts, cursor_bytes(message));
    claims->failed |= message->failed;
}

static void pack(void *context, struct buffer *message)
{
    struct claims *claims = context;
    judge(claims, false);
    buffer_put_number(message, claims->end_rank);
    buffer_put_number(message, claims->has_doubts);
    buffer_put_bytes(message, claims->open.data, claims->open.size);
    buffer_put_bytes(message, claims->verdicts.data, claims->verdicts.size);
    message->failed |= claims->failed || claims->open.failed || claims->verdicts.failed;
}

void claims_settle(struct claims *claims, const struct crew *crew)
{
    crew_reduce(crew, merge, pack, claims);
    if (crew->rank == 0) {
        judge(claims, true);
        claims->verdicts.failed |= claims->failed || claims->open.failed;
    }
    buffer_release(&claims->open);
    crew_broadcast(crew, &claims->verdicts);
    claims->failed |= claims->verdicts.failed;
    for (size_t i = 0; i < BUFFER_COUNT(&claims->verdicts, struct verdict); i++)
        claims->failed |= !map_put(&claims->verdict_positions,
                                   BUFFER_ITEMS(&claims->verdicts, struct verdict)[i].key, i + 1);
}

void claims_apply(const struct claims *claims, struct claim *claim)
{
    uint64_t position = map_get(&claims->verdict_positions, key_of(claim));
    if (!position)
        return;
    const struct verdict *verdict = &BUFFER_ITEMS(&claims->verdicts, struct verdict)[position - 1];
    bool keeps_any = verdict->end > verdict->first;
    claim->end = keeps_any ? verdict->end : claim->first;
    claim->first = keeps_any ? verdict->first : claim->first;
}

void claims_release(struct claims *claims)
{
    buffer_release(&claims->open);
    buffer_release(&claims->verdicts);
    map_release(&claims->verdict_positions);
}
