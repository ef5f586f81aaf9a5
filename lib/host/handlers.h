/* Tells whether a call comes from a signal handler. The signal may have interrupted malloc or
 * stdio, which libotf2 needs, so no archive can be written from there. */
#ifndef PAPITRACE_HOST_HANDLERS_H
#define PAPITRACE_HOST_HANDLERS_H

#include <stdbool.h>

/* Says yes where it cannot tell. It must be asked outside any guard, which blocks signals too. */
bool handler_may_be_running(void);

#endif
