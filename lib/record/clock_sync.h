#ifndef PAPITRACE_RECORD_CLOCK_SYNC_H
#define PAPITRACE_RECORD_CLOCK_SYNC_H

#include "base/team.h"

/* Collective. Each member measures its clock against the first member's, and logs the result. */
void clock_sync(const struct team *team);

#endif
