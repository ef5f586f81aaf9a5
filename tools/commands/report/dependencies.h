/* The report's sections on the critical path, on waits and their causes, and on messages. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_DEPENDENCIES_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_DEPENDENCIES_H

#include "analysis/analysis.h"
#include "common/json.h"

/* Only what lies in that region or below it, unless that is NONE. */
void waiting_as_text(const struct analysis *analysis, uint32_t within, size_t top);
void messages_as_text(const struct analysis *analysis, size_t top);
void dependencies_as_json(const struct analysis *analysis, size_t top, struct json *json);

#endif
