/* Gives an analysis the totals of a trace's profile. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_TOTALS_H
#define PAPITRACE_TOOLS_ANALYSIS_TOTALS_H

#include "analysis/analysis.h"

/* The file must be open, and before its first process. */
void totals_add(struct analysis *analysis, struct profile_file *file);

#endif
