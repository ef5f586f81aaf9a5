/* The kernel's generic events, under every name that people give them. */
#ifndef PAPITRACE_COUNTERS_GENERIC_H
#define PAPITRACE_COUNTERS_GENERIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct generic_event {
    const char *names;  /* as perf stat and libpfm4 spell it, the usual one first */
    const char *preset; /* the PAPI preset that means the same, or NULL */
    uint32_t type;
    uint64_t config;
    const char *description;
};

extern const struct generic_event generic_events[];
extern const size_t generic_event_count;

/* Accepts any letter case, an optional "perf::", and the equivalent PAPI preset. */
const struct generic_event *generic_event_named(const char *name);

bool generic_event_is_software(const struct generic_event *event);
const char *generic_event_unit(const struct generic_event *event);

/* True for events that happen only inside the kernel, which a user-mode count would miss. */
bool generic_event_needs_kernel(const struct generic_event *event);

#endif
