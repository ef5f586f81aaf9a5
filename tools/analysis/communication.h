/* Who sent how much to whom: a consumer of the matcher's edges. A message counts where it was
 * sent. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_COMMUNICATION_H
#define PAPITRACE_TOOLS_ANALYSIS_COMMUNICATION_H

#include "analysis/matcher.h"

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
    struct buffer traffic; /* of struct traffic, most bytes first */

    /* If set, is told of each message in the selection. */
    void (*on_message)(void *context, const struct message *message);
    void *context;

    bool is_counted_elsewhere; /* then edges add nothing to the totals */
    struct map traffic_positions;
};

void communication_take_edge(struct communication *communication, const struct edge *edge,
                             const struct selection *selection);

/* `to` may be NONE. */
void communication_count(struct communication *communication, uint32_t from, uint32_t to,
                         uint64_t messages, uint64_t bytes);
void communication_conclude(struct communication *communication);

#endif
