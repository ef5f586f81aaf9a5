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

/* Returns the size or a negated errno. Unlike read, it is no cancellation point. It is inline
 * because every return that follows a system call is mispredicted. */
static inline long perf_descriptor_read(int fd, void *data, size_t size)
{
    long result = SYS_read;
#if defined(__x86_64__)
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(fd), "S"(data), "d"(size)
                     : "rcx", "r11", "memory");
#else
    result = syscall(result, fd, data, size);
    result = result < 0 ? -errno : result;
#endif
    return result;
}

/* Leaves the descriptor alone if the host has closed it and reused its number. */
void perf_descriptor_close(int fd);

/* Gives the cause of a failed open, and its remedy. */
void perf_explain_refusal(int error, bool needs_kernel, char reason[REASON_MAX]);

#endif
