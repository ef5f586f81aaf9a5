#include "replay/nesting.h"

static uint32_t *stack_of(const struct replay *replay)
{
    return BUFFER_ITEMS(&replay->stack, uint32_t);
}

static void give(struct replay *replay, __typeof__(replay->consumer->enter) event, uint32_t region,
                 unsigned marks)
{
    struct consumer *consumer = replay->consumer;
    if (!consumer->failed && event(consumer, region, marks))
        consumer->failed = true;
}

static void choose_way(struct replay *replay)
{
    replay->needs_slow_way = replay->poll_count > 0 || replay_leaves_out(replay) || replay->resumed;
}

void nesting_note_resumption(struct replay *replay, uint32_t region)
{
    replay->resumed = region;
    choose_way(replay);
}

void nesting_add_failed_polls(struct replay *replay, struct call_count polls)
{
    size_t slot = 0;
    while (slot < replay->poll_count && replay->polls[slot].region != polls.region)
        slot++;
    if (slot < replay->poll_count)
        replay->polls[slot].calls += polls.calls;
    else if (slot < COUNT_OF(replay->polls))
        replay->polls[replay->poll_count++] = polls;
    choose_way(replay);
}

void nesting_give_polls(struct replay *replay)
{
    if (replay->poll_count > 0)
        TELL(replay, counted_calls, RECORD_FAILED_POLLS, replay->polls, replay->poll_count);
    replay->poll_count = 0;
    choose_way(replay);
}

void nesting_switch(struct replay *replay, bool off)
{
    replay->is_off_after_gap = off;
    if (replay->is_in_gap || off == replay->consumer->now.is_switched_off)
        return;
    nesting_give_polls(replay);
    replay->consumer->now.is_switched_off = off;
    TELL(replay, record, &(struct record){.kind = RECORD_SWITCH, .recording.is_on = !off});
}

/* As in Score-P, a gap of no length shows where something was discarded. */
void nesting_set_discarding(struct replay *replay, bool is_discarding)
{
    if (is_discarding && !replay->is_discarding && !replay->consumer->now.is_switched_off) {
        nesting_switch(replay, true);
        nesting_switch(replay, false);
    }
    replay->is_discarding = is_discarding;
    choose_way(replay);
}

void nesting_enter_slow(struct replay *replay, uint32_t region)
{
    nesting_give_polls(replay);
    uint32_t entry = region | (replay->is_discarding ? DISCARDED_REGION : 0) |
                     (replay->is_in_gap ? SUSPENDED_REGION : 0);
    buffer_append(&replay->stack, &entry, sizeof entry);
    replay->consumer->failed |= replay->stack.failed;
    if (!(entry & HIDDEN_REGION))
        give(replay, replay->consumer->enter, region,
             replay->resumed == region ? VISIT_RESUMED : 0);
    nesting_note_resumption(replay, 0);
}

void nesting_close_down_to(struct replay *replay, size_t depth, unsigned marks)
{
    nesting_give_polls(replay);
    while (nesting_depth(replay) > depth) {
        uint32_t region = nesting_innermost(replay);
        replay->stack.size -= sizeof region;
        if (!(region & HIDDEN_REGION))
            give(replay, replay->consumer->leave, region, marks);
    }
}

/* The depth at which the region is open, or 0. */
static size_t depth_of(const struct replay *replay, uint32_t region)
{
    size_t depth = nesting_depth(replay);
    while (depth > 0 && (stack_of(replay)[depth - 1] & ~HIDDEN_REGION) != region)
        depth--;
    return depth;
}

/* Only a loss in the journal brings a Leave that does not match the innermost region. */
void nesting_leave_slow(struct replay *replay, uint32_t region)
{
    size_t depth = depth_of(replay, region);
    if (depth == 0)
        return;
    nesting_close_down_to(replay, depth, VISIT_UNFINISHED);
    nesting_close_down_to(replay, depth - 1, 0);
}

void nesting_leave_beneath(struct replay *replay, uint32_t region)
{
    size_t depth = depth_of(replay, region);
    size_t top = nesting_depth(replay);
    if (depth == 0)
        return;
    uint32_t *stack = stack_of(replay);
    bool was_given = !(stack[depth - 1] & HIDDEN_REGION);
    if (was_given)
        nesting_close_down_to(replay, depth - 1, 0);
    for (size_t level = depth; level < top; level++) {
        stack[level - 1] = stack[level];
        if (was_given && !(stack[level] & HIDDEN_REGION))
            give(replay, replay->consumer->enter, stack[level], VISIT_RESUMED | VISIT_SPLIT);
    }
    replay->stack.size = (top - 1) * sizeof *stack;
}

void nesting_suspend(struct replay *replay, size_t depth)
{
    nesting_give_polls(replay);
    uint32_t *stack = stack_of(replay);
    for (size_t level = nesting_depth(replay); level-- > depth;) {
        if (!(stack[level] & HIDDEN_REGION))
            give(replay, replay->consumer->leave, stack[level], VISIT_UNFINISHED);
        stack[level] |= SUSPENDED_REGION;
    }
}

void nesting_resume(struct replay *replay)
{
    uint32_t *stack = stack_of(replay);
    for (size_t level = 0; level < nesting_depth(replay); level++) {
        stack[level] &= ~SUSPENDED_REGION;
        if (!(stack[level] & HIDDEN_REGION))
            give(replay, replay->consumer->enter, stack[level], VISIT_RESUMED);
    }
    choose_way(replay);
}

void nesting_bridge_loss(struct replay *replay, struct cursor open_regions, uint64_t tick)
{
    size_t shared = 0;
    struct cursor rest = open_regions;
    while (shared < nesting_depth(replay) && cursor_left(&rest) > 0 &&
           cursor_number(&rest) == (stack_of(replay)[shared] & ~HIDDEN_REGION)) {
        shared++;
        open_regions = rest;
    }
    nesting_close_down_to(replay, shared, VISIT_UNFINISHED);
    replay_advance_to(replay, tick);
    while (cursor_left(&open_regions) > 0) {
        uint64_t region = cursor_number(&open_regions);
        if (region <= REGION_ID_MAX)
            nesting_enter_slow(replay, (uint32_t)region);
    }
}
