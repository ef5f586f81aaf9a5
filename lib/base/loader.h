/* The dynamic loader holds its lock while it runs a library's constructors, which may call us. So
 * work that loads libraries must take that lock before ours, and other work must not use it. */
#ifndef PAPITRACE_BASE_LOADER_H
#define PAPITRACE_BASE_LOADER_H

/* Does the work on a stack of our own, with the loader's lock held. Needs an unlocked guard. */
void loader_call(void (*work)(void *context), void *context);

#endif
