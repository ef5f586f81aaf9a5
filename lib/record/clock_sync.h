/* Relates the clocks of a crew's hosts. Processes that share a clock get the same answer
 * exactly, and the others one with a known bound on its error. */
#ifndef PAPITRACE_RECORD_CLOCK_SYNC_H
#define PAPITRACE_RECORD_CLOCK_SYNC_H

#include "job/crew.h"

/* Collective. Each member measures its clock against the first member's, and logs the result. */
void clock_sync(const struct crew *crew);

#endif
