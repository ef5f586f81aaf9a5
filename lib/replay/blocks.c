#include "replay/blocks.h"

#include "journal/paradigms.h"
#include "replay/constructs.h"
#include "replay/edits.h"
#include "replay/gap.h"
#include "replay/nesting.h"

void blocks_choose_counter_set(struct replay *replay, uint64_t set)
{
    memset(replay->stored_values, 0, sizeof replay->stored_values);
    struct moment *now = &replay->consumer->now;
    if (set == now->counter_set)
        return;
    uint32_t ids[COUNTERS_PER_SET_MAX] = {0};
    now->counter_set = (uint32_t)MIN_OF(set, (uint64_t)UINT32_MAX);
    replay->clocks = 0;
    if (replay->log)
        now->counter_count = process_log_counters(replay->log, set, ids);
    else
        now->counter_count = set > 0 ? replay->live_counter_count : 0;
    TELL(replay, counters, ids);
}

static ALWAYS_INLINE uint64_t clock_ns_at(const struct replay *replay, uint64_t tick)
{
    return (tick - replay->stored_tick) * replay->clock_rate >> CLOCK_RATE_SHIFT;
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
    uint64_t ns = clock_ns_at(replay, now->tick);
    uint64_t clocks = replay->clocks;
    for (size_t i = 0; i < count; i++, clocks >>= 1)
        now->values[i] = clocks & 1 ? MAX_OF(now->values[i], replay->stored_values[i] + ns)
                                    : replay->stored_values[i];
}

void blocks_add_throttled(struct replay *replay, struct call_count count)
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
    if (!replay->is_timeline || replay->has_begun_collective || !is_inside_mpi_call(replay))
        return;
    TELL(replay, collective_begins, replay->previous_tick);
    replay->has_begun_collective = true;
}

/* These records describe the stream, or keep its nesting, and so hold inside a discard too. */
static bool follow_structure(struct replay *replay, struct record *record)
{
    switch (record->kind) {
    case RECORD_BLOCK_START:
        blocks_choose_counter_set(replay, record->block_start.counter_set);
        return true;
    case RECORD_COUNTER_SET:
        blocks_choose_counter_set(replay, record->counter_set.id);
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
        blocks_add_throttled(
            replay, (struct call_count){(uint32_t)record->count.region, record->count.calls});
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
    case RECORD_DISCARD:
    case RECORD_REWIND_POINTS:
        nesting_give_polls(replay);
        return replay->is_timeline;
    default:
        return false;
    }
}

/* A record is dropped if what it names, or the region that it belongs to, is gone. */
static bool has_context(const struct replay *replay, const struct record *record)
{
    if (!replay->log)
        return true;
    for (size_t i = 0; i < record->reference_count; i++)
        if (!process_log_defines(replay->log, record->references[i].entry,
                                 record->references[i].id))
            return false;
    if (record->kind == RECORD_INTEGER_PARAMETER || record->kind == RECORD_TEXT_PARAMETER)
        return !(nesting_innermost(replay) & HIDDEN_REGION);
    return record->family != FAMILY_MPI || is_inside_mpi_call(replay);
}

static enum edit edit_at(const struct replay *replay, uint64_t end)
{
    return replay->is_timeline && replay->log->edits.count > 0
               ? edits_get(&replay->log->edits, replay->thread->thread, end)
               : EDIT_NONE;
}

/* False if the record is to be left out. */
static bool apply_edit(struct record *record, enum edit edit)
{
    if (edit == EDIT_UNPOST && record->kind == RECORD_SEND_REQUEST) {
        struct requested_message_record posted = record->requested_message;
        record->kind = RECORD_SEND;
        record->message =
            (struct message_record){posted.comm, posted.peer, posted.tag, posted.bytes};
    }
    return edit != EDIT_DROP;
}

/* Readers expect an I/O record inside a region, so a run gets a visit of no length. */
static void give_run(struct replay *replay, const struct record *record)
{
    uint32_t region = (uint32_t)record->io_run.region & REGION_ID_MAX;
    nesting_enter_slow(replay, region);
    TELL(replay, record, record);
    nesting_leave_slow(replay, region);
}

static NOINLINE void replay_other(struct replay *replay, enum record_kind kind,
                                  struct cursor fields, uint64_t end)
{
    struct record record;
    replay->consumer->now.offset = end;
    if (!record_decode(&record, kind, fields)) {
        replay->findings.unknown_records += !replay->is_discarding;
        return;
    }
    if (replay->is_discarding && record.family == FAMILY_MPI)
        replay->findings.incomplete |= INCOMPLETE_MPI;
    if (replay->is_discarding && record.family == FAMILY_LOCK)
        replay->findings.incomplete |= INCOMPLETE_LOCKS;
    if (!has_context(replay, &record) || follow_structure(replay, &record) ||
        replay_leaves_out(replay) || !apply_edit(&record, edit_at(replay, end)))
        return;
    if (kind == RECORD_FAILED_POLLS) {
        nesting_add_failed_polls(
            replay, (struct call_count){(uint32_t)record.count.region, record.count.calls});
        return;
    }
    if (kind == RECORD_IO_RUN) {
        give_run(replay, &record);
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

/* A collective may be begun ahead of its record only if that record is sure to be given. */
static bool will_be_given(const struct replay *replay, const struct stretch *collective)
{
    return !replay_leaves_out(replay) && collective->last_tick <= replay->next_edge &&
           edit_at(replay, collective->to) == EDIT_NONE;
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
        if (offset < collectives[replay->next_collective].to &&
            will_be_given(replay, &collectives[replay->next_collective]))
            begin_collective(replay);
    if (replay->next_collective < count)
        replay->next_boundary =
            MIN_OF(replay->next_boundary, collectives[replay->next_collective].from);
    return !replay->consumer->failed;
}

static NOINLINE bool pass_edge(struct replay *replay, uint64_t tick)
{
    gap_pass(replay, tick);
    return !replay->consumer->failed;
}

static struct block resume_after_loss(struct replay *replay, struct block block)
{
    struct raw_record raw;
    struct record start;
    if (block_next_record(&block, &raw) && raw.kind == RECORD_BLOCK_START &&
        record_decode(&start, raw.kind, raw.fields)) {
        blocks_choose_counter_set(replay, start.block_start.counter_set);
        if (block.tick > replay->next_edge)
            gap_pass(replay, block.tick);
        nesting_bridge_loss(replay, start.block_start.open_regions, block.tick);
    }
    return block;
}

static ALWAYS_INLINE bool begins_brief_visit(struct cursor records, uint64_t *words)
{
    const uint64_t low_halves = UINT64_C(0xffff) << 32 | 0xffff;
    if (cursor_left(&records) < sizeof *words)
        return false;
    memcpy(words, records.next, sizeof *words);
    uint64_t enter = *words & 0xfffc;
    return (*words & low_halves) ==
           ((enter | SHORT_RECORD | SHORT_RECORD_LEAVES) << 32 | enter | SHORT_RECORD);
}

/* False while a reader still holds a clock at a value that the stored one has not reached. */
static bool values_are_implied(const struct replay *replay, uint64_t tick)
{
    const struct moment *now = &replay->consumer->now;
    uint64_t ns = clock_ns_at(replay, tick);
    for (size_t i = 0; i < now->counter_count; i++)
        if (replay->clocks >> i & 1 ? now->values[i] > replay->stored_values[i] + ns
                                    : now->values[i] != replay->stored_values[i])
            return false;
    return true;
}

/* Returns the block after those of its first records that the consumer has taken. */
static NOINLINE struct block give_brief_visits(struct replay *replay, struct block block)
{
    struct consumer *consumer = replay->consumer;
    const uint8_t *start = block.records.next;
    if (replay->needs_slow_way || block.tick < consumer->now.tick || block.tick > INT64_MAX >> 1 ||
        !values_are_implied(replay, block.tick))
        return block;
    for (uint64_t words; begins_brief_visit(block.records, &words);
         block.records.next += sizeof words) {
        uint64_t entered = block.tick + (uint16_t)(words >> SHORT_DELTA_SHIFT);
        uint64_t ticks = words >> (32 + SHORT_DELTA_SHIFT);
        if (!consumer->brief_visit(
                consumer, (uint16_t)words >> SHORT_REGION_SHIFT, entered, ticks, replay->clocks,
                clock_ns_at(replay, entered + ticks) - clock_ns_at(replay, entered)))
            break;
        block.tick = entered + ticks;
    }
    if (block.records.next != start) {
        consumer->now.tick = block.tick;
        read_values(replay, &consumer->now, &(struct cursor){start, start, false});
    }
    return block;
}

static ALWAYS_INLINE void replay_records(struct replay *replay, struct block block,
                                         bool has_brief_way)
{
    struct consumer *consumer = replay->consumer;
    uint64_t address_to_offset = block_offset(&block) - (uintptr_t)block.records.next;
    struct raw_record raw;
    for (uint64_t words; !consumer->failed;) {
        if (has_brief_way && begins_brief_visit(block.records, &words))
            block = give_brief_visits(replay, block);
        uint64_t offset = address_to_offset + (uintptr_t)block.records.next;
        if (!block_next_record(&block, &raw) ||
            (unlikely(block.tick > replay->next_edge) && !pass_edge(replay, block.tick)))
            break;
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
            replay_other(replay, raw.kind, raw.fields,
                         address_to_offset + (uintptr_t)block.records.next);
        }
    }
    replay->findings.lost_bytes += cursor_left(&block.records);
}

void blocks_replay(struct replay *replay, struct block block)
{
    struct consumer *consumer = replay->consumer;
    struct block peek = block;
    struct raw_record first;
    if (replay->findings.first_tick == UINT64_MAX && block_next_record(&peek, &first))
        consumer->now.tick = replay->findings.first_tick = peek.tick;
    if (block.follows_loss)
        block = resume_after_loss(replay, block);
    if (consumer->brief_visit && !replay->is_timeline)
        replay_records(replay, block, true);
    else
        replay_records(replay, block, false);
}
