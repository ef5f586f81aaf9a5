/* The OpenMP teams of one process. A log entry gives the members for a key, from one instance on.
 */
#ifndef PAPITRACE_ARCHIVE_TEAMS_H
#define PAPITRACE_ARCHIVE_TEAMS_H

#include "archive/process.h"

struct team_entry {
    uint64_t key, first_instance;
    uint64_t parent_key, parent_instance;
    struct cursor runs; /* of thread numbers */
    uint32_t comm;      /* its local id, or NO_ID if the members are not known */
    bool is_defined;
    uint64_t master_left_at; /* most recently, in the threads replayed so far */
};

void teams_read_entry(struct process *process, struct cursor *fields);

/* After the log has been read. */
void teams_sort(struct process *process);

/* Defines the team's communicator at the first call. NULL if there is none. */
struct team_entry *teams_find(struct process *process, uint64_t key, uint64_t instance);

#endif
