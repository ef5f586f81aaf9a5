/* Puts a replay into a checkpoint, and takes it out again. It is private to this folder. */
#ifndef PAPITRACE_REPLAY_SAVED_STATE_H
#define PAPITRACE_REPLAY_SAVED_STATE_H

#include "replay/checkpoint.h"
#include "replay/state.h"

/* Appends all but the consumer's part. `origin_of` tells an open region's rewind point. */
void saved_state_put(const struct replay *replay, uint64_t void_from,
                     uint64_t (*origin_of)(const struct consumer *consumer, size_t level),
                     struct buffer *checkpoint);

/* Gives no Enter or Leave. A timeline must be inside its gap. */
void saved_state_take(struct replay *replay, struct checkpoint_parts parts);

#endif
