#include "adapters/functions/counting_cost.h"

#include "base/text.h"
#include "host/stacks.h"
#include "record/adapter.h"

enum {
    REHEARSED_CALLS = 128,
    REHEARSALS = 3
};

// NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*)
EXPORTED void __cyg_profile_func_exit(void *function, void *caller);

static atomic_bool is_measured;

static void start_afresh(void)
{
    is_measured = false;
}

__attribute__((constructor(101))) static void register_adapter(void)
{
    static struct adapter adapter = {.on_start = start_afresh, .on_fork = start_afresh};
    adapter_register(&adapter);
}

/* The exit hook has no effect for a function that is only counted, and does nearly the same work
 * as the enter hook. So it stands in for both. The quickest round was not interrupted. */
static uint64_t rehearse(uintptr_t function)
{
    uint64_t quickest = UINT64_MAX;
    for (int round = 0; round < REHEARSALS; round++) {
        uint64_t began = clock_tick_ordered();
        for (int i = 0; i < 2 * REHEARSED_CALLS; i++)
            __cyg_profile_func_exit((void *)function, NULL);
        uint64_t ticks = clock_tick_ordered() - began;
        quickest = MIN_OF(quickest, ticks);
    }
    return quickest;
}

struct measurement {
    uint64_t ticks;
    uint32_t thread;
};

static void log_measurement(void *opaque)
{
    const struct measurement *measurement = opaque;
    uint64_t rate = adapter_ticks_per_microsecond();
    uint64_t ns = measurement->ticks * 1000 / REHEARSED_CALLS / MAX_OF(rate, UINT64_C(1)) + 1;
    char text[24];
    text_format(text, sizeof text, "%llu", (unsigned long long)ns);
    JOURNAL_LOG(ENTRY_FACT, log_number(measurement->thread), log_text(FACT_THROTTLED_NS),
                log_text(text));
}

void counting_cost_measure_once(uintptr_t function, uint32_t thread)
{
    if (is_measured || guard_active() || atomic_exchange(&is_measured, true))
        return;
    stack_call_guarded(NO_LOCK, log_measurement, &(struct measurement){rehearse(function), thread});
}
