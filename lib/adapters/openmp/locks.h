/* Locks, and the constructs that are built on one: critical, ordered and atomic. A release is
 * written only if its acquisition was. */
#ifndef PAPITRACE_ADAPTERS_OPENMP_LOCKS_H
#define PAPITRACE_ADAPTERS_OPENMP_LOCKS_H

#include "adapters/openmp/ompt.h"

void on_mutex_acquire(enum ompt_mutex kind, unsigned hint, unsigned implementation, uint64_t lock,
                      const void *address);
void on_mutex_acquired(enum ompt_mutex kind, uint64_t lock, const void *address);
void on_mutex_released(enum ompt_mutex kind, uint64_t lock, const void *address);

#endif
