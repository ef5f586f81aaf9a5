/* One thread's counters that PAPI reads, in one event set for each component. */
#ifndef PAPITRACE_COUNTERS_PAPI_SETS_H
#define PAPITRACE_COUNTERS_PAPI_SETS_H

#include "counters/counter.h"

enum {
    PAPI_SETS_MAX = 8
};

struct papi_sets {
    size_t count;
    struct event_set {
        const struct papi_library *papi;
        int handle;
        bool is_running;
        size_t size;
        uint64_t values[COUNTERS_PER_SET_MAX];
        int codes[COUNTERS_PER_SET_MAX];
    } sets[PAPI_SETS_MAX];
};

/* Returns where the counter's value will be. Otherwise says why not, and returns NULL. */
const uint64_t *papi_sets_add(struct papi_sets *sets, const struct counter *counter,
                              char reason[REASON_MAX]);

bool papi_sets_start(struct papi_sets *sets);
bool papi_sets_read(struct papi_sets *sets);
void papi_sets_close(struct papi_sets *sets);

#endif
