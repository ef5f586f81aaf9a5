/* Leaves a stretch of time out of a timeline. All that is open ends where it begins, recording is
 * off for its length, and the regions that are open at its end are resumed. Whatever the stream
 * holds of that stretch is followed but not given. It is private to this folder. */
#ifndef PAPITRACE_REPLAY_GAP_H
#define PAPITRACE_REPLAY_GAP_H

#include "replay/state.h"

void gap_prepare(struct replay *replay, struct gap gap);

/* Passes the edges that lie before this tick. */
void gap_pass(struct replay *replay, uint64_t tick);

/* Begins the gap if it has not begun, and makes it last up to this tick at least. */
void gap_extend(struct replay *replay, uint64_t tick);

/* Ends the gap if it has begun. */
void gap_finish(struct replay *replay);

#endif
