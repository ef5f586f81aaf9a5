/* Takes an analysis's totals from the profile, which covers the whole run. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_TOTALS_H
#define PAPITRACE_TOOLS_ANALYSIS_TOTALS_H

#include "analysis/analysis.h"
#include "analysis/profile_file.h"

/* Must be called for every rank in turn, selected or not. */
void totals_add_rank(struct analysis *analysis, struct profile_file *file, uint32_t rank);

#endif
