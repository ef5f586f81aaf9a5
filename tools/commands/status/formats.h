/* The formats of papitrace status, for a look at journals and for a finished trace. */
#ifndef PAPITRACE_TOOLS_COMMANDS_STATUS_FORMATS_H
#define PAPITRACE_TOOLS_COMMANDS_STATUS_FORMATS_H

#include "analysis/trace.h"
#include "commands/status/look.h"

void status_as_text(const struct look *look);
void status_as_json(const struct look *look);
void finished_as_text(const struct trace *trace);
void finished_as_json(const struct trace *trace);

#endif
