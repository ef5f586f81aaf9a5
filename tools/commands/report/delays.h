/* The findings about work that keeps other ranks or threads waiting. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_DELAYS_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_DELAYS_H

#include "analysis/analysis.h"

void delays_find(const struct analysis *analysis, struct buffer *findings);

/* The waiting that each region has caused, in ticks. To be freed. */
double *delays_by_region(const struct analysis *analysis);

#endif
