/* Finds the trace that a user means by a path. A folder's own trace always wins, so a path that
 * a run has announced keeps its meaning. Wherever there was a choice, it says which it took. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_ANCHORS_H
#define PAPITRACE_TOOLS_ANALYSIS_ANCHORS_H

#include <limits.h>
#include <stdbool.h>

#define ANCHOR_SUFFIX ".otf2"

bool anchor_is_named(const char *name);

/* Ends the program with a message if there is no trace. */
void anchor_choose(char anchor[PATH_MAX], const char *path);

#endif
