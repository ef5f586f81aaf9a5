/* Who sent what to whom, and who waited for whom.
 *
 * Locations are read one after another, so each side of a message is noted on its own. Sorting then
 * brings the sides together, as it does the members of each collective. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_COMMUNICATION_H
#define PAPITRACE_TOOLS_ANALYSIS_COMMUNICATION_H

#include "sorter.h"
#include "walk.h"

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

struct traffic {
    uint32_t from, to;
    uint64_t messages, bytes;
};

struct message {
    uint32_t from_location, to_location;
    uint64_t sent, received, bytes;
};

struct communication {
    uint64_t messages, bytes, unmatched;
    uint64_t wait_ticks[WAIT_KIND_COUNT];
    struct buffer traffic; /* of struct traffic, most bytes first */
    struct buffer waits;   /* of struct wait, longest first */

    /* If set, is told of each message in the selection. */
    void (*on_message)(void *context, const struct message *message);
    void *context;

    struct sorter sends, receives, collectives, delays;
    struct map traffic_positions, wait_positions;
    struct map open_requests;          /* of the process that is being read */
    struct sorter process_collectives; /* likewise */
    uint64_t order;
    struct buffer probes; /* of struct occurrence: the latest run, which receives claim in order */
    size_t probes_claimed;
    uint64_t request_in_probe; /* that the present probe has posted, plus one */
};

/* The innermost frame's mark must be its node. */
void communication_note(struct communication *communication, const struct walk *walk,
                        const struct transfer *transfer);

/* The innermost frame is a blocking probe that is about to end. */
void communication_note_probe(struct communication *communication, const struct walk *walk);
void communication_end_process(struct communication *communication);
void communication_conclude(struct communication *communication, const struct trace *trace,
                            const struct selection *selection);

#endif
