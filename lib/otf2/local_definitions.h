/* Writes what leads from one location's ids and clock to the trace's. Its size depends on what
 * that location uses, and not on the rest of the process. */
#ifndef PAPITRACE_OTF2_LOCAL_DEFINITIONS_H
#define PAPITRACE_OTF2_LOCAL_DEFINITIONS_H

#include "otf2/clocks.h"
#include "otf2/used_ids.h"
#include "otf2/writer.h"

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
