/* Locks, and the constructs that are built on one: critical, ordered and atomic. */
#ifndef PAPITRACE_OPENMP_LOCKS_H
#define PAPITRACE_OPENMP_LOCKS_H

#include "openmp/ompt.h"

void on_mutex_acquire(enum ompt_mutex kind, unsigned hint, unsigned implementation, uint64_t lock,
                      const void *address);
void on_mutex_acquired(enum ompt_mutex kind, uint64_t lock, const void *address);
void on_mutex_released(enum ompt_mutex kind, uint64_t lock, const void *address);

#endif
