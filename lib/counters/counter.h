/* What a counter is, once its name has been resolved. It belongs to no thread. */
#ifndef PAPITRACE_COUNTERS_COUNTER_H
#define PAPITRACE_COUNTERS_COUNTER_H

#include "counters/event_list.h"
#include "counters/formula.h"
#include "journal/format.h"

enum {
    COUNTER_NAME_MAX = 192,
    REASON_MAX = 384,
    CORE_TYPES_MAX = 4,
    GROUP_SIZE_MAX = 32,
    EVENTS_PER_COUNTER_MAX = 32
};

/* What perf_event_open needs. It is not a perf_event_attr, as libpfm4 declares its own. */
struct kernel_event {
    uint64_t config[3];
    uint32_t type;
    uint8_t modes;
    uint8_t core_type; /* its place among core_types() */
    bool is_on_core;   /* it takes one of the core's few counters */
    bool is_on_node;   /* it counts for `cpu`, whatever thread runs there */
    int cpu;
    uint8_t operand; /* events with the same operand are added up before the formula applies */
};

struct counter {
    char name[COUNTER_NAME_MAX];
    char description[512];
    char unit[32];
    enum counter_source source;
    unsigned flags; /* of enum counter_flag */
    bool whole_node;
    bool is_erratic;                      /* its source does not promise a rising integer */
    const struct generic_event *stand_in; /* counted for a preset that means something else */

    /* Either PAPI reads it, in an event set that counts in these modes, */
    const struct papi_library *papi;
    int papi_code;
    unsigned papi_modes;

    /* or we read these events, which are ordered by operand. Without a formula they are added. */
    size_t event_count;
    struct kernel_event events[EVENTS_PER_COUNTER_MAX];
    struct formula formula;
};

/* What the kernel gives for a group. The values are in the order in which the events were opened.
 * Readers keep theirs off the stack, whose growth would count as the program's page faults. */
struct group_reading {
    uint64_t count, time_enabled, time_running;
    uint64_t values[GROUP_SIZE_MAX];
};

/* A reason goes with every outcome but RESOLVED, and with NAME_UNKNOWN it may be empty. */
enum resolution {
    RESOLVED,
    NAME_UNKNOWN,
    NOT_COUNTABLE
};

/* False if the counter has no room for it. */
static inline bool counter_add_event(struct counter *counter, struct kernel_event event)
{
    if (counter->event_count == EVENTS_PER_COUNTER_MAX)
        return false;
    counter->events[counter->event_count++] = event;
    return true;
}

static inline bool kernel_events_are_equal(const struct kernel_event *a,
                                           const struct kernel_event *b)
{
    return a->type == b->type && a->config[0] == b->config[0] && a->config[1] == b->config[1] &&
           a->config[2] == b->config[2] && a->modes == b->modes && a->cpu == b->cpu &&
           a->core_type == b->core_type && a->is_on_node == b->is_on_node;
}

#endif
