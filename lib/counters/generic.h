/* The kernel's generic events, under every name that people give them. */
#ifndef PAPITRACE_COUNTERS_GENERIC_H
#define PAPITRACE_COUNTERS_GENERIC_H

#include "counters/counter.h"

struct generic_event {
    const char *names;  /* as perf stat and libpfm4 spell it, the usual one first */
    const char *preset; /* the PAPI preset that it can stand in for, or NULL */
    uint32_t type;
    uint64_t config;
    const char *description;
};

extern const struct generic_event generic_events[];
extern const size_t generic_event_count;

/* Accepts any letter case, an optional "perf::", and the PAPI preset. */
const struct generic_event *generic_event_named(const char *name);

bool generic_event_equals_its_preset(const struct generic_event *event);

struct generic_name {
    char text[48];
};
struct generic_name generic_event_name(const struct generic_event *event);

struct kernel_event generic_event_in(const struct generic_event *event, unsigned modes);

/* What the kernel counts for a thread without any hardware, by how the count moves. */
enum software_kind {
    NOT_SOFTWARE,
    SOFTWARE_CLOCK,    /* with time, while the thread runs */
    SOFTWARE_SWITCHES, /* only while the thread is off its CPU, and so only in kernel mode */
    SOFTWARE_FAULTS    /* one at a time, whenever the thread traps */
};
enum software_kind software_kind_of(const struct kernel_event *event);

#endif
