/* Carries what one process has read of a trace to the first, in pieces of bounded size. All run the
 * same program, so structs travel as they are. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_PARTIAL_H
#define PAPITRACE_TOOLS_ANALYSIS_PARTIAL_H

#include "analysis/analysis.h"

struct partial {
    struct analysis *analysis;
    bool is_first;
    uint32_t first, end; /* the locations that this process has read */
    uint64_t stage;      /* of the piece that is to be sent, or that came last */
    uint64_t steps_sent;
    struct buffer nodes,
        sites; /* of uint32_t: the first's numbers for those of the present sender */
};

/* These are for crew_collect. */
bool partial_next_piece(void *context, struct buffer *piece);
void partial_take_piece(void *context, const struct buffer *piece);

void partial_release(struct partial *partial);

#endif
