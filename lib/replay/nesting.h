/* Keeps a replay's regions properly nested across losses, discards and overlapping ends. It is
 * private to this folder. */
#ifndef PAPITRACE_REPLAY_NESTING_H
#define PAPITRACE_REPLAY_NESTING_H

#include "replay/state.h"

/* These mark a region on the stack whose Leave is not to be given. Its Enter was discarded, or it
 * waits to be resumed when the gap ends. */
#define DISCARDED_REGION (UINT32_C(1) << 31)
#define SUSPENDED_REGION (UINT32_C(1) << 30)
#define HIDDEN_REGION (DISCARDED_REGION | SUSPENDED_REGION)

static inline size_t nesting_depth(const struct replay *replay)
{
    return BUFFER_COUNT(&replay->stack, uint32_t);
}

/* With its mark, or 0 if no region is open. */
static inline uint32_t nesting_innermost(const struct replay *replay)
{
    const struct buffer *stack = &replay->stack;
    return stack->size > 0 ? ((const uint32_t *)(void *)(stack->data + stack->size))[-1] : 0;
}

void nesting_enter_slow(struct replay *replay, uint32_t region);
void nesting_leave_slow(struct replay *replay, uint32_t region);

/* The caller of these two has checked that the consumer has not failed. */
static ALWAYS_INLINE void nesting_enter(struct replay *replay, struct consumer *consumer,
                                        uint32_t region)
{
    struct buffer *stack = &replay->stack;
    if (unlikely(replay->needs_slow_way || stack->size == stack->capacity)) {
        nesting_enter_slow(replay, region);
        return;
    }
    size_t size = stack->size;
    stack->size = size + sizeof region;
    *(uint32_t *)(void *)(stack->data + size) = region;
    if (unlikely(consumer->enter(consumer, region, 0)))
        consumer->failed = true;
}

static ALWAYS_INLINE void nesting_leave(struct replay *replay, struct consumer *consumer,
                                        uint32_t region)
{
    if (unlikely(replay->needs_slow_way || replay->stack.size == 0 ||
                 nesting_innermost(replay) != region)) {
        nesting_leave_slow(replay, region);
        return;
    }
    replay->stack.size -= sizeof region;
    if (unlikely(consumer->leave(consumer, region, 0)))
        consumer->failed = true;
}

/* Ends a region that is not the innermost, by splitting the visits above it in two. */
void nesting_leave_beneath(struct replay *replay, uint32_t region);

void nesting_close_down_to(struct replay *replay, size_t depth, unsigned marks);

/* These two leave the regions from `depth` on for the length of the gap, and enter them all again.
 */
void nesting_suspend(struct replay *replay, size_t depth);
void nesting_resume(struct replay *replay);

/* After a loss, leaves what has ended meanwhile, and enters what has begun. */
void nesting_bridge_loss(struct replay *replay, struct cursor open_regions, uint64_t tick);

void nesting_note_resumption(struct replay *replay, uint32_t region);
void nesting_add_failed_polls(struct replay *replay, struct call_count polls);
void nesting_give_polls(struct replay *replay);
void nesting_switch(struct replay *replay, bool off);
void nesting_set_discarding(struct replay *replay, bool is_discarding);

#endif
