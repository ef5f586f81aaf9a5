/* Turns an event's name into what perf_event_open needs, with libpfm4. */
#ifndef PAPITRACE_COUNTERS_ENCODING_H
#define PAPITRACE_COUNTERS_ENCODING_H

#include "counters/counters.h"

/* libpfm4 has its own declaration of perf_event_attr, so its fields cross over one by one. */
struct encoding {
    uint32_t type;
    uint64_t config[3];
    bool user, kernel;
};

/* `user` and `kernel` are the modes to count, unless the name's modifiers say otherwise. Also
 * fills in the counter's description. Needs the library lock. */
bool encoding_from_name(struct encoding *encoding, const char *name, struct counter *counter);

/* Names each event of the CPU and the kernel, with and without each of its unit masks. */
void encoding_visit_names(void (*visit)(const char *name, void *context), void *context);

#endif
