#ifndef PAPITRACE_ARCHIVE_LOCAL_DEFINITIONS_H
#define PAPITRACE_ARCHIVE_LOCAL_DEFINITIONS_H

#include "archive/clocks.h"
#include "archive/writer.h"

/* An upper bound on the largest record that local_definitions_write makes of `ids`. */
uint64_t local_definitions_record_size(const struct id_mapping *ids);

/* Gives each of a process's locations its mapping to global ids, and its two clock offsets. */
void local_definitions_write(struct writer *writer, const uint64_t *locations, size_t count,
                             const struct id_mapping *ids, const struct clock_offsets *offsets);

#endif
