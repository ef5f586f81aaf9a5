#include "record/own_cost.h"

#include "base/clock.h"
#include "base/text.h"
#include "host/stacks.h"
#include "journal/log.h"
#include "record/registry.h"
#include "record/session.h"

#include <unistd.h>

enum {
    REHEARSED_VISITS = 32,
    REHEARSALS = 3,

    /* A reading that is this much slower than both the quickest one and a visit without counters
     * has lost the CPU on its way. */
    SLOWEST_TO_QUICKEST = 16,
    SLOWEST_TO_VISIT = 4096,

    /* Threads write to the totals this rarely, so that they do not fight over a cache line. */
    UNSHARED_READINGS_MAX = 1 << 16
};

THREAD_LOCAL struct own_cost own_cost;

/* Of the present trace. */
static struct {
    _Atomic pid_t pid;
    _Atomic uint64_t ticks, readings;
    _Atomic uint64_t logged_ns;
    _Atomic uint32_t
        thread_plus_1; /* the thread that the fact is filed under; 0 until one has begun */
} process;

static _Atomic uint64_t rehearsal_ticks;

/* A short record is a look at the clock and two stores. The quickest round counts, as the first is
 * cold and any may be interrupted. */
static uint64_t rehearse(void)
{
    volatile uint64_t record[2];
    uint64_t quickest = UINT64_MAX;
    for (int round = 0; round < REHEARSALS; round++) {
        uint64_t began = record[0] = clock_tick_ordered();
        for (int i = 0; i < 2 * REHEARSED_VISITS; i++) {
            uint64_t tick = clock_tick();
            record[1] = tick - record[0];
            record[0] = tick;
        }
        uint64_t ticks = clock_tick_ordered() - began;
        quickest = MIN_OF(quickest, ticks);
    }
    return MAX_OF(quickest, UINT64_C(1));
}

static void share(void)
{
    process.ticks += own_cost.ticks - own_cost.shared_ticks;
    process.readings += own_cost.readings - own_cost.shared_readings;
    own_cost.shared_ticks = own_cost.ticks;
    own_cost.shared_readings = own_cost.readings;
}

void own_cost_add_timed_reading(uint64_t began, uint64_t ended, uint64_t readings)
{
    /* The time includes two looks at the clock, of which one is ours and one the record's. */
    uint64_t clocks = rehearsal_ticks / REHEARSED_VISITS;
    uint64_t ticks = ended > began + clocks ? MIN_OF(ended - began - clocks, UINT32_MAX) : 0;
    if (own_cost.readings == 0 || ticks < own_cost.quick_ticks)
        own_cost.quick_ticks = (uint32_t)ticks;
    uint64_t slowest = MAX_OF(SLOWEST_TO_QUICKEST * (uint64_t)own_cost.quick_ticks,
                              SLOWEST_TO_VISIT / REHEARSED_VISITS * rehearsal_ticks);
    own_cost.ticks += MIN_OF(ticks, slowest);
    own_cost.busy_until = ended;
    own_cost.readings += readings;
    own_cost.untimed = 0;
    if (own_cost.readings - own_cost.shared_readings >=
        MIN_OF(own_cost.shared_readings / 4, (uint64_t)UNSHARED_READINGS_MAX))
        share();
}

/* This uses integers only: the program may trap inexact floating-point results. */
static void log_if_changed(void *unused)
{
    (void)unused;
    uint64_t readings = process.readings;
    uint64_t ticks = rehearsal_ticks;
    if (readings > 0)
        ticks += 2 * REHEARSED_VISITS * process.ticks / readings;
    uint64_t rate = session_ticks_per_microsecond();
    uint64_t ns = ticks * 1000 / REHEARSED_VISITS / MAX_OF(rate, UINT64_C(1)) + 1;
    uint64_t logged = process.logged_ns;
    if (MAX_OF(ns, logged) - MIN_OF(ns, logged) <= logged / 8)
        return;
    char text[24];
    text_format(text, sizeof text, "%llu", (unsigned long long)ns);
    process.logged_ns = ns;
    JOURNAL_LOG(ENTRY_FACT, log_number(process.thread_plus_1 - 1), log_text(FACT_VISIT_NS),
                log_text(text));
}

void own_cost_log(uint32_t thread, bool has_counters)
{
    if (rehearsal_ticks == 0)
        rehearsal_ticks = rehearse();
    atomic_compare_exchange_strong(&process.thread_plus_1, &(uint32_t){0}, thread + 1);
    if (!has_counters || process.readings > 0)
        log_if_changed(NULL);
}

static void start_afresh(void)
{
    process.pid = getpid();
    process.ticks = 0;
    process.readings = 0;
    process.logged_ns = 0;
    process.thread_plus_1 = 0;
    rehearsal_ticks = 0;
}

/* The next trace may have other counters. */
static void on_thread_end(bool is_exiting)
{
    (void)is_exiting;
    own_cost = (struct own_cost){.ticks = own_cost.ticks, .shared_ticks = own_cost.ticks};
}

/* A forked child that has recorded nothing still has its parent's journal. */
static void on_finish(bool is_exiting)
{
    (void)is_exiting;
    if (process.readings > 0 && process.pid == getpid() && !guard_active())
        stack_call_guarded(NO_LOCK, log_if_changed, NULL);
}

__attribute__((constructor(101))) static void register_hooks(void)
{
    static struct adapter hooks = {start_afresh, start_afresh, on_thread_end, on_finish, NULL};
    adapter_register(&hooks);
}
