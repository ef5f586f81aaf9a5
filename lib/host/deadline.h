/* Calls into other people's code, which may wait for ever on a driver, daemon or file system. */
#ifndef PAPITRACE_HOST_DEADLINE_H
#define PAPITRACE_HOST_DEADLINE_H

#include <stdbool.h>

enum {
    DEADLINE_SECONDS = 20
};

/* Does the work, during which a signal that would end the process still does so. Past the deadline
 * it calls `on_late` from a signal handler, lets the host's handlers run, and interrupts each
 * system call that blocks. The work is never abandoned, as it may hold the host's locks. Returns
 * false if it was late. Only one thread may be in here at a time. */
bool deadline_call(void (*work)(void *context), void (*on_late)(void *context), void *context);

#endif
