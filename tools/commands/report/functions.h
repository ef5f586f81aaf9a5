/* The part of a report that comes from samples. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_FUNCTIONS_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_FUNCTIONS_H

#include "analysis/analysis.h"
#include "common/json.h"

/* Without samples the first prints nothing, and the second gives null and an empty list. `top` is
 * the most rows in a list. */
void functions_as_text(const struct analysis *analysis, size_t top);
void functions_as_json(const struct analysis *analysis, size_t top, struct json *json);

#endif
