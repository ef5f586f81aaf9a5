/* The pass over a trace's events. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_PASS_H
#define PAPITRACE_TOOLS_ANALYSIS_PASS_H

#include "analysis/analysis.h"

/* Reads the locations from `first` up to `end`, which must be those of whole ranks. */
void pass_read(struct analysis *analysis, uint32_t first, uint32_t end);

#endif
