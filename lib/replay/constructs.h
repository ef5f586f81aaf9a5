/* Keeps OpenMP's forks and teams paired, whatever has been lost. It is private to this folder. */
#ifndef PAPITRACE_REPLAY_CONSTRUCTS_H
#define PAPITRACE_REPLAY_CONSTRUCTS_H

#include "replay/state.h"

/* Takes a fork or the begin of a team, and a join or the end of one. */
void constructs_begin(struct replay *replay, const struct record *record);
void constructs_end(struct replay *replay, enum record_kind kind);

/* A worker's stream ends inside its last team, as it hears of that end only when it is woken.
 * This gives the tick at which that team ended, or 0 if the thread is no such worker. */
uint64_t constructs_idle_since(const struct replay *replay);

/* Also ends the regions inside it. */
void constructs_close_innermost(struct replay *replay, unsigned marks);

/* Ends them and the regions in them for the consumer, as a gap begins. Only regions are resumed. */
void constructs_suspend(struct replay *replay);

void constructs_save(const struct replay *replay, struct buffer *out);
void constructs_restore(struct replay *replay, struct cursor saved);

/* Ends all open regions, teams and forks. */
void constructs_close_all(struct replay *replay, unsigned marks);

#endif
