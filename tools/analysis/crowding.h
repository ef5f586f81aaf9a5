/* Finds cores that more threads were bound to than they can run at once. Threads count by how
 * long they lived, so those that follow each other crowd nothing. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_CROWDING_H
#define PAPITRACE_TOOLS_ANALYSIS_CROWDING_H

#include "analysis/analysis.h"

struct crowding {
    double threads; /* 0 if no cores are crowded */
    unsigned core_count;
    const char *cores; /* in the kernel's notation */
    uint32_t rank;     /* one of those that ran there */
};

/* The worst case in the selection. */
struct crowding crowding_find(const struct analysis *analysis);

#endif
