/* Shares the pass among processes. Each reads a stretch of ranks, and the first merges their
 * results in the ranks' order, so the outcome does not depend on how many there were. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_READERS_H
#define PAPITRACE_TOOLS_ANALYSIS_READERS_H

#include "analysis/analysis.h"

/* Returns only in the first of them. */
void readers_read(struct analysis *analysis);

#endif
