/* The part of a report that says where MPI was called from. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_CALL_SITES_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_CALL_SITES_H

#include "analysis/analysis.h"
#include "common/json.h"

/* `top` is the most rows. */
void call_sites_as_text(const struct analysis *analysis, size_t top);
void call_sites_as_json(const struct analysis *analysis, size_t top, struct json *json);

#endif
