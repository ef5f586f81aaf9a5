/* Finds which events of different threads depend on each other, and gives each such edge to a
 * consumer. Its memory is bounded, however many there are.
 *
 * Locations are read one after another, so each end is noted on its own. Sorting then brings the
 * two ends of a message together, as it does the members of a collective. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_MATCHER_H
#define PAPITRACE_TOOLS_ANALYSIS_MATCHER_H

#include "analysis/sorter.h"
#include "analysis/walk.h"

enum edge_kind {
    EDGE_MESSAGE, /* from a send to its receive; one of the two is NULL if the trace lacks it */
    EDGE_PROBE,   /* from a send to the probe that waited for it */
    EDGE_RELEASE  /* from the arrival at a collective that a member depends on, to that member */
};

struct edge {
    enum edge_kind kind;
    const struct occurrence *from, *to; /* they last until the consumer returns */
    uint32_t from_process, to_process;  /* known even for an end that is NULL, or else NONE */
    uint64_t bytes;                     /* of a send */
};

struct matcher {
    struct sorter sends, receives, collectives;
    struct map open_requests;          /* of the process that is being read */
    struct sorter process_collectives; /* likewise */
    uint64_t order;
    struct buffer probes; /* of struct occurrence: the latest run, which receives claim in order */
    size_t probes_claimed;
    uint64_t request_in_probe; /* that the present probe has posted, plus one */
};

/* The innermost frame's mark must be its node, and its site a place among the call sites. */
void matcher_note(struct matcher *matcher, const struct walk *walk,
                  const struct transfer *transfer);

/* The innermost frame is a blocking probe that is about to end. */
void matcher_note_probe(struct matcher *matcher, const struct walk *walk);
void matcher_end_process(struct matcher *matcher);

/* Gives every edge once, and releases the matcher. */
typedef void edge_consumer(void *context, const struct edge *edge);
void matcher_yield(struct matcher *matcher, const struct trace *trace, edge_consumer *consume,
                   void *context);

#endif
