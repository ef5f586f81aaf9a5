/* A fold as the last part of a checkpoint. */
#ifndef PAPITRACE_PROFILE_SAVED_FOLD_H
#define PAPITRACE_PROFILE_SAVED_FOLD_H

#include "profile/fold.h"

void saved_fold_put(const struct fold *fold, struct buffer *out);

/* For a fold that has just begun. False if memory has run out, or the bytes make no sense. */
bool saved_fold_take(struct fold *fold, struct cursor in);

#endif
