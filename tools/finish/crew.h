/* The team that encodes: the launcher's ranks if there is one, and else a process on each core. */
#ifndef PAPITRACE_TOOLS_FINISH_CREW_H
#define PAPITRACE_TOOLS_FINISH_CREW_H

#include "base/team.h"

/* Under a launcher, joins its ranks and returns true. Only rank 0 is then to look at folders. */
bool crew_join_launched(struct team *team);

/* Forks up to `wanted` members. Each of them returns from this call, with its own rank. */
struct team crew_fork(uint32_t wanted);

uint32_t crew_core_count(void);
void crew_leave(void);

#endif
