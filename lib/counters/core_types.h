/* The CPU's types of core. Each has a PMU of its own, whose events count only on those cores. */
#ifndef PAPITRACE_COUNTERS_CORE_TYPES_H
#define PAPITRACE_COUNTERS_CORE_TYPES_H

#include "counters/counter.h"

#define PMU_DIRECTORY "/sys/bus/event_source/devices"

struct core_types {
    size_t count; /* at least 1 */
    struct core_type {
        char pmu[48];
        uint32_t pmu_type;
        char cpus[64];
    } list[CORE_TYPES_MAX];
};

/* The first call needs the session's lock. */
const struct core_types *core_types(void);

/* The number by which perf_event_open knows the named PMU. */
bool pmu_type_of(const char *pmu, uint32_t *type);

/* Sets `is_on_core` and `core_type` from the event's type. */
void core_types_classify(struct kernel_event *event);

/* Adds a generic or raw event to the counter, once for each type of core that can count it. */
bool core_types_add_to_each(struct counter *counter, struct kernel_event event);

/* Names the cores on which some part of the counter is not counted. False if there are none. */
bool core_types_missed_by(const struct counter *counter, char *missed, size_t size);

#endif
