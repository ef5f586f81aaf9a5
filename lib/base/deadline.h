/* Calls into other people's code, which may wait for ever on a driver, daemon or file system. */
#ifndef PAPITRACE_BASE_DEADLINE_H
#define PAPITRACE_BASE_DEADLINE_H

#include <stdbool.h>

enum {
    DEADLINE_SECONDS = 20
};

/* Does the work, during which a signal that would end the process still does so. Past the deadline
 * it says what it waits for, lets the host's handlers run, and interrupts each system call that
 * blocks. The work is never abandoned, as it may hold the host's locks. False if it was late.
 *
 * Needs the library lock. */
bool deadline_call(void (*work)(void *context), void *context, const char *awaited);

#endif
