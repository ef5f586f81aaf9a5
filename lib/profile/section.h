/* One process's part of the profile's file, which doc/profile.md specifies. */
#ifndef PAPITRACE_PROFILE_SECTION_H
#define PAPITRACE_PROFILE_SECTION_H

#include "profile/whole.h"

/* Its bytes name a region by its place in `regions`, since the archive's ids are not yet known. */
struct section {
    uint32_t rank;
    uint64_t flags;        /* of enum profile_flag */
    uint64_t origin;       /* the process's first tick */
    struct buffer regions; /* of uint32_t: the journal's ids, or those of counted calls */
    struct map places;
    struct buffer bytes;
};

void section_begin(struct section *section, uint32_t rank, const struct process_log *log);

/* False when memory has run out. */
bool section_add_thread(struct section *section, struct whole_profile *profile);
void section_release(struct section *section);

#endif
