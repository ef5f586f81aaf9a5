/* Stacks of the library's own. A call arrives on the host's stack, which may be a small thread's or
 * a signal handler's, so whatever needs more than a few hundred bytes runs on one of these. */
#ifndef PAPITRACE_HOST_STACKS_H
#define PAPITRACE_HOST_STACKS_H

#include "host/guard.h"

/* The stack is large, since libdw alone takes 150 KiB. A nested call stays on the same one. The
 * work neither sets off the program's floating-point traps, nor changes its flags. */
void stack_call_on_own(void (*work)(void *context), void *context);

/* Does the same inside a guard that holds `lock`. */
void stack_call_guarded(enum lock lock, void (*work)(void *context), void *context);

/* True if this thread runs on the alternate stack that sigaltstack gave it. */
bool stack_is_for_signals(void);

#endif
