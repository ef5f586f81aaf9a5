/* Descriptors of kernel counters, whether we open them or PAPI does. */
#ifndef PAPITRACE_COUNTERS_PERF_DESCRIPTOR_H
#define PAPITRACE_COUNTERS_PERF_DESCRIPTOR_H

#include "base/compiler.h"
#include "counters/counter.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

struct perf_event_attr;
struct perf_event_mmap_page;

/* perf_event_open, within the library's budget of descriptors. */
int perf_descriptor_open(struct perf_event_attr *attributes, int pid, int cpu, int leader,
                         unsigned long flags);

/* Opens an event of this thread in the group of `leader`. With -1 it leads a new group, which is
 * not yet enabled. A `sample_period` of 0 only counts. */
int perf_event_open_in(const struct kernel_event *event, int leader, uint64_t sample_period);
bool perf_event_opens_alone(const struct kernel_event *event);

/* Leaves the descriptor alone if the host has closed it and reused its number. */
void perf_descriptor_close(int fd);
bool perf_descriptor_is_ours(int fd);

/* Maps the event's control page and `ring_pages` after it, for reading. NULL if that is refused,
 * which draws a remark. A forked child inherits no such mapping. */
const volatile struct perf_event_mmap_page *perf_descriptor_map(int fd, size_t ring_pages);
void perf_descriptor_unmap(const volatile struct perf_event_mmap_page *page, size_t ring_pages);

/* Gives the cause of a failed open, and its remedy. `event` may be NULL. */
void perf_explain_refusal(int error, const struct kernel_event *event, char reason[REASON_MAX]);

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

static ALWAYS_INLINE bool perf_read_group(int leader, size_t count, struct group_reading *reading)
{
    size_t size = offsetof(struct group_reading, values) + count * sizeof reading->values[0];
    return perf_descriptor_read(leader, reading, size) == (long)size && reading->count == count;
}

#endif
