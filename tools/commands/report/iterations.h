/* One region in depth: how its visits differ from each other and over the run. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_ITERATIONS_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_ITERATIONS_H

#include "analysis/analysis.h"
#include "common/json.h"

/* Makes the analysis tell of that region's visits, and keeps that many of the slowest. A name that
 * the trace lacks is a usage error. */
struct iterations *iterations_follow(struct analysis *analysis, const char *name, size_t slowest);
void iterations_conclude(struct iterations *all);

uint32_t iterations_region(const struct iterations *all);
void iterations_as_text(const struct iterations *all);
void iterations_as_json(const struct iterations *all, struct json *json);

#endif
