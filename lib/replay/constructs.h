/* Keeps OpenMP's forks and teams paired, whatever has been lost. It is private to this folder. */
#ifndef PAPITRACE_REPLAY_CONSTRUCTS_H
#define PAPITRACE_REPLAY_CONSTRUCTS_H

#include "replay/state.h"

/* Takes a fork or the begin of a team, and a join or the end of one. */
void constructs_begin(struct replay *replay, const struct record *record);
void constructs_end(struct replay *replay, enum record_kind kind);

/* A worker's stream ends inside its last team, as it hears of that end only when it is woken. */
void constructs_end_idle_worker(struct replay *replay);

/* Ends all open regions, teams and forks. */
void constructs_close_all(struct replay *replay, unsigned marks);

#endif
