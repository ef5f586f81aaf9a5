/* The process's threads, each with its account. They share as many rings as fit the memory that the
 * kernel lets a user lock for perf, so the host's own limit on locked memory is left to it. */
#ifndef PAPITRACE_SAMPLER_THREADS_H
#define PAPITRACE_SAMPLER_THREADS_H

#include "sampler/account.h"

/* Returns how often the rings must be emptied. */
uint64_t threads_begin(uint64_t period_ns);

/* A forked child has none of its parent's rings, and must not unmap what is at their addresses. */
void threads_end(bool has_rings);

/* Adds the thread if it is new. NULL if it has ended, or memory has run out. */
struct account *threads_account_of(pid_t id);

/* The account at a place, or NULL past the last. The places change when one is removed. */
struct account *threads_at(size_t place);
void threads_remove(size_t place);

/* Adds the threads that have started, apart from the calling one. False if it is the last, or
 * there is no /proc to tell. */
bool threads_discover(void);

/* Returns 0 or an errno, as ring_open does. */
int threads_give_ring(struct account *account, uint64_t period_ns);

/* Gives a ring to a busy thread that has none, if need be that of an idle one. For the helper. */
void threads_serve(struct account *account, struct books *books);

#endif
