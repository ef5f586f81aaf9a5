/* Works out from a survey which waits are already met, who is missing from each collective, and
 * which ranks can never go on. A rank that is not known to be waiting counts as free to. */
#ifndef PAPITRACE_STATUS_DIAGNOSIS_H
#define PAPITRACE_STATUS_DIAGNOSIS_H

#include "status/survey.h"

/* The members that are in one collective. */
struct gathering {
    uint64_t comm_key;
    uint64_t number; /* on its communicator, from 1 */
    const char *call;
    struct buffer missing; /* of uint32_t: world ranks, rising */
    bool can_complete;
};

struct rank_state {
    const struct standing *standing; /* of the thread that waits, or else the first; may be NULL */
    struct pending *waits;
    size_t first_offer, offer_count; /* those to this rank */
    bool is_waiting, waits_only_to_send;
    bool is_gone;  /* it has ended, or has died while others run */
    bool is_stuck; /* it is gone, or waits for ranks that are stuck */
};

/* Messages that no waiting receive has taken. */
struct offer {
    uint64_t comm_key;
    uint32_t from, to, bucket;
    uint32_t tag; /* plus 1, or 0 if they have several */
    uint64_t left;
};

struct diagnosis {
    struct survey *survey;
    uint32_t rank_count;
    struct rank_state *ranks;
    struct buffer offers;
    struct buffer gatherings;
    struct map gathering_positions;
    bool failed;
};

struct diagnosis diagnosis_of(struct survey *survey, uint32_t rank_count);

/* A stuck rank that keeps this one from going on, and the wait in which it does; or NO_RANK. */
uint32_t diagnosis_stuck_partner(const struct diagnosis *diagnosis, uint32_t own,
                                 const struct pending **cause);

static inline const struct gathering *diagnosis_gathering(const struct diagnosis *diagnosis,
                                                          const struct pending *wait)
{
    return &BUFFER_ITEMS(&diagnosis->gatherings, struct gathering)[wait->gathering];
}

static inline bool pending_is_collective(const struct pending *wait)
{
    return wait->kind == AWAITS_COLLECTIVE || wait->kind == AWAITS_POSTED_COLLECTIVE;
}

void diagnosis_release(struct diagnosis *diagnosis);

#endif
