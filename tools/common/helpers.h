/* The crew of a command: the launcher's ranks if there is one, and else a process on each core. */
#ifndef PAPITRACE_TOOLS_COMMON_HELPERS_H
#define PAPITRACE_TOOLS_COMMON_HELPERS_H

#include "job/crew.h"

/* What the leader says if a worker is lost, and if the user or a time limit stops the command. */
struct helper_messages {
    const char *lost_worker, *interrupted, *stopped;
};
void helpers_explain_with(const struct helper_messages *messages);

/* Under a launcher, joins its ranks and returns true. Only rank 0 is then to look at folders. */
bool helpers_join_launched(struct crew *crew);

/* Forks up to `wanted` members. Each of them returns from this call, with its own rank. */
struct crew helpers_fork(uint32_t wanted);

uint32_t helpers_core_count(void);
void helpers_leave(void);

#endif
