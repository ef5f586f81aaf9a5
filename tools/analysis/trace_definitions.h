#ifndef PAPITRACE_TOOLS_ANALYSIS_TRACE_DEFINITIONS_H
#define PAPITRACE_TOOLS_ANALYSIS_TRACE_DEFINITIONS_H

#include "trace.h"

bool trace_read_definitions(struct trace *trace);

#endif
