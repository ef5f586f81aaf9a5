/* What could be fixed in a run, in plain words. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_FINDINGS_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_FINDINGS_H

#include "commands/report/wording.h"

enum {
    FINDINGS_MAX = 5
};

#define NOTHING_FOUND "In this run nothing stands out."

/* Of struct finding, with the largest saving first. */
struct buffer findings_of(const struct analysis *analysis);

#endif
