#include "sampler/account.h"

#include <time.h>

enum {
    LEAST_SHARE_OF_WORKER = 50, /* one part in so many of its life is on a CPU */
    LEAST_CPU_OF_WORKER_NS = 10 * 1000 * 1000
};

/* This is the id that pthread_getcpuclockid gives, which needs a pthread_t. */
bool account_read_cpu_clock(pid_t id, uint64_t *ns)
{
    struct timespec time;
    if (clock_gettime((clockid_t)(~(unsigned)id << 3 | 6), &time) != 0)
        return false;
    *ns = (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
    return true;
}

/* This uses integers only: the program may trap inexact floating-point results. */
static uint64_t scaled(uint64_t amount, uint64_t times, uint64_t divided_by)
{
    __extension__ typedef unsigned __int128 wide;
    return divided_by ? (uint64_t)((wide)amount * times / divided_by) : 0;
}

static uint64_t tick_at(uint64_t ns, struct clock_point earlier, struct clock_point now)
{
    uint64_t ticks = now.tick - earlier.tick;
    uint64_t span = now.monotonic_ns - earlier.monotonic_ns;
    return ns > now.monotonic_ns ? now.tick + scaled(ns - now.monotonic_ns, ticks, span)
                                 : now.tick - scaled(now.monotonic_ns - ns, ticks, span);
}

static struct tree_place place_of(const struct region_stack *stack, const struct books *books)
{
    size_t count = MIN_OF(stack->depth, (uint32_t)BLOCK_START_REGIONS_MAX);
    return tree_place_of(stack->regions, count,
                         count > 0 && books->is_mpi_region(stack->regions[count - 1]));
}

void account_place_samples(struct account *account, const struct books *books)
{
    uint64_t times[PLACED_MAX];
    size_t count = account->ring.control && !account->is_spilling
                       ? ring_peek(&account->ring, times, PLACED_MAX)
                       : 0;
    if (count <= account->placed_count)
        return;
    struct clock_point now = clock_take_point();
    for (; account->placed_count < count; account->placed_count++) {
        uint64_t tick = tick_at(times[account->placed_count], books->earlier, now);
        open_regions_advance(&account->open, tick);
        account->placed[account->placed_count] =
            (struct placed_sample){place_of(&account->open.now, books), tick, books->is_paused};
    }
}

void account_take_samples(struct account *account, struct books *books)
{
    account_place_samples(account, books);
    account->has_overflowed |= account->ring.control && ring_is_full(&account->ring);
    struct sample sample;
    for (size_t i = 0;
         i < account->placed_count && ring_next(&account->ring, &sample, &books->lost); i++) {
        const struct placed_sample *placed = &account->placed[i];
        if (placed->is_in_pause)
            continue;
        uint32_t node = tree_add_sample(placed->place, unwind(&sample), books->period_ns);
        account->sampled_ns += books->period_ns;
        books->samples++;
        const uint64_t fields[] = {account->number, placed->tick, node};
        for (size_t field = 0; books->keeps_times && field < COUNT_OF(fields); field++)
            buffer_put_number(&books->times, fields[field]);
    }
    account->placed_count = 0;
}

static void begin_round(struct account *account, struct clock_point now, uint64_t cpu_ns)
{
    account->settled = now;
    account->cpu_ns = cpu_ns;
    account->sampled_ns = 0;
    account->has_overflowed = false;
    open_regions_begin_round(&account->open, now.tick);
}

void account_change_clock(struct account *account, struct clock_point now)
{
    account->settled.tick = now.tick;
    account->clock_changed_ns = now.monotonic_ns;
    open_regions_begin_round(&account->open, now.tick);
}

bool account_restart(struct account *account)
{
    uint64_t cpu_ns;
    if (!account_read_cpu_clock(account->id, &cpu_ns))
        return false;
    begin_round(account, clock_take_point(), cpu_ns);
    if (account->first_ns == 0) {
        account->first_ns = account->settled.monotonic_ns;
        account->first_cpu_ns = cpu_ns;
    }
    return true;
}

/* It is known how much such time a round had, but not when. Only the part that cannot have fallen
 * outside the round's longest stretch is given to that stretch's regions. */
static void add_time(const struct account *account, const struct books *books,
                     enum sample_kind kind, uint64_t ns, uint64_t elsewhere_ns)
{
    if (ns > elsewhere_ns) {
        struct tree_place longest = place_of(&account->open.in_longest, books);
        tree_add_time(&longest, kind, ns - elsewhere_ns);
    }
    tree_add_time(NULL, kind, MIN_OF(ns, elsewhere_ns));
}

/* A sample stands for a whole period, so up to one period either way means nothing. */
static uint64_t take_unexplained(struct account *account, uint64_t cpu_ns, int64_t period_ns)
{
    int64_t ns = account->unexplained_ns + (int64_t)cpu_ns - (int64_t)account->sampled_ns;
    int64_t taken = ns >= 2 * period_ns ? ns - period_ns : 0;
    account->unexplained_ns = MAX_OF(ns - taken, -period_ns);
    return (uint64_t)taken;
}

static void settle_round(struct account *account, struct books *books, struct clock_point now,
                         uint64_t cpu_clock)
{
    uint64_t wall_ns = now.monotonic_ns - account->settled.monotonic_ns;
    uint64_t cpu_ns = cpu_clock - account->cpu_ns;
    uint64_t ticks = now.tick - account->settled.tick;
    open_regions_end_round(&account->open, now.tick);
    uint64_t ticked_ns = MIN_OF(wall_ns, now.monotonic_ns - account->clock_changed_ns);
    uint64_t elsewhere_ns =
        wall_ns - scaled(MIN_OF(ticks, account->open.longest_ticks), ticked_ns, ticks);
    if (account->ring.control) {
        books->cpu_ns += cpu_ns;
        add_time(account, books, account->has_overflowed ? SAMPLE_UNSEEN : SAMPLE_IN_KERNEL,
                 take_unexplained(account, cpu_ns, (int64_t)books->period_ns), elsewhere_ns);
    }
    uint64_t off_ns = wall_ns - MIN_OF(wall_ns, cpu_ns);
    uint64_t all_cpu_ns = cpu_clock - account->first_cpu_ns;
    if (account->is_at_work ||
        (all_cpu_ns >= LEAST_CPU_OF_WORKER_NS &&
         all_cpu_ns >= (now.monotonic_ns - account->first_ns) / LEAST_SHARE_OF_WORKER)) {
        add_time(account, books, SAMPLE_OFF_CPU, off_ns, elsewhere_ns);
        tree_add_time(NULL, SAMPLE_OFF_CPU, account->idle_ns);
        account->idle_ns = 0;
    } else {
        account->idle_ns += off_ns;
    }
}

/* A clock that has gone back belongs to a new thread with the same id. */
bool account_settle(struct account *account, struct books *books)
{
    if (account->is_spilling) {
        account_take_samples(account, books);
        books->has_open_account = true;
        return true;
    }
    uint64_t cpu_clock = 0;
    bool is_alive = account_read_cpu_clock(account->id, &cpu_clock) && cpu_clock >= account->cpu_ns;
    struct clock_point now = clock_take_point();
    account_take_samples(account, books);
    if (!is_alive) {
        books->cpu_ns += account->sampled_ns;
        return false;
    }
    account->was_busy = cpu_clock - account->cpu_ns > books->period_ns / 100;
    if (!books->is_paused && account->pauses == books->pauses)
        settle_round(account, books, now, cpu_clock);
    account->pauses = books->pauses;
    begin_round(account, now, cpu_clock);
    return true;
}
