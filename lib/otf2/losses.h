/* What the unified definitions show to be missing from a trace. */
#ifndef PAPITRACE_OTF2_LOSSES_H
#define PAPITRACE_OTF2_LOSSES_H

#include "otf2/definitions.h"

struct losses {
    bool cut_short;
    bool stopped_early;
    bool damaged;
    bool lacks_ranks;
    bool shares_locations; /* threads that came and went have only one */
    bool lost_ranks;       /* other than by being switched off */
    uint64_t incomplete;   /* of enum incomplete_flag */
    uint64_t interrupted_calls, calls_after_stop, unknown_records;
    uint64_t fewest_clock_syncs;
    uint64_t clock_error_ns;
};

struct losses losses_of(const struct definitions *definitions);

/* Raises a notice for each loss. A running job has already spoken of ranks without a journal. */
void losses_report(const struct definitions *definitions, bool after_the_run);

#endif
