/* The part of a report that says which files were read and written. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_FILES_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_FILES_H

#include "analysis/analysis.h"
#include "common/json.h"

/* `top` is the most files. */
void files_as_text(const struct analysis *analysis, size_t top);
void files_as_json(const struct analysis *analysis, size_t top, struct json *json);

#endif
