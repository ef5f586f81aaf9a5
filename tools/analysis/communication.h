/* Who sent how much to whom, and how fast. A message counts where it was sent. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_COMMUNICATION_H
#define PAPITRACE_TOOLS_ANALYSIS_COMMUNICATION_H

#include "analysis/selection.h"
#include "analysis/sorter.h"

struct traffic {
    uint32_t from, to;
    uint64_t messages, bytes;
};

/* What one call has sent on one communicator, as the timeline has it. The ticks run from the moment
 * when all that it depends on were ready, until the data had arrived. */
struct flow {
    uint32_t call, comm; /* the first is a region, or NONE */
    bool is_collective;
    uint64_t count, bytes, smallest, largest, ticks;
};

struct message {
    uint32_t from_location, to_location;
    uint64_t sent, received, bytes;
    uint32_t call, comm, tag;
    uint64_t ticks; /* as in struct flow */
};

struct communication {
    const struct trace *trace;
    const struct selection *selection;
    uint64_t messages, bytes, unmatched;
    struct buffer traffic; /* of struct traffic, most bytes first */
    struct buffer flows;   /* of struct flow, likewise */

    /* If set, is told of each message in the selection. */
    void (*on_message)(void *context, const struct message *message);
    void *context;

    bool is_counted_elsewhere; /* then messages add nothing to the totals and the traffic */
    struct map traffic_positions, flow_positions;
};

/* These take the records that ends.h describes. One end of a message is NULL if the trace lacks it.
 */
void communication_take_message(struct communication *communication, const struct occurrence *send,
                                const struct occurrence *receive);
void communication_take_collective(struct communication *communication,
                                   const struct occurrence *member, uint64_t ready);

/* `to` may be NONE. */
void communication_count(struct communication *communication, uint32_t from, uint32_t to,
                         uint64_t messages, uint64_t bytes);
void communication_conclude(struct communication *communication);

#endif
