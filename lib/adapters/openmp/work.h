/* Worksharing, barriers and explicit tasks. Each construct is ended, even where the runtime does
 * not report its end. */
#ifndef PAPITRACE_ADAPTERS_OPENMP_WORK_H
#define PAPITRACE_ADAPTERS_OPENMP_WORK_H

#include "adapters/openmp/ompt.h"

void on_work(enum ompt_work kind, enum ompt_endpoint endpoint, union ompt_data *parallel,
             union ompt_data *task, uint64_t count, const void *address);
void on_masked(enum ompt_endpoint endpoint, union ompt_data *parallel, union ompt_data *task,
               const void *address);
void on_wait(enum ompt_sync kind, enum ompt_endpoint endpoint, union ompt_data *parallel,
             union ompt_data *task, const void *address);
void on_task_create(union ompt_data *creator, const void *creator_frame, union ompt_data *task,
                    int flags, int has_dependences, const void *address);
void on_task_schedule(union ompt_data *prior, enum ompt_task_status status, union ompt_data *next);

#endif
