/* Sums a thread's throttled calls, and writes the sums at its end. */
#include "archive/replay_regions.h"

struct throttled {
    uint32_t region;
    uint64_t calls;
};

void replay_add_throttled(struct replay *replay, struct cursor *fields)
{
    uint32_t region;
    uint64_t calls;
    if (!replay_read_count(replay, fields, &region, &calls))
        return;
    uint64_t position = map_get(&replay->throttled_positions, region);
    if (position) {
        BUFFER_ITEMS(&replay->throttled, struct throttled)[position - 1].calls += calls;
        return;
    }
    buffer_append(&replay->throttled, &(struct throttled){region, calls}, sizeof(struct throttled));
    replay->failed |=
        replay->throttled.failed || !map_put(&replay->throttled_positions, region,
                                             BUFFER_COUNT(&replay->throttled, struct throttled));
}

/* Each function gets one visit of no length, which stands for all of its calls. */
void replay_emit_throttled(struct replay *replay)
{
    size_t count = BUFFER_COUNT(&replay->throttled, struct throttled);
    if (count > 0) {
        uint32_t all = replay_artificial_region(replay, "Throttled calls", PARADIGM_FUNCTION, NULL);
        replay_emit_boundary(replay, true, all);
        for (size_t i = 0; i < count; i++) {
            const struct throttled *sum = &BUFFER_ITEMS(&replay->throttled, struct throttled)[i];
            replay_attach(replay, "papitrace::calls",
                          "The throttled calls that this visit stands for", sum->calls);
            replay_emit_boundary(replay, true, sum->region);
            replay_emit_boundary(replay, false, sum->region);
        }
        replay_emit_boundary(replay, false, all);
    }
    buffer_release(&replay->throttled);
    map_release(&replay->throttled_positions);
}
