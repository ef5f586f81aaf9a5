/* One look at the journals of an unfinished run, which changes nothing. */
#ifndef PAPITRACE_TOOLS_COMMANDS_STATUS_LOOK_H
#define PAPITRACE_TOOLS_COMMANDS_STATUS_LOOK_H

#include "commands/finish/runs.h"
#include "status/diagnosis.h"

/* Summed over all threads and ranks. */
struct region_total {
    char *name;
    double calls, exclusive_seconds;
};

struct look {
    const struct run *run;
    bool is_alive, has_ended;
    bool has_only_copies; /* so it may be as old as the job's PAPITRACE_SYNC_INTERVAL */
    uint32_t unread_ranks;
    char program[256];
    double seconds; /* of the longest process */
    struct survey survey;
    struct diagnosis diagnosis;
    struct buffer regions; /* of struct region_total, with the most time first */
    struct map positions;
};

void look_at(struct look *look, const struct run *run);
void look_release(struct look *look);

#endif
