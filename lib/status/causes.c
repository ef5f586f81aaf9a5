#include "status/causes.h"

#include "base/text.h"
#include "job/rank_list.h"
#include "journal/members.h"

#include <stdlib.h>

enum {
    CAUSES_OF_A_KIND_MAX = 3,
    CYCLE_STEPS_SHOWN = 16,
    GATHERINGS_SHOWN = 3
};

const char *causes_name_comm(const struct survey *survey, uint64_t key, char out[COMM_TEXT_MAX])
{
    const struct known_comm *comm = survey_comm(survey, key);
    if (comm && comm->name[0]) {
        bool is_mpis = strncmp(comm->name, "MPI_COMM_", strlen("MPI_COMM_")) == 0;
        text_format(out, COMM_TEXT_MAX, is_mpis ? "%s" : "\"%s\"", comm->name);
        return out;
    }
    uint64_t size = MAX_OF(members_count(survey_members(survey, key)), UINT64_C(1));
    text_format(out, COMM_TEXT_MAX, "unnamed communicator #%04x of %llu rank%s",
                (unsigned)(key & UINT16_MAX), (unsigned long long)size, size > 1 ? "s" : "");
    return out;
}

static size_t count_of_kind(const struct buffer *causes, const char *kind)
{
    size_t count = 0;
    for (size_t i = 0; i < BUFFER_COUNT(causes, struct cause); i++)
        count += strcmp(BUFFER_ITEMS(causes, struct cause)[i].kind, kind) == 0;
    return count;
}

/* NULL if there are enough of that kind. */
static struct cause *add(struct buffer *causes, const char *kind)
{
    struct cause *cause = count_of_kind(causes, kind) < CAUSES_OF_A_KIND_MAX
                              ? BUFFER_PUSH(causes, struct cause)
                              : NULL;
    if (cause)
        cause->kind = kind;
    return cause;
}

#define SAY(cause, ...) text_append((cause)->text, sizeof(cause)->text, __VA_ARGS__)

/* The one unreceived message that the wait could have been meant for, or NULL. */
static const struct offer *only_candidate(const struct diagnosis *diagnosis, uint32_t own,
                                          const struct pending *wait, bool on_same_comm)
{
    const struct rank_state *rank = &diagnosis->ranks[own];
    const struct offer *found = NULL;
    for (size_t i = 0; i < rank->offer_count; i++) {
        const struct offer *offer =
            &BUFFER_ITEMS(&diagnosis->offers, struct offer)[rank->first_offer + i];
        if (offer->left == 0 || (wait->peer != NO_RANK && offer->from != wait->peer) ||
            (offer->comm_key == wait->comm_key) != on_same_comm)
            continue;
        if (!offer->tag || (found && found->tag != offer->tag))
            return NULL;
        found = found ? found : offer;
    }
    return found;
}

static void find_near_miss(const struct diagnosis *diagnosis, uint32_t own,
                           const struct pending *wait, struct buffer *causes)
{
    char wanted[COMM_TEXT_MAX];
    char other[COMM_TEXT_MAX];
    causes_name_comm(diagnosis->survey, wait->comm_key, wanted);
    const struct offer *offer = only_candidate(diagnosis, own, wait, true);
    struct cause *cause = offer && wait->tag ? add(causes, "tag") : NULL;
    if (cause)
        SAY(cause,
            "The tags differ: rank %u waits for tag %u on %s, but the only message that rank %u "
            "has for it there has tag %u.",
            own, wait->tag - 1, wanted, offer->from, offer->tag - 1);
    offer = offer ? NULL : only_candidate(diagnosis, own, wait, false);
    cause = offer && (!wait->tag || wait->tag == offer->tag) ? add(causes, "communicator") : NULL;
    if (cause)
        SAY(cause,
            "The communicators differ: rank %u waits for a message on %s, but rank %u has sent "
            "it on %s.",
            own, wanted, offer->from, causes_name_comm(diagnosis->survey, offer->comm_key, other));
}

static void find_near_misses(const struct diagnosis *diagnosis, struct buffer *causes)
{
    for (uint32_t own = 0; own < diagnosis->rank_count; own++) {
        const struct rank_state *rank = &diagnosis->ranks[own];
        for (size_t i = 0; rank->is_waiting && rank->is_stuck && i < rank->standing->wait_count;
             i++)
            if (rank->waits[i].kind == AWAITS_RECEIVE && !rank->waits[i].is_met)
                find_near_miss(diagnosis, own, &rank->waits[i], causes);
    }
}

struct step {
    uint32_t next; /* the stuck rank that this one waits for */
    const struct pending *wait;
    uint32_t walk; /* 1 + the rank from which it was reached first */
};

static void say_gathering(const struct diagnosis *diagnosis, const struct pending *wait,
                          struct cause *cause)
{
    struct rank_list inside = {0};
    const char *call = "";
    for (uint32_t own = 0; own < diagnosis->rank_count; own++) {
        const struct rank_state *rank = &diagnosis->ranks[own];
        for (size_t i = 0; rank->waits && i < rank->standing->wait_count; i++) {
            if (pending_is_collective(&rank->waits[i]) &&
                rank->waits[i].gathering == wait->gathering) {
                rank_list_add(&inside, own);
                call = rank->standing->call;
                break;
            }
        }
    }
    char ranks[RANK_LIST_TEXT_MAX];
    char comm[COMM_TEXT_MAX];
    SAY(cause, "%s %s in %s on %s", rank_list_text(&inside, ranks), inside.count > 1 ? "are" : "is",
        call, causes_name_comm(diagnosis->survey, wait->comm_key, comm));
}

/* False unless every rank of the cycle is in a collective. */
static bool say_collectives(const struct diagnosis *diagnosis, const struct step *steps,
                            uint32_t start, struct buffer *causes)
{
    bool share_comm = true;
    uint32_t rank = start;
    do {
        if (!pending_is_collective(steps[rank].wait))
            return false;
        share_comm &= steps[rank].wait->comm_key == steps[start].wait->comm_key;
    } while ((rank = steps[rank].next) != start);
    struct cause *cause = add(causes, "collectives");
    if (!cause)
        return true;
    SAY(cause, share_comm ? "The ranks are in different collectives: "
                          : "The ranks are in collectives on different communicators: ");
    for (size_t shown = 0; shown < GATHERINGS_SHOWN && (shown == 0 || rank != start); shown++) {
        SAY(cause, "%s", shown > 0 ? "; " : "");
        say_gathering(diagnosis, steps[rank].wait, cause);
        rank = steps[rank].next;
    }
    SAY(cause, rank == start ? "." : "; and so on.");
    return true;
}

static void say_cycle(const struct diagnosis *diagnosis, const struct step *steps, uint32_t member,
                      struct buffer *causes)
{
    uint32_t start = member;
    size_t length = 1;
    for (uint32_t rank = steps[member].next; rank != member; rank = steps[rank].next, length++)
        start = MIN_OF(start, rank);
    struct cause *cause =
        say_collectives(diagnosis, steps, start, causes) ? NULL : add(causes, "cycle");
    if (!cause)
        return;
    SAY(cause, "The ranks wait in a cycle: %u waits for %u", start, steps[start].next);
    bool may_be_passing = false;
    uint32_t rank = start;
    for (size_t i = 0; i < length; i++, rank = steps[rank].next) {
        const struct standing *standing = diagnosis->ranks[rank].standing;
        may_be_passing |=
            steps[rank].wait->kind == AWAITS_SEND && !standing->is_running && standing->seconds < 1;
        if (i > 0 && (i < CYCLE_STEPS_SHOWN || i + 1 == length))
            SAY(cause, ", %u for %u", rank, steps[rank].next);
        else if (i == CYCLE_STEPS_SHOWN)
            SAY(cause, ", and so on");
    }
    SAY(cause, may_be_passing
                   ? ". That is a deadlock, unless the job died just before MPI buffered a send."
                   : ". That is a deadlock.");
}

/* The collective in which a rank is stuck, or NULL. */
static const struct pending *collective_of(const struct diagnosis *diagnosis, uint32_t own)
{
    const struct rank_state *rank = &diagnosis->ranks[own];
    return rank->is_waiting && rank->is_stuck && pending_is_collective(rank->waits) ? rank->waits
                                                                                    : NULL;
}

static bool lacks(const struct diagnosis *diagnosis, const struct pending *wait, uint32_t member)
{
    const struct buffer *missing = &diagnosis_gathering(diagnosis, wait)->missing;
    for (size_t i = 0; i < BUFFER_COUNT(missing, uint32_t); i++)
        if (BUFFER_ITEMS(missing, uint32_t)[i] == member)
            return true;
    return false;
}

/* Two collectives that wait for each other may lie off the cycles that were followed. */
static void find_crossed_collectives(const struct diagnosis *diagnosis, struct step *steps,
                                     struct buffer *causes)
{
    const struct pending *first = NULL;
    for (uint32_t own = 0, other = 0; own < diagnosis->rank_count; own++) {
        const struct pending *wait = collective_of(diagnosis, own);
        if (wait && !first) {
            first = wait;
            other = own;
        } else if (wait && wait->gathering != first->gathering && lacks(diagnosis, first, own) &&
                   lacks(diagnosis, wait, other)) {
            steps[other] = (struct step){own, first, 0};
            steps[own] = (struct step){other, wait, 0};
            say_collectives(diagnosis, steps, other, causes);
            return;
        }
    }
}

static void find_dead_ends(const struct diagnosis *diagnosis, struct buffer *causes)
{
    struct step *steps = calloc(diagnosis->rank_count + 1, sizeof *steps);
    causes->failed |= !steps;
    for (uint32_t start = 0; steps && start < diagnosis->rank_count; start++) {
        uint32_t rank = start;
        for (; rank != NO_RANK && diagnosis->ranks[rank].is_stuck && !steps[rank].walk;
             rank = steps[rank].next) {
            steps[rank].walk = start + 1;
            uint32_t next = steps[rank].next =
                diagnosis_stuck_partner(diagnosis, rank, &steps[rank].wait);
            bool is_gone = next != NO_RANK && diagnosis->ranks[next].is_gone;
            struct cause *cause = is_gone ? add(causes, "gone") : NULL;
            if (cause)
                SAY(cause, "Rank %u waits for rank %u, which has %s.", rank, next,
                    diagnosis->ranks[next].standing->has_ended ? "ended" : "died");
        }
        if (rank != NO_RANK && steps[rank].walk == start + 1)
            say_cycle(diagnosis, steps, rank, causes);
    }
    if (steps && count_of_kind(causes, "collectives") == 0)
        find_crossed_collectives(diagnosis, steps, causes);
    free(steps);
}

/* That some ranks wait for others is normal. It is a cause only if those are the few. */
static void find_stragglers(const struct diagnosis *diagnosis, struct buffer *causes)
{
    struct rank_list waiting = {0};
    struct rank_list busy = {0};
    const struct standing *last = NULL;
    for (uint32_t own = 0; own < diagnosis->rank_count; own++) {
        const struct rank_state *rank = &diagnosis->ranks[own];
        if (rank->is_stuck || !rank->standing)
            continue;
        if (!rank->is_waiting && rank->standing->wait_count > 0 &&
            !strstr(rank->standing->place, "polling with"))
            return; /* messages are moving */
        rank_list_add(rank->is_waiting ? &waiting : &busy, own);
        last = rank->is_waiting ? last : rank->standing;
    }
    struct cause *cause = last && busy.count <= waiting.count ? add(causes, "computing") : NULL;
    if (!cause)
        return;
    char ranks[RANK_LIST_TEXT_MAX];
    bool is_one = busy.count == 1;
    SAY(cause, "Only %s %s still computing", rank_list_text(&busy, ranks),
        last->is_running ? (is_one ? "is" : "are") : (is_one ? "was" : "were"));
    if (is_one && last->place[0])
        SAY(cause, ", in %.400s", last->place);
    SAY(cause, ", with %s waiting for %s.", rank_list_text(&waiting, ranks),
        is_one ? "it" : "them");
}

struct buffer causes_of(const struct diagnosis *diagnosis)
{
    struct buffer causes = {0};
    find_near_misses(diagnosis, &causes);
    find_dead_ends(diagnosis, &causes);
    find_stragglers(diagnosis, &causes);
    return causes;
}
