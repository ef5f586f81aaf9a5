/* Turns the name of a native event into the kernel's events, with libpfm4. These need the session's
 * lock and the loader's. */
#ifndef PAPITRACE_COUNTERS_ENCODING_H
#define PAPITRACE_COUNTERS_ENCODING_H

#include "counters/counter.h"

struct encoding {
    struct kernel_event event;
    char full_name[COUNTER_NAME_MAX + 64]; /* with its PMU */
    const char *description;
    bool is_uncore;
    bool names_cpu; /* it has a modifier such as :cpu=3 */
};

/* It counts in `modes`, unless the name's modifiers say otherwise. */
bool encoding_from_name(struct encoding *encoding, const char *name, unsigned modes);

/* Adds the event to the counter. Unless `name` chooses a PMU, so are the events of that name on the
 * CPU's other types of core. */
bool encoding_add_to(struct counter *counter, const struct encoding *encoding, const char *name,
                     uint8_t operand);

/* Names each event of the CPU and the kernel, with and without each of its unit masks. */
void encoding_visit_names(bool of_uncore, void (*visit)(const char *name, void *context),
                          void *context);

#endif
