/* The dynamic loader holds its lock while it runs a library's constructors, which may call us. So
 * work that loads libraries must take that lock before any of ours, and other work must not use it.
 */
#ifndef PAPITRACE_HOST_LOADER_H
#define PAPITRACE_HOST_LOADER_H

/* Does the work on a stack of our own, with the loader's lock held. Needs a guard that holds no
 * lock. */
void loader_call(void (*work)(void *context), void *context);

#endif
