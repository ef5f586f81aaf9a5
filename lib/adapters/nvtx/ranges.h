/* The ranges that are open on each thread. They need not nest: each domain has a stack of its own,
 * and a started range may end at any time, on any thread.
 *
 * Only a thread itself can write to its track. So another leaves word of an end or a name, and the
 * thread takes that up at its next call, or when it or the trace ends. A region may be 0. */
#ifndef PAPITRACE_ADAPTERS_NVTX_RANGES_H
#define PAPITRACE_ADAPTERS_NVTX_RANGES_H

#include <stdbool.h>
#include <stdint.h>

struct range_kind {
    uint32_t region;
    bool has_payload;
    int64_t payload;
};

/* These return the range's level in its domain, which starts at 0, or NVTX_POP_FAILED. */
int ranges_push(const char *domain, struct range_kind kind);
int ranges_pop(const char *domain);

/* Returns the range's id, or 0 if it is not followed. */
uint64_t ranges_start(struct range_kind kind);
void ranges_end(uint64_t id);

void ranges_mark(struct range_kind kind);

/* `thread` is a kernel's thread id, or the lower half of a pthread_t. The name must last. */
void ranges_name_thread(uint32_t thread, const char *name);

#endif
