/* Runs the analysis, and files what it finds along the way in the viewer's index. */
#ifndef PAPITRACE_TOOLS_COMMANDS_VIEW_COLLECT_H
#define PAPITRACE_TOOLS_COMMANDS_VIEW_COLLECT_H

#include "analysis/analysis.h"
#include "commands/view/index.h"

#include <math.h>

struct viewed {
    struct analysis analysis; /* of the whole run, whatever part the page is for */
    struct trace_index index;
    struct rank_span *spans; /* by location: from MPI_Init to MPI_Finalize, where it has them */
    double from, to;         /* the part, in nanoseconds */
    const bool *ranks;       /* and its ranks */
    bool has_totals;         /* then the index has the series of the whole run */
};

/* Set the analysis's trace and selection, the part, and the index's grain first. */
void collect(struct viewed *viewed);

static inline double nanoseconds_of(const struct trace *trace, double ticks)
{
    return round(ticks * (1e9 / (double)trace->ticks_per_second));
}

static inline double nanoseconds_at(const struct trace *trace, uint64_t time)
{
    return nanoseconds_of(trace, (double)(int64_t)(time - trace->start));
}

#endif
