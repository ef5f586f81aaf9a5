/* A line of progress on standard error, if that is a terminal and the work takes over a second. */
#ifndef PAPITRACE_TOOLS_COMMON_PROGRESS_H
#define PAPITRACE_TOOLS_COMMON_PROGRESS_H

#include <stdint.h>

void progress_begin(const char *activity, uint64_t total);
void progress_add(uint64_t amount);
void progress_end(void);

#endif
