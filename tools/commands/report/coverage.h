/* papitrace report --coverage: the instrumented functions of a binary that a trace never saw. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_COVERAGE_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_COVERAGE_H

#include "commands/report/formats.h"

/* Returns the exit status. */
int report_coverage(const struct trace *trace, const char *path, enum report_format format);

#endif
