/* The data of the page's timeline, within a fixed budget however long the trace is. */
#ifndef PAPITRACE_TOOLS_COMMANDS_VIEW_TIMELINE_H
#define PAPITRACE_TOOLS_COMMANDS_VIEW_TIMELINE_H

#include "analysis/analysis.h"
#include "common/json.h"

/* Keeps every message, or every second, fourth... as their number grows. */
struct message_subset {
    struct buffer kept; /* of struct message */
    uint64_t seen, stride;
};

void message_subset_add(void *opaque, const struct message *message);

/* Reads the trace a second time, now that the analysis knows how much is in it. */
void timeline_write(struct json *json, const struct analysis *analysis,
                    const struct message_subset *messages);

#endif
