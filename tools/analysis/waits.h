/* Who waited for whom, and where: a consumer of the matcher's edges. No moment of a thread is
 * counted twice, and no wait lasts beyond its call or the selection. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_WAITS_H
#define PAPITRACE_TOOLS_ANALYSIS_WAITS_H

#include "analysis/call_sites.h"
#include "analysis/matcher.h"

enum wait_kind {
    WAIT_LATE_SENDER,
    WAIT_COLLECTIVE,
    WAIT_OPENMP_BARRIER,
    WAIT_KIND_COUNT
};

struct wait {
    enum wait_kind kind;
    uint32_t node;
    uint32_t culprit; /* a rank, or NONE */
    uint64_t ticks;
};

struct waits {
    uint64_t ticks[WAIT_KIND_COUNT];
    struct buffer list; /* of struct wait, longest first once concluded */
    struct sorter delays;
    struct map positions;
};

void waits_take_edge(struct waits *waits, const struct edge *edge,
                     const struct selection *selection);

/* For time that is lost without an edge. */
void waits_add(struct waits *waits, struct wait wait);

/* Also tells each call site how long it waited. */
void waits_conclude(struct waits *waits, struct call_sites *sites);

#endif
