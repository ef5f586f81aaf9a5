/* Sums the I/O records of a walk up by file. A call's time is that of the region around its record,
 * if that region is one for file I/O. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_FILE_EVENTS_H
#define PAPITRACE_TOOLS_ANALYSIS_FILE_EVENTS_H

#include "analysis/file_usage.h"
#include "analysis/walk.h"

struct file_events {
    struct file_usage *usage;
    struct map actions; /* of the transfers that are under way, each plus one */
    uint32_t location;
    uint64_t counted_until; /* there, so that two records in one call share its time */
};

/* Makes the walk give its I/O records to `events`. */
void file_events_join(struct file_events *events, struct walk *walk);
void file_events_release(struct file_events *events);

#endif
