/* Parallel regions: the fork, each member's implicit task, and the join. A team's members are
 * logged only when they change. */
#ifndef PAPITRACE_ADAPTERS_OPENMP_TEAMS_H
#define PAPITRACE_ADAPTERS_OPENMP_TEAMS_H

#include "adapters/openmp/frames.h"
#include "adapters/openmp/ompt.h"

void on_parallel_begin(union ompt_data *task, const void *task_frame, union ompt_data *parallel,
                       unsigned requested, int flags, const void *address);
void on_parallel_end(union ompt_data *parallel, union ompt_data *task, int flags,
                     const void *address);
void on_implicit_task(enum ompt_endpoint endpoint, union ompt_data *parallel, union ompt_data *task,
                      unsigned size, unsigned index, int flags);

/* A worker may hear of the end of its team only when it is next woken. This is the tick at which
 * that end really was, or 0 if the team is still at work. `member` may be NULL. */
uint64_t team_ended_at(const struct frame *member);

#endif
