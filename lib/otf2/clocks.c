#include "otf2/clocks.h"

/* Differences are taken in integers first, as a double cannot hold a whole tick count. */
static double difference(uint64_t later, uint64_t earlier)
{
    return (double)(int64_t)(later - earlier);
}

static uint64_t advance(uint64_t start, double amount)
{
    amount = MAX_OF(MIN_OF(amount, 0x1p62), -0x1p62);
    return start + (uint64_t)(int64_t)(amount < 0 ? amount - 0.5 : amount + 0.5);
}

struct clock_row clock_fit(const struct clock_evidence *evidence, uint64_t domain)
{
    const struct clock_point *first = &evidence->first_point;
    const struct clock_point *last = &evidence->last_point;
    uint64_t shift = evidence->first_sync_shift_ns;
    struct clock_row row = {
        .domain = domain,
        .sync_count = MIN_OF(evidence->sync_count, 2U),
        .ticks = {first->tick, last->tick},
        .reference_ns = {first->monotonic_ns + shift, last->monotonic_ns + shift},
        .first_real_ns = first->real_ns,
        .error_ns = MAX_OF(evidence->first_sync.error_ns, evidence->last_sync.error_ns)};
    if (evidence->sync_count > 1) {
        row.ticks[0] = evidence->first_sync.tick;
        row.ticks[1] = evidence->last_sync.tick;
        row.reference_ns[0] = evidence->first_sync.reference_ns;
        row.reference_ns[1] = evidence->last_sync.reference_ns;
        row.first_real_ns += row.reference_ns[0] - (first->monotonic_ns + shift);
    }

    /* With a single point the rate is unknown; a tick is then taken for a nanosecond. */
    if (difference(row.ticks[1], row.ticks[0]) <= 0 ||
        difference(row.reference_ns[1], row.reference_ns[0]) <= 0) {
        row.ticks[1] = row.ticks[0] + 1;
        row.reference_ns[1] = row.reference_ns[0] + 1;
    }
    row.priority = row.sync_count << 62 | (row.ticks[1] - row.ticks[0]) >> 2;
    return row;
}

static double ticks_per_ns(const struct clock_row *clock)
{
    return difference(clock->ticks[1], clock->ticks[0]) /
           difference(clock->reference_ns[1], clock->reference_ns[0]);
}

uint64_t clock_ticks_per_second(const struct clock_row *clock)
{
    return MAX_OF(advance(0, ticks_per_ns(clock) * 1e9), 1U);
}

struct clock_offsets clock_offsets_of(const struct clock_row *clock, const struct clock_row *global)
{
    struct clock_offsets result = {.ticks = {clock->ticks[0], clock->ticks[1]}};
    if (clock->domain == global->domain)
        return result;

    /* Hosts that never compared their clocks are aligned by the time of day. */
    uint64_t shift = 0;
    if (clock->sync_count == 0 || global->sync_count == 0)
        shift = (clock->first_real_ns - clock->reference_ns[0]) -
                (global->first_real_ns - global->reference_ns[0]);
    for (size_t i = 0; i < 2; i++) {
        double elapsed_ns = difference(clock->reference_ns[i] + shift, global->reference_ns[0]);
        uint64_t global_tick = advance(global->ticks[0], elapsed_ns * ticks_per_ns(global));
        result.offsets[i] = (int64_t)(global_tick - clock->ticks[i]);
    }
    return result;
}

uint64_t clock_offsets_apply(const struct clock_offsets *offsets, uint64_t tick)
{
    double slope = difference((uint64_t)offsets->offsets[1], (uint64_t)offsets->offsets[0]) /
                   difference(offsets->ticks[1], offsets->ticks[0]);
    return advance(tick + (uint64_t)offsets->offsets[0],
                   slope * difference(tick, offsets->ticks[0]));
}

uint64_t clock_real_ns(const struct clock_row *clock, uint64_t tick)
{
    return advance(clock->first_real_ns, difference(tick, clock->ticks[0]) / ticks_per_ns(clock));
}
