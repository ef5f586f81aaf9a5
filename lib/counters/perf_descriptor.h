/* Descriptors of kernel counters, whether the direct backend opens them or PAPI does. */
#ifndef PAPITRACE_COUNTERS_PERF_DESCRIPTOR_H
#define PAPITRACE_COUNTERS_PERF_DESCRIPTOR_H

#include "counters/backend.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

struct perf_event_attr;

/* perf_event_open, within the library's budget of descriptors. */
int perf_descriptor_open(struct perf_event_attr *attributes, int pid, int cpu, int leader,
                         unsigned long flags);

/* Leaves the descriptor alone if the host has closed it and reused its number. */
void perf_descriptor_close(int fd);

/* Gives the cause of a failed open, and its remedy. */
void perf_explain_refusal(int error, bool needs_kernel, char reason[REASON_MAX]);

#endif
