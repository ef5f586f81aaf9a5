/* Reading a group of the kernel's events, which takes one system call. */
#ifndef PAPITRACE_COUNTERS_PERF_GROUP_H
#define PAPITRACE_COUNTERS_PERF_GROUP_H

#include "base/compiler.h"
#include "journal/format.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

struct group_reading {
    uint64_t count, time_enabled, time_running;
    uint64_t values[COUNTERS_PER_SET_MAX];
};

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

static ALWAYS_INLINE bool read_group(int leader, size_t count, struct group_reading *reading)
{
    size_t size = offsetof(struct group_reading, values) + count * sizeof reading->values[0];
    return perf_descriptor_read(leader, reading, size) == (long)size && reading->count == count;
}

#endif
