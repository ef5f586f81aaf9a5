/* Keeps a replay's regions properly nested, each Enter and Leave with its sample. */
#ifndef PAPITRACE_ARCHIVE_REPLAY_REGIONS_H
#define PAPITRACE_ARCHIVE_REPLAY_REGIONS_H

#include "archive/replay_state.h"
#include "base/varint.h"

/* Marks a region on the stack whose Enter was discarded, so that its Leave is not written. */
#define HIDDEN_REGION (UINT32_C(1) << 31)

static inline size_t replay_depth(const struct replay *replay)
{
    return BUFFER_COUNT(&replay->stack, uint32_t);
}

static inline uint32_t replay_region_at(const struct replay *replay, size_t level)
{
    return BUFFER_ITEMS(&replay->stack, uint32_t)[level];
}

/* A short record has no fields. Its values are the last stored ones, with the clocks moved on. That
 * may take a clock a little past the next stored value, where it then waits. */
static ALWAYS_INLINE void replay_read_values(struct replay *replay, struct cursor *fields)
{
    if (replay->counter_count == 0)
        return;
    bool is_short = cursor_left(fields) == 0;
    replay->stored_tick = is_short ? replay->stored_tick : replay->tick;
    uint64_t ns = (replay->tick - replay->stored_tick) * replay->clock_rate >> CLOCK_RATE_SHIFT;
    for (size_t i = 0; i < replay->counter_count; i++) {
        uint64_t *value = &replay->values[i].unsigned_int;
        replay->stored_values[i] += is_short ? 0 : zigzag_decode(cursor_number(fields));
        *value = replay->clocks >> i & 1 ? MAX_OF(*value, replay->stored_values[i] + ns)
                                         : replay->stored_values[i];
    }
}

static ALWAYS_INLINE void replay_emit_sample(struct replay *replay)
{
    if (replay->counter_count > 0)
        EMIT(replay, Metric, replay->metric, replay->counter_count, replay->types, replay->values);
}

void replay_enter_rarely(struct replay *replay, uint32_t region);
void replay_leave_rarely(struct replay *replay, uint32_t region);

static ALWAYS_INLINE void replay_enter(struct replay *replay, uint32_t region)
{
    struct buffer *stack = &replay->stack;
    if (unlikely(replay->unusual || stack->size == stack->capacity ||
                 !replay_knows(replay, DEF_REGION, region))) {
        replay_enter_rarely(replay, region);
        return;
    }
    memcpy(stack->data + stack->size, &region, sizeof region);
    stack->size += sizeof region;
    replay_emit_sample(replay);
    EMIT(replay, Enter, region);
}

static ALWAYS_INLINE void replay_leave(struct replay *replay, uint32_t region)
{
    size_t depth = replay_depth(replay);
    if (unlikely(replay->unusual || depth == 0 || replay_region_at(replay, depth - 1) != region)) {
        replay_leave_rarely(replay, region);
        return;
    }
    replay->stack.size -= sizeof region;
    replay_emit_sample(replay);
    EMIT(replay, Leave, region);
}

/* Ends a region that is not the innermost, by splitting the visits above it in two. */
void replay_leave_beneath(struct replay *replay, uint32_t region);

/* `unfinished` marks the Leaves as not being the regions' real ends. */
void replay_close_down_to(struct replay *replay, size_t depth, bool unfinished);

/* After a gap, leaves what has ended meanwhile, and enters what has begun. */
void replay_resume(struct replay *replay, struct cursor open_regions, uint64_t tick);

/* An Enter or Leave that leaves the stack as it is, with the attributes attached so far. */
void replay_emit_boundary(struct replay *replay, bool enters, uint32_t region);

/* The local id of a region that the archive makes up. `file` may be NULL. */
uint32_t replay_artificial_region(struct replay *replay, const char *name, enum paradigm paradigm,
                                  const char *file);

/* Reads a record that stream_put_count wrote. False if it is damaged. */
bool replay_read_count(const struct replay *replay, struct cursor *fields, uint32_t *region,
                       uint64_t *count);

void replay_note_resumption(struct replay *replay, uint32_t region);
void replay_add_tally(struct replay *replay, struct cursor *fields);
void replay_switch(struct replay *replay, bool off);
void replay_set_discarding(struct replay *replay, bool discarding);

#endif
