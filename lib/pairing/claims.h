/* Decides for a whole job which exchanges of each channel have all their partners.
 *
 * Each end claims a range of numbers. In the head they count from the start of the run. In the tail
 * a collective's do too, and a message's count back from the last one of its end; the sums of both
 * ends' tags say by how much those differ. What all claims share is kept. */
#ifndef PAPITRACE_PAIRING_CLAIMS_H
#define PAPITRACE_PAIRING_CLAIMS_H

#include "job/crew.h"
#include "pairing/exchanges.h"

struct claim {
    uint64_t comm_key;
    uint32_t from, to; /* world ranks, or both UINT32_MAX for all members */
    uint32_t bucket;
    uint32_t is_range; /* else it has the sums of a whole run's bucket */
    uint64_t tag;
    uint32_t part, kind;

    int64_t first, end; /* the exchanges whose numbers are certain */
    uint64_t present;   /* all those from `first` on */
    uint64_t members, claimants;
    struct tag_sums sums;
    uint64_t is_unsure;
};

struct claims {
    struct buffer open;            /* of struct claim */
    uint32_t first_rank, end_rank; /* of the ranks whose claims have been added */
    struct buffer verdicts;
    struct map verdict_positions;
    bool has_doubts; /* messages were left out only because they could not be numbered */
    bool failed;
};

/* Collective. Afterwards every member knows the verdicts. */
void claims_settle(struct claims *claims, const struct crew *crew);

/* Narrows the claim's `first` and `end` to what is to be kept. */
void claims_apply(const struct claims *claims, struct claim *claim);
void claims_release(struct claims *claims);

#endif
