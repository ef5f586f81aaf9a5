/* Brings the ends of each dependency together, and tells the waits and the communication of it. Its
 * memory is bounded, however many there are. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_MATCHER_H
#define PAPITRACE_TOOLS_ANALYSIS_MATCHER_H

#include "analysis/communication.h"
#include "analysis/ends.h"
#include "analysis/waits.h"

/* Leaves the ends' lists empty. */
void matcher_run(struct ends *ends, struct waits *waits, struct communication *communication);

#endif
