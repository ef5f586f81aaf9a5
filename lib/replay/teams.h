/* The OpenMP teams of one process. A log entry gives the members for a key, from one instance
 * on. Once the list is prepared it does not change, so threads can be replayed in any order. */
#ifndef PAPITRACE_REPLAY_TEAMS_H
#define PAPITRACE_REPLAY_TEAMS_H

#include "journal/records.h"
#include "journal/snapshot.h"

struct team_entry {
    uint64_t key, first_instance;
    uint64_t parent_key, parent_instance;
    struct cursor runs;      /* of thread numbers */
    uint64_t master_left_at; /* for the last time, or 0 */
};

/* How a checkpoint keeps an open fork or team, or with RECORD_TEAM_END a team that has ended. */
struct saved_construct {
    uint64_t kind;
    struct team_record team;
    uint64_t depth, tick;
};

void saved_construct_put(struct buffer *out, const struct saved_construct *construct);

/* False at the end of the list. */
bool saved_construct_take(struct cursor *list, struct saved_construct *construct);

void teams_read_entry(struct buffer *teams, struct cursor *fields);

/* Sorts the entries, drops the members that cannot be right, and reads in the masters' streams when
 * they left their teams. Damage there is left for the masters' own replay to report. */
void teams_prepare(struct buffer *teams, const char *directory, const struct snapshot *snapshot);

/* NULL if the members of that instance are not known. */
const struct team_entry *teams_find(const struct buffer *teams, uint64_t key, uint64_t instance);

#endif
