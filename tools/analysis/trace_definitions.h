/* Reads a trace's global definitions into struct trace. It accepts those of any writer. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_TRACE_DEFINITIONS_H
#define PAPITRACE_TOOLS_ANALYSIS_TRACE_DEFINITIONS_H

#include "analysis/trace.h"

bool trace_read_definitions(struct trace *trace);

#endif
