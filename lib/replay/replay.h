/* Turns one thread's journal into checked, nested events for any consumer. It needs nothing from
 * the replay of another thread, and its memory grows with the nesting and not with the events. */
#ifndef PAPITRACE_REPLAY_REPLAY_H
#define PAPITRACE_REPLAY_REPLAY_H

#include "journal/block.h"
#include "replay/consumer.h"
#include "replay/process_log.h"

/* The main thread's events last as long as its process, from the log's first clock point on. */
static inline bool replay_spans_process(const struct process_log *log,
                                        const struct thread_snapshot *thread)
{
    return thread->thread == 0 && log->clock.point_count > 0;
}

/* All of these set `consumer->failed` if memory or descriptors run out. */

/* Gives the timeline: without what was discarded, and with the log's gap and edits. */
struct replay_findings replay_thread(const struct process_log *log,
                                     const struct thread_snapshot *thread,
                                     struct consumer *consumer);

/* The rest give the events as they were recorded, with their RECORD_REWIND_POINTS and
 * RECORD_DISCARD. Where blocks were recycled, the open regions change without an event. */
struct replay_findings replay_as_recorded(const struct process_log *log,
                                          const struct thread_snapshot *thread,
                                          struct consumer *consumer);

/* The same from the thread's checkpoint on, if it has one. */
struct replay_findings replay_from_checkpoint(const struct process_log *log,
                                              const struct thread_snapshot *thread,
                                              struct consumer *consumer);

/* A replay inside the recording process has no log, and takes no lock and nothing from malloc. */
struct replay;
struct replay *replay_create_live(struct consumer *consumer, uint8_t counter_count);
void replay_live_block(struct replay *replay, struct block block);
void replay_destroy_live(struct replay *replay);

/* Appends a checkpoint up to the consumer's own part. saved_state.h explains the arguments. */
void replay_save_live(const struct replay *replay, uint64_t void_from,
                      uint64_t (*origin_of)(const struct consumer *consumer, size_t level),
                      struct buffer *checkpoint);

#endif
