/* Finds and opens an archive's files. A missing or damaged one ends the program with a message. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_TRACE_FILE_H
#define PAPITRACE_TOOLS_ANALYSIS_TRACE_FILE_H

#include "analysis/trace.h"

/* `path` is an anchor file or its folder. */
struct trace *trace_open(const char *path);
OTF2_Reader *trace_new_reader(const struct trace *trace);

/* Ends the program unless the file is whole. libotf2 would loop for ever on one that is cut. */
void trace_require_whole(const char *path);

#endif
