/* One thread's counters, from whichever backends can count them. */
#ifndef PAPITRACE_COUNTERS_COUNTERS_H
#define PAPITRACE_COUNTERS_COUNTERS_H

#include "base/compiler.h"
#include "counters/perf_group.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    COUNTER_NAME_MAX = 192,
    REASON_MAX = 384,
    BACKEND_COUNT = 3
};

struct counter {
    char name[COUNTER_NAME_MAX];
    char description[512];
    char unit[32];
    const struct backend *backend;
    enum counter_source source;
    unsigned flags; /* of enum counter_flag */
    bool erratic;   /* its source does not promise a rising integer */
    bool whole_node;
    bool on_cpu_hardware;
    bool scaled;   /* it has had to share the hardware */
    uint64_t base; /* what it had counted before it was reopened */
};

/* A way past the backend to all values, as every return after a system call is mispredicted. */
struct direct_read {
    int (*read)(int handle, long long *values); /* returns 0 if it could */
    int handle;
    bool is_group; /* instead, the handle leads a group of the kernel's */
};

struct counters {
    size_t count;
    struct direct_read direct; /* may be empty */
    struct group_reading reading;
    size_t active_count;
    struct active_backend {
        const struct backend *backend;
        bool (*read)(void *state, uint64_t *values);
        void *state;
    } active[BACKEND_COUNT];
    bool may_read_node;
    bool needs_review;
    bool revised; /* a counter's flags have changed; the owner clears this */
    uint64_t values[COUNTERS_PER_SET_MAX];
    uint64_t reviewed[COUNTERS_PER_SET_MAX];
    struct counter list[COUNTERS_PER_SET_MAX];
};

bool counters_are_wanted(void);

/* Starts what PAPITRACE_EVENTS asks for on this thread, and gives a notice for what it cannot.
 * NULL if that leaves nothing. Like reopening and closing, this needs the library lock, and the
 * first call in a trace needs the loader's too. */
struct counters *counters_open(void);

/* Finds out whether one event can be counted on its own, by counting it. Needs the library lock. */
bool counters_try(const char *event, struct counter *counter, char reason[REASON_MAX]);

void counters_review(struct counters *counters);

/* Once the group has had to share the hardware, its backend must scale the counts. */
static ALWAYS_INLINE bool counters_read_group(struct counters *counters)
{
    struct group_reading *reading = &counters->reading;
    if (unlikely(!read_group(counters->direct.handle, counters->count, reading) ||
                 reading->time_running < reading->time_enabled)) {
        counters->direct.is_group = false;
        return false;
    }
    for (size_t i = 0; i < counters->count; i++)
        counters->values[i] = ((volatile uint64_t *)reading->values)[i]; /* not a call of memcpy */
    return true;
}

/* Updates `values`. It makes no system call but the backends' reads, and may change errno. */
static ALWAYS_INLINE bool counters_read(struct counters *counters)
{
    const struct direct_read *direct = &counters->direct;
    bool done = direct->read ? direct->read(direct->handle, (long long *)counters->values) == 0
                             : direct->is_group && counters_read_group(counters);
    for (size_t i = 0; !done && i < counters->active_count; i++)
        if (!counters->active[i].read(counters->active[i].state, counters->values))
            return false;
    if (counters->needs_review)
        counters_review(counters);
    return true;
}

/* After a failed read: starts the same counters anew, their totals continued. */
bool counters_reopen(struct counters *counters);

void counters_close(struct counters *counters);

/* Call first in a forked child, whose inherited counters are still the parent's. */
void counters_note_fork(void);

#endif
