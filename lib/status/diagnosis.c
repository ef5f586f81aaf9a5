#include "status/diagnosis.h"

#include "journal/members.h"

#include <stdlib.h>

typedef void wait_visitor(struct diagnosis *diagnosis, const struct standing *standing,
                          struct pending *wait);

static void each_wait(struct diagnosis *diagnosis, wait_visitor *visit)
{
    const struct survey *survey = diagnosis->survey;
    struct pending *wait = BUFFER_ITEMS(&survey->waits, struct pending);
    for (size_t i = 0; i < survey_count(survey); i++)
        for (uint32_t n = 0; n < survey_standing(survey, i)->wait_count && !diagnosis->failed; n++)
            visit(diagnosis, survey_standing(survey, i), wait++);
}

static void find_speakers(struct diagnosis *diagnosis)
{
    const struct survey *survey = diagnosis->survey;
    size_t first_wait = 0;
    for (size_t i = 0; i < survey_count(survey); i++) {
        const struct standing *standing = survey_standing(survey, i);
        struct rank_state *rank = &diagnosis->ranks[standing->rank];
        if (!rank->standing || (rank->standing->wait_count == 0 && standing->wait_count > 0)) {
            rank->standing = standing;
            rank->waits = standing->wait_count > 0
                              ? &BUFFER_ITEMS(&survey->waits, struct pending)[first_wait]
                              : NULL;
        }
        first_wait += standing->wait_count;
    }
}

/* A blocking send gets its record only when it returns. */
static void count_blocking_send(struct diagnosis *diagnosis, const struct standing *standing,
                                struct pending *wait)
{
    if (wait->kind == AWAITS_SEND && !wait->is_posted)
        survey_add_flow(diagnosis->survey,
                        (struct flow){wait->comm_key, standing->rank, wait->peer,
                                      sequence_bucket(wait->tag - 1), tag_sums_of(wait->tag - 1)});
}

static int by_receiver(const void *a, const void *b)
{
    const struct offer *first = a;
    const struct offer *second = b;
    if (first->to != second->to)
        return first->to < second->to ? -1 : 1;
    return (first->from > second->from) - (first->from < second->from);
}

static void list_offers(struct diagnosis *diagnosis)
{
    const struct buffer *flows = &diagnosis->survey->flows;
    for (size_t i = 0; i < BUFFER_COUNT(flows, struct flow); i++) {
        const struct flow *flow = &BUFFER_ITEMS(flows, struct flow)[i];
        uint64_t tag = 0;
        bool has_one_tag = tag_sums_single(flow->under_way, &tag);
        if ((int64_t)flow->under_way.count > 0 && flow->to < diagnosis->rank_count)
            buffer_append(&diagnosis->offers,
                          &(struct offer){flow->comm_key, flow->from, flow->to, flow->bucket,
                                          has_one_tag ? (uint32_t)tag + 1 : 0,
                                          flow->under_way.count},
                          sizeof(struct offer));
    }
    struct offer *offers = BUFFER_ITEMS(&diagnosis->offers, struct offer);
    size_t count = BUFFER_COUNT(&diagnosis->offers, struct offer);
    if (count > 0)
        qsort(offers, count, sizeof *offers, by_receiver);
    for (size_t i = count; i-- > 0;) {
        diagnosis->ranks[offers[i].to].first_offer = i;
        diagnosis->ranks[offers[i].to].offer_count++;
    }
}

static struct offer *find_offer(const struct diagnosis *diagnosis, uint32_t from, uint32_t to,
                                const struct pending *wait)
{
    for (size_t i = 0; to < diagnosis->rank_count && i < diagnosis->ranks[to].offer_count; i++) {
        struct offer *offer =
            &BUFFER_ITEMS(&diagnosis->offers, struct offer)[diagnosis->ranks[to].first_offer + i];
        bool has_tag =
            offer->tag ? offer->tag == wait->tag : offer->bucket == sequence_bucket(wait->tag - 1);
        if (offer->left > 0 && offer->comm_key == wait->comm_key &&
            (from == NO_RANK || offer->from == from) && (wait->tag == 0 || has_tag))
            return offer;
    }
    return NULL;
}

static void meet_receive(struct diagnosis *diagnosis, const struct standing *standing,
                         struct pending *wait)
{
    struct offer *offer = wait->kind == AWAITS_RECEIVE
                              ? find_offer(diagnosis, wait->peer, standing->rank, wait)
                              : NULL;
    if (offer) {
        offer->left--;
        wait->is_met = true;
    }
}

static void meet_send(struct diagnosis *diagnosis, const struct standing *standing,
                      struct pending *wait)
{
    if (wait->kind == AWAITS_SEND)
        wait->is_met = !find_offer(diagnosis, standing->rank, wait->peer, wait);
}

static uint64_t started_by(const struct diagnosis *diagnosis, uint64_t comm_key, uint32_t rank)
{
    return map_get(&diagnosis->survey->collectives_started, survey_member_key(comm_key, rank));
}

static bool has_arrived(const struct diagnosis *diagnosis, const struct gathering *gathering,
                        uint32_t member)
{
    const struct rank_state *rank = &diagnosis->ranks[member];
    uint64_t started = started_by(diagnosis, gathering->comm_key, member);
    if (!rank->standing || started >= gathering->number)
        return true;
    if (rank->standing->has_ended)
        return strcmp(gathering->call, "MPI_Finalize") == 0;
    return started + 1 == gathering->number && rank->waits &&
           rank->waits->kind == AWAITS_COLLECTIVE && rank->waits->comm_key == gathering->comm_key &&
           strcmp(rank->standing->call, gathering->call) == 0;
}

static int by_rank(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void find_missing(struct diagnosis *diagnosis, struct gathering *gathering)
{
    struct buffer members = {0};
    members_expand(&members, survey_members(diagnosis->survey, gathering->comm_key),
                   diagnosis->rank_count);
    for (size_t i = 0; i < BUFFER_COUNT(&members, uint64_t); i++) {
        uint32_t member = (uint32_t)BUFFER_ITEMS(&members, uint64_t)[i];
        if (!has_arrived(diagnosis, gathering, member))
            buffer_append(&gathering->missing, &member, sizeof member);
    }
    if (gathering->missing.size > 0)
        qsort(gathering->missing.data, BUFFER_COUNT(&gathering->missing, uint32_t),
              sizeof(uint32_t), by_rank);
    diagnosis->failed |= members.failed || gathering->missing.failed;
    buffer_release(&members);
}

static void join_gathering(struct diagnosis *diagnosis, const struct standing *standing,
                           struct pending *wait)
{
    if (!pending_is_collective(wait))
        return;
    bool blocks = wait->kind == AWAITS_COLLECTIVE;
    struct gathering wanted = {.comm_key = wait->comm_key,
                               .number =
                                   started_by(diagnosis, wait->comm_key, standing->rank) + blocks,
                               .call = blocks ? standing->call : ""};
    uint64_t key = hash_mix(hash_mix(hash_text(wanted.call), wanted.comm_key), wanted.number);
    if (!map_get(&diagnosis->gathering_positions, key)) {
        struct gathering *added = BUFFER_PUSH(&diagnosis->gatherings, struct gathering);
        diagnosis->failed |=
            !added || !map_put(&diagnosis->gathering_positions, key,
                               BUFFER_COUNT(&diagnosis->gatherings, struct gathering));
        if (diagnosis->failed)
            return;
        *added = wanted;
        find_missing(diagnosis, added);
    }
    wait->gathering = (uint32_t)map_get(&diagnosis->gathering_positions, key) - 1;
    wait->is_met = diagnosis_gathering(diagnosis, wait)->missing.size == 0;
}

/* A send may have been buffered, so it counts only where nothing else explains the wait. */
static bool holds_up(const struct rank_state *rank, const struct pending *wait)
{
    return !wait->is_met &&
           (wait->kind != AWAITS_SEND || rank->waits_only_to_send || wait->suffices);
}

static void judge_waiting(const struct survey *survey, struct rank_state *rank)
{
    const struct standing *standing = rank->standing;
    size_t unmet = 0;
    rank->waits_only_to_send = true;
    for (size_t i = 0; rank->waits && i < standing->wait_count; i++) {
        unmet += !rank->waits[i].is_met;
        rank->waits_only_to_send &= rank->waits[i].is_met || rank->waits[i].kind == AWAITS_SEND;
    }
    rank->is_gone = standing && (standing->has_ended || survey_shows_death(survey, standing));
    rank->is_waiting =
        !rank->is_gone && unmet > 0 && standing->is_settled &&
        (!rank->waits->suffices || (unmet == standing->wait_count && !standing->unlisted));
    rank->is_stuck = rank->is_waiting || rank->is_gone;
}

static uint32_t first_of(const struct diagnosis *diagnosis, const struct buffer *ranks,
                         bool is_stuck)
{
    for (size_t i = 0; i < BUFFER_COUNT(ranks, uint32_t); i++)
        if (diagnosis->ranks[BUFFER_ITEMS(ranks, uint32_t)[i]].is_stuck == is_stuck)
            return BUFFER_ITEMS(ranks, uint32_t)[i];
    return NO_RANK;
}

/* One of the ranks that could answer the wait, which is stuck or not as asked; or NO_RANK. */
static uint32_t partner_in(const struct diagnosis *diagnosis, uint32_t own,
                           const struct pending *wait, bool is_stuck)
{
    if (pending_is_collective(wait))
        return first_of(diagnosis, &diagnosis_gathering(diagnosis, wait)->missing, is_stuck);
    if (wait->peer != NO_RANK)
        return wait->peer < diagnosis->rank_count &&
                       diagnosis->ranks[wait->peer].is_stuck == is_stuck
                   ? wait->peer
                   : NO_RANK;
    struct cursor members = survey_members(diagnosis->survey, wait->comm_key);
    for (uint64_t i = 0, member;
         i < diagnosis->rank_count && (member = members_at(members, i)) < diagnosis->rank_count;
         i++)
        if (member != own && diagnosis->ranks[member].is_stuck == is_stuck)
            return (uint32_t)member;
    return NO_RANK;
}

static bool can_be_answered(const struct diagnosis *diagnosis, uint32_t own,
                            const struct pending *wait)
{
    return pending_is_collective(wait) ? diagnosis_gathering(diagnosis, wait)->can_complete
                                       : partner_in(diagnosis, own, wait, false) != NO_RANK;
}

static bool can_go_on(const struct diagnosis *diagnosis, uint32_t own)
{
    const struct rank_state *rank = &diagnosis->ranks[own];
    bool needs_one = rank->waits->suffices || rank->waits_only_to_send;
    for (size_t i = 0; i < rank->standing->wait_count; i++)
        if (holds_up(rank, &rank->waits[i]) &&
            can_be_answered(diagnosis, own, &rank->waits[i]) == needs_one)
            return needs_one;
    return !needs_one;
}

/* All who wait begin as stuck, and are freed once those that they wait for are. */
static void find_stuck(struct diagnosis *diagnosis)
{
    struct gathering *gatherings = BUFFER_ITEMS(&diagnosis->gatherings, struct gathering);
    for (bool has_freed = true; has_freed;) {
        has_freed = false;
        for (size_t i = 0; i < BUFFER_COUNT(&diagnosis->gatherings, struct gathering); i++)
            gatherings[i].can_complete =
                first_of(diagnosis, &gatherings[i].missing, true) == NO_RANK;
        for (uint32_t own = 0; own < diagnosis->rank_count; own++) {
            struct rank_state *rank = &diagnosis->ranks[own];
            if (rank->is_waiting && rank->is_stuck && can_go_on(diagnosis, own)) {
                rank->is_stuck = false;
                has_freed = true;
            }
        }
    }
}

struct diagnosis diagnosis_of(struct survey *survey, uint32_t rank_count)
{
    struct diagnosis diagnosis = {.survey = survey,
                                  .rank_count = rank_count,
                                  .ranks = calloc(rank_count + 1, sizeof(struct rank_state))};
    diagnosis.failed = !diagnosis.ranks || survey->failed;
    if (diagnosis.failed)
        return diagnosis;
    find_speakers(&diagnosis);
    each_wait(&diagnosis, count_blocking_send);
    list_offers(&diagnosis);
    each_wait(&diagnosis, meet_receive);
    each_wait(&diagnosis, meet_send);
    each_wait(&diagnosis, join_gathering);
    diagnosis.failed |= survey->failed || diagnosis.offers.failed;
    for (uint32_t rank = 0; rank < rank_count; rank++)
        judge_waiting(survey, &diagnosis.ranks[rank]);
    if (!diagnosis.failed)
        find_stuck(&diagnosis);
    return diagnosis;
}

uint32_t diagnosis_stuck_partner(const struct diagnosis *diagnosis, uint32_t own,
                                 const struct pending **cause)
{
    const struct rank_state *rank = &diagnosis->ranks[own];
    for (size_t i = 0; rank->is_waiting && i < rank->standing->wait_count; i++) {
        *cause = &rank->waits[i];
        if (holds_up(rank, *cause) && !can_be_answered(diagnosis, own, *cause))
            return partner_in(diagnosis, own, *cause, true);
    }
    return NO_RANK;
}

void diagnosis_release(struct diagnosis *diagnosis)
{
    for (size_t i = 0; i < BUFFER_COUNT(&diagnosis->gatherings, struct gathering); i++)
        buffer_release(&BUFFER_ITEMS(&diagnosis->gatherings, struct gathering)[i].missing);
    buffer_release(&diagnosis->gatherings);
    map_release(&diagnosis->gathering_positions);
    buffer_release(&diagnosis->offers);
    free(diagnosis->ranks);
}
