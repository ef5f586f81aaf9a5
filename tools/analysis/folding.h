/* The call tree and the sampled stacks as one list of paths, as flame graphs take them. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_FOLDING_H
#define PAPITRACE_TOOLS_ANALYSIS_FOLDING_H

#include "analysis/analysis.h"

/* Paths that differ only in their addresses read the same, and so share a line. */
struct folded_line {
    char *path; /* with semicolons between its names */
    double weight;
};

/* Of struct folded_line. `quantity` is a counter's exclusive one, or EXCLUSIVE for nanoseconds.
 * The trace's regions are renamed to fit in a path, so call this last. */
struct buffer folded_lines_of(const struct analysis *analysis, size_t quantity);
void folded_lines_release(struct buffer *lines);

#endif
