/* Writes the definitions of the whole trace, in the order that readers need: nothing refers
 * forward. */
#ifndef PAPITRACE_OTF2_GLOBAL_DEFINITIONS_H
#define PAPITRACE_OTF2_GLOBAL_DEFINITIONS_H

#include "otf2/clocks.h"
#include "otf2/writer.h"

/* Thread-major ids are the ones that ViTE and Pipit both understand. */
static inline uint64_t location_id(uint64_t rank, uint64_t thread, uint32_t process_count)
{
    return thread * process_count + rank;
}

/* An upper bound on the largest record that global_definitions_write makes. */
uint64_t global_definitions_record_size(const struct definitions *definitions);

/* `offsets` has an entry for each row of DEF_CLOCK. */
void global_definitions_write(struct writer *writer, struct definitions *definitions,
                              const struct clock_offsets *offsets, OTF2_StringRef machine_name);

#endif
