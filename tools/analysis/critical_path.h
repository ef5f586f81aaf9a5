/* The chain of work that decided when the run ended. It is followed back from the last event, and
 * at each wait it changes to the thread that ended that wait. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_CRITICAL_PATH_H
#define PAPITRACE_TOOLS_ANALYSIS_CRITICAL_PATH_H

#include "analysis/analysis.h"

/* Of struct critical_part, the longest first. The waits must be concluded. */
struct buffer critical_path_find(const struct analysis *analysis, struct history *history);

#endif
