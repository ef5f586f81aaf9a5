#include "replay/saved_state.h"

#include "replay/blocks.h"
#include "replay/constructs.h"
#include "replay/nesting.h"

static void put_counts(struct buffer *out, const struct call_count *counts, size_t size)
{
    buffer_put_number(out, size);
    for (size_t i = 0; i < size; i++) {
        buffer_put_number(out, counts[i].region);
        buffer_put_number(out, counts[i].calls);
    }
}

static void take_counts(struct replay *replay, struct cursor *saved,
                        void (*add)(struct replay *replay, struct call_count count))
{
    for (uint64_t left = cursor_number(saved); left > 0 && !saved->failed; left--) {
        struct call_count count = {.region = (uint32_t)cursor_number(saved) & REGION_ID_MAX};
        count.calls = cursor_number(saved);
        add(replay, count);
    }
}

/* Stored values and the clocks' rate are left out, since each block gives them anew. */
static void put_replay(const struct replay *replay,
                       uint64_t (*origin_of)(const struct consumer *consumer, size_t level),
                       struct buffer *out)
{
    const struct moment *now = &replay->consumer->now;
    const uint64_t fields[] = {replay->findings.first_tick, now->is_switched_off, replay->resumed,
                               now->counter_set, now->counter_count};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_put_number(out, fields[i]);
    for (size_t i = 0; i < now->counter_count; i++)
        buffer_put_number(out, now->values[i]);
    put_counts(out, replay->polls, replay->poll_count);
    put_counts(out, BUFFER_ITEMS(&replay->throttled, struct call_count),
               BUFFER_COUNT(&replay->throttled, struct call_count));
    for (size_t level = 0; level < nesting_depth(replay); level++) {
        buffer_put_number(out, BUFFER_ITEMS(&replay->stack, uint32_t)[level]);
        buffer_put_number(out, origin_of(replay->consumer, level));
    }
}

void saved_state_put(const struct replay *replay, uint64_t void_from,
                     uint64_t (*origin_of)(const struct consumer *consumer, size_t level),
                     struct buffer *checkpoint)
{
    buffer_put_number(checkpoint, replay->consumer->now.tick);
    buffer_put_number(checkpoint, void_from + 1);
    size_t start = buffer_begin_bytes(checkpoint);
    constructs_save(replay, checkpoint);
    buffer_end_bytes(checkpoint, start);
    start = buffer_begin_bytes(checkpoint);
    put_replay(replay, origin_of, checkpoint);
    buffer_end_bytes(checkpoint, start);
}

static bool is_discarded(const struct replay *replay, uint64_t origin)
{
    const struct stretch *discards = BUFFER_ITEMS(&replay->foresight.discards, struct stretch);
    size_t count = BUFFER_COUNT(&replay->foresight.discards, struct stretch);
    size_t next = replay->next_discard;
    while (next < count && discards[next].to < origin)
        next++;
    return origin == ORIGIN_DISCARDED || (next < count && discards[next].from < origin);
}

static void take_stack(struct replay *replay, struct cursor saved)
{
    buffer_clear(&replay->stack);
    while (cursor_left(&saved) > 0) {
        uint32_t entry = (uint32_t)cursor_number(&saved) & REGION_ID_MAX;
        uint64_t origin = cursor_number(&saved);
        if (replay->is_timeline)
            entry |= SUSPENDED_REGION | (is_discarded(replay, origin) ? DISCARDED_REGION : 0);
        buffer_append(&replay->stack, &entry, sizeof entry);
    }
    replay->consumer->failed |= replay->stack.failed;
}

void saved_state_take(struct replay *replay, struct checkpoint_parts parts)
{
    struct moment *now = &replay->consumer->now;
    struct cursor *saved = &parts.replay;
    uint64_t first_tick = cursor_number(saved) & INT64_MAX;
    replay->findings.first_tick = MIN_OF(replay->findings.first_tick, first_tick);
    replay_advance_to(replay, parts.tick);
    replay->is_off_after_gap = cursor_number(saved);
    now->is_switched_off = replay->is_timeline || replay->is_off_after_gap;
    nesting_note_resumption(replay, (uint32_t)cursor_number(saved));
    blocks_choose_counter_set(replay, cursor_number(saved));
    for (uint64_t i = 0, count = cursor_number(saved); i < count && !saved->failed; i++)
        now->values[i % COUNTERS_PER_SET_MAX] = cursor_number(saved);

    replay->poll_count = 0;
    take_counts(replay, saved, nesting_add_failed_polls);
    if (replay->is_timeline)
        replay->poll_count = 0; /* they lie in the gap */
    buffer_clear(&replay->throttled);
    map_release(&replay->throttled_positions);
    take_counts(replay, saved, blocks_add_throttled);
    take_stack(replay, *saved);
    constructs_restore(replay, parts.constructs);
}
