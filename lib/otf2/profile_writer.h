/* Writes the job's profile beside its archive, in the archive's ids and time. */
#ifndef PAPITRACE_OTF2_PROFILE_WRITER_H
#define PAPITRACE_OTF2_PROFILE_WRITER_H

#include "otf2/clocks.h"
#include "otf2/plan.h"
#include "otf2/process.h"

/* Gives the section's regions ids of the process, defining those that its timeline lacks. */
void profile_define_regions(struct process *process, struct section *section);

/* What leads from one process's ids and ticks to the archive's. */
struct profile_mapping {
    const struct id_mapping *ids;
    const struct id_mapping *global_ids; /* from the ids of this member's definitions */
    const struct buffer *sites;
    const struct clock_offsets *offsets;
};

/* Collective. `map` is asked for each source. Returns 0 or, on the first member, an errno. */
int profile_write(const struct plan *plan, const char *path, const struct buffer *code_names,
                  struct profile_mapping (*map)(void *context, size_t source), void *context);

#endif
