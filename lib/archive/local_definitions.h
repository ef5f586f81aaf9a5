#ifndef PAPITRACE_ARCHIVE_LOCAL_DEFINITIONS_H
#define PAPITRACE_ARCHIVE_LOCAL_DEFINITIONS_H

#include "archive/clocks.h"
#include "archive/used_ids.h"
#include "archive/writer.h"

struct written_location {
    uint64_t id;
    struct buffer used; /* as used_ids_take gives it */
};

/* An upper bound on the largest record that local_definitions_write makes for the location. */
uint64_t local_definitions_record_size(const struct written_location *location);

/* Gives a location the mapping of its ids to global ones, and its two clock offsets. */
void local_definitions_write(struct writer *writer, const struct written_location *location,
                             const struct id_mapping *ids, const struct clock_offsets *offsets);

#endif
