/* Turns one thread's journal into checked, nested events for any consumer. It needs nothing from
 * the replay of another thread, and its memory grows with the nesting and not with the events. */
#ifndef PAPITRACE_REPLAY_REPLAY_H
#define PAPITRACE_REPLAY_REPLAY_H

#include "replay/consumer.h"
#include "replay/process_log.h"

/* The main thread's events last as long as its process, from the log's first clock point on. */
static inline bool replay_spans_process(const struct process_log *log,
                                        const struct thread_snapshot *thread)
{
    return thread->thread == 0 && log->clock.point_count > 0;
}

/* Sets `consumer->failed` if memory or descriptors run out. */
struct replay_findings replay_thread(const struct process_log *log,
                                     const struct thread_snapshot *thread,
                                     struct consumer *consumer);

#endif
