/* Folds the blocks that a stream is about to recycle into its thread's profile. */
#ifndef PAPITRACE_RECORD_DIGEST_H
#define PAPITRACE_RECORD_DIGEST_H

#include "counters/counters.h"
#include "journal/sink.h"

/* `counters` may be NULL. Call it again when their flags have changed. */
void digest_attach(struct block_sink *sink, const struct counters *counters, uint32_t set);

#endif
