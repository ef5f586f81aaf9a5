/* Turns the records of a block into events. It is private to this folder. */
#ifndef PAPITRACE_REPLAY_BLOCKS_H
#define PAPITRACE_REPLAY_BLOCKS_H

#include "journal/block.h"
#include "replay/state.h"

void blocks_replay(struct replay *replay, struct block block);

/* These set what a checkpoint has kept, as a record would. */
void blocks_choose_counter_set(struct replay *replay, uint64_t set);
void blocks_add_throttled(struct replay *replay, struct call_count count);

#endif
