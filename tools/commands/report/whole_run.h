/* The parts of a report that only a profile can give: the run's shape, and message sizes. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_WHOLE_RUN_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_WHOLE_RUN_H

#include "analysis/analysis.h"
#include "common/json.h"

/* Without a profile the first prints nothing, and the second gives null and an empty list. `top` is
 * the most rows in a list. */
void whole_run_as_text(const struct analysis *analysis, size_t top);
void whole_run_as_json(const struct analysis *analysis, size_t top, struct json *json);

#endif
