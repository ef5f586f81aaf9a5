#include "sampler/open_regions.h"

#include "base/clock.h"

static void copy_stack(struct region_stack *to, const struct region_stack *from)
{
    to->depth = from->depth;
    memcpy(to->regions, from->regions,
           MIN_OF(from->depth, (uint32_t)BLOCK_START_REGIONS_MAX) * sizeof from->regions[0]);
}

static inline void end_stretch(struct open_regions *open, uint64_t tick)
{
    if (tick <= open->unchanged_since)
        return;
    if (unlikely(tick - open->unchanged_since > open->longest_ticks)) {
        open->longest_ticks = tick - open->unchanged_since;
        copy_stack(&open->in_longest, &open->now);
    }
    open->unchanged_since = tick;
}

static inline void push(struct region_stack *stack, uint32_t region)
{
    if (stack->depth < BLOCK_START_REGIONS_MAX)
        stack->regions[stack->depth] = region;
    stack->depth++;
}

/* A region beyond those that a block's start lists is not on the stack, and then nothing ends. */
static inline void leave(struct region_stack *stack, uint32_t region)
{
    if (stack->depth > BLOCK_START_REGIONS_MAX) {
        stack->depth--;
        return;
    }
    uint32_t level = stack->depth;
    while (level > 0 && stack->regions[level - 1] != region)
        level--;
    for (uint32_t i = level; level > 0 && i < stack->depth; i++)
        stack->regions[i - 1] = stack->regions[i];
    stack->depth -= level > 0;
}

static NOINLINE void apply_other(struct open_regions *open, const struct raw_record *raw,
                                 uint64_t tick)
{
    struct record record;
    end_stretch(open, tick);
    record_decode(&record, raw->kind, raw->fields);
    if (raw->kind == RECORD_LEAVE_BENEATH) {
        leave(&open->now, (uint32_t)record.boundary.region);
        return;
    }
    open->now.depth = 0;
    struct cursor *listed = &record.block_start.open_regions;
    while (raw->kind == RECORD_BLOCK_START && cursor_left(listed) > 0 && !listed->failed)
        push(&open->now, (uint32_t)cursor_number(listed) & REGION_ID_MAX);
}

static const uint8_t *block_of(const struct open_regions *open)
{
    return (const uint8_t *)open->window + WINDOW_DATA_OFFSET;
}

void open_regions_advance(struct open_regions *open, uint64_t tick)
{
    if (!open->window)
        return;
    uint64_t committed = atomic_load_explicit(&open->window->committed, memory_order_acquire);
    struct block block = open->block;
    block.records.end = block_of(open) + (committed - open->window->spilled);
    struct raw_record raw;
    for (struct block next = block; block_next_record(&next, &raw); block = next) {
        if (next.tick > tick && block.tick > 0)
            break;
        if (raw.kind == RECORD_ENTER || raw.kind == RECORD_LEAVE) {
            end_stretch(open, next.tick);
            raw.kind == RECORD_ENTER ? push(&open->now, raw.region) : leave(&open->now, raw.region);
        } else if (raw.kind == RECORD_BLOCK_START || raw.kind == RECORD_LEAVE_BENEATH ||
                   raw.kind == RECORD_STOP) {
            apply_other(open, &raw, next.tick);
        }
    }
    open->block = block;
}

/* The rest of the last block goes unread, so no stretch may span it. */
void open_regions_follow(struct open_regions *open, const struct window *window)
{
    if (open->window)
        open->unchanged_since = clock_tick();
    open->window = window ? window->header : NULL;
    if (window)
        open->block =
            (struct block){.records = cursor_over(block_of(open) + sizeof(struct block_header), 0)};
    else
        open->now.depth = 0;
}

void open_regions_end_round(struct open_regions *open, uint64_t tick)
{
    open_regions_advance(open, tick);
    end_stretch(open, tick);
}

void open_regions_begin_round(struct open_regions *open, uint64_t tick)
{
    open->longest_ticks = 0;
    open->unchanged_since = tick;
}
