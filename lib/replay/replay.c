#include "replay/replay.h"

#include "base/pages.h"
#include "journal/stream_reader.h"
#include "replay/blocks.h"
#include "replay/constructs.h"
#include "replay/gap.h"
#include "replay/nesting.h"
#include "replay/saved_state.h"

static void replay_part(struct replay *replay, struct stream_reader *reader)
{
    struct consumer *consumer = replay->consumer;
    struct block block;
    while (!consumer->failed && stream_reader_next(reader, &block)) {
        blocks_replay(replay, block);
        if (consumer->progress)
            consumer->progress(cursor_left(&block.records));
    }
}

static void replay_stream(struct replay *replay, bool skips_head)
{
    struct consumer *consumer = replay->consumer;
    struct replay_findings *findings = &replay->findings;
    struct checkpoint_parts checkpoint = checkpoint_parts_of(replay->thread);
    struct stream_reader reader;
    if (replay->is_timeline)
        consumer->failed |=
            !foresight_take(&replay->foresight, replay->log, replay->thread, &findings->read_error);
    stream_reader_open(&reader, replay->log->directory, replay->thread);
    if (!skips_head || !checkpoint.exists)
        replay_part(replay, &reader);
    if (stream_reader_cross_gap(&reader)) {
        if (checkpoint.exists && replay->is_timeline)
            gap_extend(replay, checkpoint.tick);
        if (checkpoint.exists)
            saved_state_take(replay, checkpoint);
        replay_part(replay, &reader);
    }
    findings->lost_bytes += reader.lost_bytes;
    findings->read_error = reader.read_error ? reader.read_error : findings->read_error;
    consumer->failed |= reader.failed;
    stream_reader_close(&reader);
    nesting_set_discarding(replay, false);
    foresight_release(&replay->foresight);
}

static void advance_across_gap(struct replay *replay, uint64_t tick)
{
    if (tick > replay->next_edge)
        gap_pass(replay, tick);
    replay_advance_to(replay, tick);
}

static void tell_last_place(struct replay *replay)
{
    struct last_place place = {.regions = BUFFER_ITEMS(&replay->stack, uint32_t),
                               .depth = nesting_depth(replay),
                               .polled = replay->poll_count > 0 ? replay->polls[0].region : 0,
                               .since = replay->consumer->now.tick};
    for (size_t i = 0; i < replay->poll_count; i++)
        place.failed_polls += replay->polls[i].calls;
    TELL(replay, last_place, &place);
}

/* A thread that outlives the trace has no last reading, so its open regions lack counts. */
static void close_at_end(struct replay *replay)
{
    bool outlived = (replay->log->flags & PROCESS_ENDED) && !replay->thread->ended;
    bool lacks_counts =
        outlived && replay->consumer->now.counter_count > 0 && nesting_depth(replay) > 0;
    if (lacks_counts)
        replay->findings.flags |= PROCESS_HAS_UNCOUNTED_ENDS;
    advance_across_gap(replay, replay->log->end_tick);
    gap_finish(replay);
    constructs_close_all(replay, !outlived || lacks_counts ? VISIT_UNFINISHED : 0);
}

static void conclude(struct replay *replay)
{
    uint64_t idle_since = constructs_idle_since(replay);
    if (idle_since > 0) {
        advance_across_gap(replay, idle_since);
        constructs_close_innermost(replay, 0);
    }
    if (!replay->consumer->failed && !replay->is_timeline)
        tell_last_place(replay);
    if (!replay->consumer->failed &&
        (replay_spans_process(replay->log, replay->thread) ||
         nesting_depth(replay) + replay->poll_count + replay->constructs.size > 0))
        close_at_end(replay);
    gap_finish(replay);
    nesting_switch(replay, false);
    if (replay->throttled.size > 0)
        TELL(replay, counted_calls, RECORD_THROTTLED,
             BUFFER_ITEMS(&replay->throttled, struct call_count),
             BUFFER_COUNT(&replay->throttled, struct call_count));
}

static struct replay blank_replay(struct consumer *consumer, bool is_paged)
{
    return (struct replay){.consumer = consumer,
                           .findings.first_tick = UINT64_MAX,
                           .next_edge = UINT64_MAX,
                           .stack.paged = is_paged,
                           .constructs.paged = is_paged,
                           .departures.paged = is_paged,
                           .throttled.paged = is_paged};
}

static void release(struct replay *replay)
{
    buffer_release(&replay->stack);
    buffer_release(&replay->constructs);
    buffer_release(&replay->departures);
    buffer_release(&replay->throttled);
    map_release(&replay->throttled_positions);
}

enum manner {
    AS_TIMELINE,
    AS_RECORDED,
    FROM_CHECKPOINT
};

static struct replay_findings replay_in(enum manner manner, const struct process_log *log,
                                        const struct thread_snapshot *thread,
                                        struct consumer *consumer)
{
    struct replay replay = blank_replay(consumer, false);
    replay.log = log;
    replay.thread = thread;
    replay.is_timeline = manner == AS_TIMELINE;
    if (replay.is_timeline)
        gap_prepare(&replay, log->gap);
    if (replay_spans_process(log, thread))
        consumer->now.tick = replay.findings.first_tick = log->clock.first_point.tick;
    if (log->directory)
        replay_stream(&replay, manner == FROM_CHECKPOINT);
    conclude(&replay);
    replay.findings.lost_window = thread->started && !thread->ended && !thread->has_window &&
                                  !(log->flags & PROCESS_HAS_ONLY_COPIES);
    release(&replay);
    return replay.findings;
}

struct replay_findings replay_thread(const struct process_log *log,
                                     const struct thread_snapshot *thread,
                                     struct consumer *consumer)
{
    return replay_in(AS_TIMELINE, log, thread, consumer);
}

struct replay_findings replay_as_recorded(const struct process_log *log,
                                          const struct thread_snapshot *thread,
                                          struct consumer *consumer)
{
    return replay_in(AS_RECORDED, log, thread, consumer);
}

struct replay_findings replay_from_checkpoint(const struct process_log *log,
                                              const struct thread_snapshot *thread,
                                              struct consumer *consumer)
{
    return replay_in(FROM_CHECKPOINT, log, thread, consumer);
}

struct replay *replay_create_live(struct consumer *consumer, uint8_t counter_count)
{
    struct replay *replay = pages_allocate(sizeof *replay);
    if (replay) {
        *replay = blank_replay(consumer, true);
        replay->live_counter_count = counter_count;
        replay->next_boundary = UINT64_MAX;
    }
    return replay;
}

void replay_live_block(struct replay *replay, struct block block)
{
    blocks_replay(replay, block);
}

void replay_save_live(const struct replay *replay, uint64_t void_from,
                      uint64_t (*origin_of)(const struct consumer *consumer, size_t level),
                      struct buffer *checkpoint)
{
    saved_state_put(replay, void_from, origin_of, checkpoint);
}

void replay_destroy_live(struct replay *replay)
{
    release(replay);
    pages_release(replay, sizeof *replay);
}
