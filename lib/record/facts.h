/* Logs the circumstances of a run: the job, the CPU, the program's build, and where each thread
 * may run. What cannot be found out is left out. Only the session calls these, on a stack of our
 * own. */
#ifndef PAPITRACE_RECORD_FACTS_H
#define PAPITRACE_RECORD_FACTS_H

#include <stdint.h>
#include <sys/types.h>

void facts_log_process(void);

/* Logs the thread's binding unless `last` says that it has not changed. That starts out as 0. */
void facts_log_binding(uint32_t thread, pid_t id, uint64_t *last);

#endif
