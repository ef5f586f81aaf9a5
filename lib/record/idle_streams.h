/* Once the budget is spent, a thread that ends leaves its stream to the next one that begins. So a
 * program that starts threads for ever has no more streams than it has threads at one time. Only
 * the session calls these functions. */
#ifndef PAPITRACE_RECORD_IDLE_STREAMS_H
#define PAPITRACE_RECORD_IDLE_STREAMS_H

#include "record/recorder_state.h"

/* Takes the stream from its recorder, unless memory is short. */
void idle_streams_add(struct recorder *recorder);

/* Gives the recorder a stream that had the same counters. False if there is none. */
bool idle_streams_take(struct recorder *recorder);

/* For streams whose journal is finished, or belongs to the parent. */
void idle_streams_close(void);

#endif
