/* One process's samples on their way from its journal to the profile. Their places in the code
 * become rows of the definitions, so that each is named once for the whole job. */
#ifndef PAPITRACE_OTF2_SAMPLES_H
#define PAPITRACE_OTF2_SAMPLES_H

#include "otf2/process.h"

struct sample_node {
    uint32_t parent; /* 0 for none, or the place of an earlier node plus one */
    enum sample_kind kind;
    uint32_t id; /* of the region or the code, among the definitions */
    uint64_t samples, ns;
};

struct samples {
    uint64_t period_ns; /* 0 if the process was not sampled */
    uint64_t lost, elapsed_ns;
    struct buffer nodes;
};

void samples_read(struct samples *samples, struct process *process);

/* Appends the fields of a PROFILE_SAMPLES after its rank. */
void samples_put(const struct samples *samples, const struct id_mapping *global_ids,
                 struct buffer *entry);

#endif
