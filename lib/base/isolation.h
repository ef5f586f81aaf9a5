/* A signal handler that calls exit may have interrupted malloc or stdio, which libotf2 needs. Using
 * them then could hang or crash the host, so such work is done in a copy of the process. */
#ifndef PAPITRACE_BASE_ISOLATION_H
#define PAPITRACE_BASE_ISOLATION_H

#include <stdbool.h>

/* Whether this thread may be inside a signal handler. Must come before any guard. */
bool isolation_is_needed(void);

enum isolated_result {
    ISOLATED_TRUE,
    ISOLATED_FALSE,
    ISOLATED_DIED /* or could not start */
};

/* Waits for the copy, of which the host sees no sign. Needs an unlocked guard. */
enum isolated_result isolation_call(bool (*work)(void *context), void *context);

#endif
