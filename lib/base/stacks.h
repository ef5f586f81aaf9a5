/* The stack that a call arrives on is the host's, and may be a small thread's or a handler's. */
#ifndef PAPITRACE_BASE_STACKS_H
#define PAPITRACE_BASE_STACKS_H

#include <stdbool.h>

/* Does the work on a large stack of our own; libdw alone takes 150 KiB. */
void stack_call_on_own(void (*work)(void *context), void *context);

/* The same, inside a locked guard that it enters itself. */
void stack_call_locked(void (*work)(void *context), void *context);

bool stack_is_for_signals(void);

#endif
