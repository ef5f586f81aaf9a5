#include "replay/gap.h"

#include "replay/constructs.h"
#include "replay/nesting.h"

void gap_prepare(struct replay *replay, struct gap gap)
{
    replay->gap = gap;
    replay->next_edge = gap.to > 0 ? gap.from : UINT64_MAX;
}

static void begin(struct replay *replay)
{
    bool is_off = replay->consumer->now.is_switched_off;
    replay_advance_to(replay, replay->gap.from);
    constructs_suspend(replay);
    nesting_switch(replay, true);
    replay->is_off_after_gap = is_off;
    replay->is_in_gap = replay->needs_slow_way = true;
    replay->next_edge = replay->gap.to;
}

void gap_finish(struct replay *replay)
{
    if (!replay->is_in_gap)
        return;
    bool is_off = replay->is_off_after_gap;
    replay_advance_to(replay, replay->gap.to);
    replay->is_in_gap = false;
    replay->next_edge = UINT64_MAX;
    nesting_switch(replay, false);
    nesting_resume(replay);
    nesting_switch(replay, is_off);
}

void gap_pass(struct replay *replay, uint64_t tick)
{
    bool starts_after_gap = replay->findings.first_tick > replay->gap.to;
    if (starts_after_gap)
        replay->next_edge = UINT64_MAX;
    if (tick > replay->next_edge && !replay->is_in_gap)
        begin(replay);
    if (tick > replay->next_edge)
        gap_finish(replay);
}

void gap_extend(struct replay *replay, uint64_t tick)
{
    replay->next_edge = replay->gap.to = MAX_OF(replay->gap.to, tick);
    if (!replay->is_in_gap)
        begin(replay);
}
