/* The viewer as one HTML text: its script, the trace's names, the report, and a first excerpt. */
#ifndef PAPITRACE_TOOLS_COMMANDS_VIEW_PAGE_H
#define PAPITRACE_TOOLS_COMMANDS_VIEW_PAGE_H

#include "commands/view/collect.h"

/* A served page asks for the detail that it lacks. Call this once. */
void page_write(FILE *out, const struct viewed *viewed, bool is_served);

#endif
