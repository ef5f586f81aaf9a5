/* A part of the index as JSON of bounded size. page/series.js reads it.
 *
 * What does not fit is summed, so that the totals of the whole part stay exact. First the intervals
 * of a series that lie within one bin of time become one. If there are too many series even so, the
 * lightest are pooled over all ranks. */
#ifndef PAPITRACE_TOOLS_COMMANDS_VIEW_EXCERPT_H
#define PAPITRACE_TOOLS_COMMANDS_VIEW_EXCERPT_H

#include "commands/view/collect.h"

struct query {
    double from, to;
    const bool *ranks;

    /* If set: only visits to these, with those just before and after the range. For searching. */
    const bool *regions;
    size_t records_max, bytes_max;
};

/* A text, to be freed. */
char *excerpt_of(const struct viewed *viewed, const struct query *query);

#endif
