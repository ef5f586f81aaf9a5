/* The sentences around a report's findings. Both lists are of char *. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_SUMMARY_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_SUMMARY_H

#include "analysis/analysis.h"

/* Where the time went. */
struct buffer summary_of(const struct analysis *analysis);

/* What the figures miss, what tracing cost, and last the tracer's own notices. */
struct buffer notes_of(const struct analysis *analysis);

#endif
