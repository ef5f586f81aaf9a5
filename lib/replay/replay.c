#include "replay/replay.h"

#include "journal/paradigms.h"
#include "journal/stream_reader.h"
#include "replay/constructs.h"
#include "replay/nesting.h"

static void choose_counter_set(struct replay *replay, uint64_t set)
{
    memset(replay->stored_values, 0, sizeof replay->stored_values);
    if (set == replay->counter_set)
        return;
    uint32_t ids[COUNTERS_PER_SET_MAX];
    replay->counter_set = set;
    replay->clocks = 0;
    replay->consumer->now.counter_count = process_log_counters(replay->log, set, ids);
    TELL(replay, counters, ids);
}

/* A short record has no fields. Its values are the last stored ones, with the clocks moved on. That
 * may take a clock a little past the next stored value, where it then waits. */
static ALWAYS_INLINE void read_values(struct replay *replay, struct moment *now,
                                      struct cursor *changes)
{
    size_t count = now->counter_count;
    if (count == 0)
        return;
    if (cursor_left(changes) > 0) {
        replay->stored_tick = now->tick;
        for (size_t i = 0; i < count; i++)
            replay->stored_values[i] += zigzag_decode(cursor_number(changes));
    }
    uint64_t ns = (now->tick - replay->stored_tick) * replay->clock_rate >> CLOCK_RATE_SHIFT;
    uint64_t clocks = replay->clocks;
    for (size_t i = 0; i < count; i++, clocks >>= 1)
        now->values[i] = clocks & 1 ? MAX_OF(now->values[i], replay->stored_values[i] + ns)
                                    : replay->stored_values[i];
}

static void add_throttled(struct replay *replay, struct call_count count)
{
    uint64_t position = map_get(&replay->throttled_positions, count.region);
    if (position) {
        BUFFER_ITEMS(&replay->throttled, struct call_count)[position - 1].calls += count.calls;
        return;
    }
    buffer_append(&replay->throttled, &count, sizeof count);
    replay->consumer->failed |=
        replay->throttled.failed || !map_put(&replay->throttled_positions, count.region,
                                             BUFFER_COUNT(&replay->throttled, struct call_count));
}

static bool is_inside_mpi_call(const struct replay *replay)
{
    return process_log_mark(replay->log, ENTRY_REGION, nesting_innermost(replay)) ==
           PARADIGM_MPI + 1;
}

/* One record gives both the begin and the end of a collective, so no loss can part them. */
static void begin_collective(struct replay *replay)
{
    if (replay->has_begun_collective || !is_inside_mpi_call(replay))
        return;
    TELL(replay, collective_begins, replay->previous_tick);
    replay->has_begun_collective = true;
}

/* These records describe the stream, or keep its nesting, and so hold inside a discard too. */
static bool follow_structure(struct replay *replay, struct record *record)
{
    switch (record->kind) {
    case RECORD_BLOCK_START:
        choose_counter_set(replay, record->block_start.counter_set);
        return true;
    case RECORD_COUNTER_SET:
        choose_counter_set(replay, record->counter_set.id);
        return true;
    case RECORD_CLOCK_RATE:
        replay->clock_rate = record->clock_rate.rate;
        replay->clocks = record->clock_rate.clocks;
        return true;
    case RECORD_STOP:
        replay->findings.flags |= PROCESS_STOPPED_EARLY;
        constructs_close_all(replay, VISIT_UNFINISHED);
        return true;
    case RECORD_SWITCH:
        nesting_switch(replay, !record->recording.is_on);
        return true;
    case RECORD_LEAVE_BENEATH:
        read_values(replay, &replay->consumer->now, &record->boundary.changes);
        nesting_leave_beneath(replay, (uint32_t)record->boundary.region & REGION_ID_MAX);
        return true;
    case RECORD_READING:
        read_values(replay, &replay->consumer->now, &record->boundary.changes);
        return false;
    case RECORD_THROTTLED:
        add_throttled(replay,
                      (struct call_count){(uint32_t)record->count.region, record->count.calls});
        return true;
    case RECORD_RESUMPTION:
        nesting_note_resumption(replay, (uint32_t)record->resumption.region);
        return true;
    case RECORD_FORK:
    case RECORD_TEAM_BEGIN:
        constructs_begin(replay, record);
        return true;
    case RECORD_JOIN:
    case RECORD_TEAM_END:
        constructs_end(replay, record->kind);
        return true;
    default:
        return record->kind == RECORD_DISCARD;
    }
}

/* A record is dropped if what it names, or the region that it belongs to, is gone. */
static bool has_context(const struct replay *replay, const struct record *record)
{
    for (size_t i = 0; i < record->reference_count; i++)
        if (!process_log_defines(replay->log, record->references[i].entry,
                                 record->references[i].id))
            return false;
    if (record->kind == RECORD_INTEGER_PARAMETER || record->kind == RECORD_TEXT_PARAMETER)
        return !(nesting_innermost(replay) & HIDDEN_REGION);
    return (record->family != FAMILY_MPI && record->family != FAMILY_MPI_IO) ||
           is_inside_mpi_call(replay);
}

static NOINLINE void replay_other(struct replay *replay, enum record_kind kind,
                                  struct cursor fields)
{
    struct record record;
    if (!record_decode(&record, kind, fields)) {
        replay->findings.unknown_records += !replay->is_discarding;
        return;
    }
    if (replay->is_discarding && record.family == FAMILY_MPI)
        replay->findings.incomplete |= INCOMPLETE_MPI;
    if (replay->is_discarding && record.family == FAMILY_LOCK)
        replay->findings.incomplete |= INCOMPLETE_LOCKS;
    if (!has_context(replay, &record) || follow_structure(replay, &record) || replay->is_discarding)
        return;
    if (kind == RECORD_FAILED_POLLS) {
        nesting_add_failed_polls(
            replay, (struct call_count){(uint32_t)record.count.region, record.count.calls});
        return;
    }
    if (kind == RECORD_COLLECTIVE) {
        begin_collective(replay);
        replay->has_begun_collective = false;
    }
    TELL(replay, record, &record);
}

static void follow_discards(struct replay *replay, uint64_t offset)
{
    const struct stretch *discards = BUFFER_ITEMS(&replay->foresight.discards, struct stretch);
    size_t count = BUFFER_COUNT(&replay->foresight.discards, struct stretch);
    while (replay->next_discard < count && discards[replay->next_discard].to <= offset)
        replay->next_discard++;
    const struct stretch *next =
        replay->next_discard < count ? &discards[replay->next_discard] : NULL;
    nesting_set_discarding(replay, next && next->from <= offset);
    replay->next_boundary = UINT64_MAX;
    if (next)
        replay->next_boundary = replay->is_discarding ? next->to : next->from;
}

/* False if the consumer has failed. */
static NOINLINE bool follow_foresight(struct replay *replay, uint64_t offset)
{
    const struct buffer *list = &replay->foresight.collectives;
    const struct stretch *collectives = BUFFER_ITEMS(list, struct stretch);
    size_t count = BUFFER_COUNT(list, struct stretch);
    follow_discards(replay, offset);
    for (; replay->next_collective < count && collectives[replay->next_collective].from <= offset;
         replay->next_collective++)
        if (offset < collectives[replay->next_collective].to && !replay->is_discarding)
            begin_collective(replay);
    if (replay->next_collective < count)
        replay->next_boundary =
            MIN_OF(replay->next_boundary, collectives[replay->next_collective].from);
    return !replay->consumer->failed;
}

static struct block resume_after_loss(struct replay *replay, struct block block)
{
    struct raw_record raw;
    struct record start;
    if (block_next_record(&block, &raw) && raw.kind == RECORD_BLOCK_START &&
        record_decode(&start, raw.kind, raw.fields)) {
        choose_counter_set(replay, start.block_start.counter_set);
        nesting_bridge_gap(replay, start.block_start.open_regions, block.tick);
    }
    return block;
}

static void replay_block(struct replay *replay, struct block block)
{
    struct consumer *consumer = replay->consumer;
    uint64_t address_to_offset = block_offset(&block) - (uintptr_t)block.records.next;
    struct raw_record raw;
    for (const uint8_t *start = block.records.next;
         !consumer->failed && block_next_record(&block, &raw); start = block.records.next) {
        uint64_t offset = address_to_offset + (uintptr_t)start;
        replay->previous_tick = consumer->now.tick;
        consumer->now.tick = MAX_OF(consumer->now.tick, block.tick);
        if (unlikely(offset >= replay->next_boundary) && !follow_foresight(replay, offset))
            break;
        if (raw.kind == RECORD_ENTER) {
            read_values(replay, &consumer->now, &raw.fields);
            nesting_enter(replay, consumer, raw.region);
        } else if (raw.kind == RECORD_LEAVE) {
            read_values(replay, &consumer->now, &raw.fields);
            nesting_leave(replay, consumer, raw.region);
        } else {
            replay_other(replay, raw.kind, raw.fields);
        }
    }
    replay->findings.lost_bytes += cursor_left(&block.records);
}

static void replay_stream(struct replay *replay)
{
    struct consumer *consumer = replay->consumer;
    struct replay_findings *findings = &replay->findings;
    struct stream_reader reader;
    struct block block;
    consumer->failed |=
        !foresight_take(&replay->foresight, replay->log, replay->thread, &findings->read_error);
    stream_reader_open(&reader, replay->log->directory, replay->thread);
    while (!consumer->failed && stream_reader_next(&reader, &block)) {
        struct block peek = block;
        struct raw_record first;
        if (findings->first_tick == UINT64_MAX && block_next_record(&peek, &first))
            consumer->now.tick = findings->first_tick = peek.tick;
        replay_block(replay, block.follows_loss ? resume_after_loss(replay, block) : block);
        if (consumer->progress)
            consumer->progress(cursor_left(&block.records));
    }
    findings->lost_bytes += reader.lost_bytes;
    findings->read_error = reader.read_error ? reader.read_error : findings->read_error;
    consumer->failed |= reader.failed;
    stream_reader_close(&reader);
    nesting_set_discarding(replay, false);
    foresight_release(&replay->foresight);
}

static void tell_last_place(struct replay *replay)
{
    struct buffer open = {0};
    for (size_t level = 0; level < nesting_depth(replay); level++) {
        uint32_t region = BUFFER_ITEMS(&replay->stack, uint32_t)[level] & ~HIDDEN_REGION;
        buffer_append(&open, &region, sizeof region);
    }
    TELL(replay, last_place, BUFFER_ITEMS(&open, uint32_t), BUFFER_COUNT(&open, uint32_t),
         replay->poll_count > 0 ? replay->polls[0].region : 0);
    buffer_release(&open);
}

/* A thread that outlives the trace has no last reading, so its open regions lack counts. */
static void close_at_end(struct replay *replay)
{
    bool outlived = (replay->log->flags & PROCESS_ENDED) && !replay->thread->ended;
    bool lacks_counts =
        outlived && replay->consumer->now.counter_count > 0 && nesting_depth(replay) > 0;
    if (lacks_counts)
        replay->findings.flags |= PROCESS_HAS_UNCOUNTED_ENDS;
    replay_advance_to(replay, replay->log->end_tick);
    constructs_close_all(replay, !outlived || lacks_counts ? VISIT_UNFINISHED : 0);
}

struct replay_findings replay_thread(const struct process_log *log,
                                     const struct thread_snapshot *thread,
                                     struct consumer *consumer)
{
    struct replay replay = {
        .log = log, .thread = thread, .consumer = consumer, .findings.first_tick = UINT64_MAX};
    bool spans_process = replay_spans_process(log, thread);
    if (spans_process)
        consumer->now.tick = replay.findings.first_tick = log->clock.first_point.tick;
    if (log->directory)
        replay_stream(&replay);
    constructs_end_idle_worker(&replay);
    if (!consumer->failed)
        tell_last_place(&replay);
    if (!consumer->failed &&
        (spans_process || nesting_depth(&replay) + replay.poll_count + replay.constructs.size > 0))
        close_at_end(&replay);
    nesting_switch(&replay, false);
    if (replay.throttled.size > 0)
        TELL(&replay, counted_calls, RECORD_THROTTLED,
             BUFFER_ITEMS(&replay.throttled, struct call_count),
             BUFFER_COUNT(&replay.throttled, struct call_count));
    replay.findings.lost_window = thread->started && !thread->ended && !thread->has_window &&
                                  !(log->flags & PROCESS_HAS_ONLY_COPIES);

    buffer_release(&replay.stack);
    buffer_release(&replay.constructs);
    buffer_release(&replay.throttled);
    map_release(&replay.throttled_positions);
    return replay.findings;
}
