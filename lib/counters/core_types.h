#ifndef PAPITRACE_COUNTERS_CORE_TYPES_H
#define PAPITRACE_COUNTERS_CORE_TYPES_H

#include <stdbool.h>
#include <stddef.h>

/* On a CPU with several types of core, a hardware event counts on just one of them. If this is such
 * a CPU, says on which cores the named event is missed. */
bool core_types_missed_by(const char *event, char *missed, size_t size);

#endif
