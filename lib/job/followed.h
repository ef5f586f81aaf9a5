/* Which process is traced although it makes no call of ours. A preloaded library is also in every
 * shell, ls and mpiexec of a job, and those must neither write a trace nor get a helper thread. */
#ifndef PAPITRACE_JOB_FOLLOWED_H
#define PAPITRACE_JOB_FOLLOWED_H

#include <stdbool.h>

/* papitrace run sets this to its process id. It is no setting, hence the underscore. */
#define RUN_VARIABLE "_PAPITRACE_RUN"

/* Both tell how things were when the library was loaded. The second is true for the process that
 * papitrace run became, unless that only starts others, and for a program that links the library.
 */
bool followed_is_under_run(void);
bool followed_is_this_process(void);

#endif
