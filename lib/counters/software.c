#include "counters/software.h"

#include "base/text.h"
#include "counters/perf_descriptor.h"
#include "counters/usage.h"

#include <sys/ioctl.h>

/* An event cannot be made to sample later, so it samples from the start, but never in practice. */
#define QUIET_PERIOD (UINT64_C(1) << 48)

enum {
    /* A change of ways costs some tens of reads, so the balance must be clear before one. */
    BALANCE_TO_CHANGE = 64,
    BALANCE_MAX = 4096,

    /* A real read this often costs nothing, and keeps the product with the rate in 64 bits. */
    HORIZON_NS = 50000000,
    CALIBRATION_NS_MAX = 1000000000,

    /* The kernel takes its time somewhere inside the read, so half of this bounds our error. */
    PRECISE_READ_NS = 2000
};

static const __u64 no_ring;
static const uint32_t no_lock;

static enum software_kind kind_of(const struct software_event *event)
{
    return software_kind_of(&event->definition);
}

static size_t ring_pages(const struct software_event *event)
{
    return kind_of(event) == SOFTWARE_FAULTS;
}

const struct software_event *software_add(struct software *software,
                                          const struct kernel_event *event, char reason[REASON_MAX])
{
    for (size_t i = 0; i < software->count; i++)
        if (kernel_events_are_equal(&software->events[i].definition, event))
            return &software->events[i];
    if (software->count == GROUP_SIZE_MAX) {
        text_format(reason, REASON_MAX, "a thread reads at most %d software events",
                    GROUP_SIZE_MAX);
        return NULL;
    }
    enum software_kind kind = software_kind_of(event);
    int fd = perf_event_open_in(event, software->group_size > 0 ? software->leader : -1,
                                kind == SOFTWARE_FAULTS ? QUIET_PERIOD : 0);
    if (fd < 0 && !usage_has(event)) {
        perf_explain_refusal(errno, event, reason);
        return NULL;
    }
    if (fd >= 0 && software->group_size++ == 0)
        software->leader = fd;
    software->events[software->count] =
        (struct software_event){.clock_mask = kind == SOFTWARE_CLOCK ? UINT64_MAX : 0,
                                .head = &no_ring,
                                .fd = fd,
                                .definition = *event};
    return &software->events[software->count++];
}

void software_truncate(struct software *software, size_t count, bool has_pages)
{
    software->horizon = software->steady_until = 0;
    while (software->count > count) {
        const struct software_event *event = &software->events[--software->count];
        if (event->fd < 0)
            continue;
        perf_descriptor_unmap(has_pages ? event->page : NULL, ring_pages(event));
        perf_descriptor_close(event->fd);
        software->group_size--;
    }
}

static const struct software_event *only_ring(const struct software *software)
{
    const struct software_event *found = software->events;
    size_t rings = 0;
    for (size_t i = 0; i < software->count; i++)
        if (ring_pages(&software->events[i]) > 0 && rings++ == 0)
            found = &software->events[i];
    return software->count > 0 && rings <= 1 ? found : NULL;
}

bool software_start(struct software *software)
{
    software->ring = only_ring(software);
    software->lock = &no_lock;
    software->fastest_read = UINT64_MAX;
    software->balance = 0;
    software->is_carrying = false;
    software->cannot_carry = software->group_size == 0;
    software->calibration_ns = 0;
    software->calibrated = clock_take_raw_point();
    for (size_t i = 0; i < software->count; i++) {
        struct software_event *event = &software->events[i];
        if (event->fd >= 0)
            continue;
        software->cannot_carry |= kind_of(event) != SOFTWARE_SWITCHES;
        if (!usage_read(&event->definition, &(struct usage_cache){0}, &event->usage_at_start))
            return false;
    }
    return software->group_size == 0 || ioctl(software->leader, PERF_EVENT_IOC_ENABLE, 0) == 0;
}

static uint64_t ticks_in(const struct software *software, uint64_t ns)
{
    return (ns << CLOCK_RATE_SHIFT) / software->rate;
}

/* Each span is twice the last, up to a limit. No read is carried further than the span that gave
 * the rate, so the rate's error never adds more than the tens of nanoseconds of one clock point. */
static void calibrate(struct software *software)
{
    uint64_t due_ns = MIN_OF(2 * software->calibration_ns, (uint64_t)CALIBRATION_NS_MAX);
    if (due_ns > 0 && software->tick - software->calibrated.tick < ticks_in(software, due_ns))
        return;
    struct clock_point then = software->calibrated;
    struct clock_point now = software->calibrated = clock_take_raw_point();
    bool advanced = now.tick > then.tick && now.monotonic_ns > then.monotonic_ns;
    software->calibration_ns = advanced ? now.monotonic_ns - then.monotonic_ns : 0;
    double rate = advanced ? (double)software->calibration_ns / (double)(now.tick - then.tick) : 1;
    software->rate = (uint64_t)(rate * (double)(UINT64_C(1) << CLOCK_RATE_SHIFT)) | 1;
}

/* A read that was interrupted, or ran cold after a switch, does not tell when its values held. */
static uint64_t horizon_after_read(struct software *software, uint64_t duration)
{
    calibrate(software);
    bool is_precise = duration <= ticks_in(software, PRECISE_READ_NS) ||
                      duration <= software->fastest_read + software->fastest_read / 2;
    return is_precise ? ticks_in(software, MIN_OF(software->calibration_ns, (uint64_t)HORIZON_NS))
                      : 0;
}

/* A core gets slower for long stretches, as when its sibling becomes busy. Reads in quick
 * succession are not cold, so they move the mark up, or else none would count as precise until that
 * ends. */
static void note_read(struct software *software, uint64_t start, uint64_t duration)
{
    if (software->fastest_read < duration && start - software->tick < 16 * software->fastest_read)
        software->fastest_read += software->fastest_read / 16;
    software->fastest_read = MIN_OF(software->fastest_read, duration);
}

static void draw_balance(struct software *software)
{
    int64_t balance = software->balance + (int64_t)software->reads + 1;
    software->reads = 0;
    for (size_t i = 0; i < software->count; i++) {
        struct software_event *event = &software->events[i];
        if (kind_of(event) == SOFTWARE_FAULTS)
            balance -= (int64_t)(event->value - event->faults_then);
        event->faults_then = event->value;
    }
    software->balance = MAX_OF(MIN_OF(balance, BALANCE_MAX), -BALANCE_MAX);
}

static uint64_t sum_of_heads(const struct software *software)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < software->count; i++)
        sum += *software->events[i].head;
    return sum;
}

bool software_read(struct software *software, uint64_t *tick)
{
    struct usage_cache usage = {0};
    software->horizon = software->steady_until = 0;
    software->lock_then = *software->lock;
    uint64_t heads = sum_of_heads(software);
    uint64_t before = clock_tick_ordered();
    if (software->group_size > 0 &&
        !perf_read_group(software->leader, software->group_size, &software->reading))
        return false;
    uint64_t duration = clock_tick_ordered() - before;
    note_read(software, before, duration);
    *tick = software->tick = software->values_tick = before + duration / 2;

    for (size_t i = 0, place = 0; i < software->count; i++) {
        struct software_event *event = &software->events[i];
        uint64_t count = 0;
        if (event->fd >= 0)
            count = software->reading.values[place++];
        else if (!usage_read(&event->definition, &usage, &count))
            return false;
        count -= event->usage_at_start;
        event->base = count - *event->head / sizeof(struct perf_event_header);
        event->value = MAX_OF(event->value, count);
    }
    draw_balance(software);
    atomic_signal_fence(memory_order_seq_cst); /* a signal handler may jump out of here */

    /* After a fault in the midst of this, the rings and the counts no longer match. */
    if (software->is_carrying && sum_of_heads(software) == heads)
        software->horizon = horizon_after_read(software, duration);
    return true;
}

void software_advance_clocks(struct software *software, uint64_t tick)
{
    if (tick <= software->values_tick)
        return;
    uint64_t ns = (tick - software->tick) * software->rate >> CLOCK_RATE_SHIFT;
    for (size_t i = 0; i < software->count; i++) {
        struct software_event *event = &software->events[i];
        event->value = MAX_OF(event->value, (event->base + ns) & event->clock_mask);
    }
    software->values_tick = tick;
}

bool software_should_adapt(const struct software *software)
{
    return software->is_carrying
               ? software->balance <= -BALANCE_TO_CHANGE
               : software->balance >= BALANCE_TO_CHANGE && !software->cannot_carry;
}

/* Older kernels leave a software event's page alone. Enabling an event goes the same way through
 * the kernel as a return to the CPU, and needs no waiting. */
static bool lock_shows_switches(const struct kernel_event *event)
{
    static atomic_bool is_shown;
    int fd = is_shown ? -1 : perf_event_open_in(event, -1, 0);
    if (fd < 0)
        return is_shown;
    const volatile struct perf_event_mmap_page *page = perf_descriptor_map(fd, 0);
    uint32_t before = page ? page->lock : 0;
    if (page && ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) == 0 && page->lock != before)
        is_shown = true;
    perf_descriptor_unmap(page, 0);
    perf_descriptor_close(fd);
    return is_shown;
}

/* Pages stay mapped from then on, as mapping an event for the second time takes milliseconds. */
static bool map_pages(struct software *software)
{
    bool needs_lock = false;
    for (size_t i = 0; i < software->count; i++)
        needs_lock |= kind_of(&software->events[i]) != SOFTWARE_FAULTS;
    for (size_t i = 0; i < software->count; i++) {
        struct software_event *event = &software->events[i];
        bool gives_lock = needs_lock && event->fd == software->leader;
        if (event->page || (!gives_lock && ring_pages(event) == 0))
            continue;
        if (!perf_descriptor_is_ours(event->fd) ||
            (gives_lock && !lock_shows_switches(&event->definition)) ||
            !(event->page = perf_descriptor_map(event->fd, ring_pages(event))))
            return false;
        event->head = ring_pages(event) ? &event->page->data_head : event->head;
        software->lock = gives_lock ? &event->page->lock : software->lock;
    }
    return true;
}

static bool sample_faults_every(const struct software *software, uint64_t period)
{
    bool done = true;
    for (size_t i = 0; i < software->count; i++)
        if (ring_pages(&software->events[i]) > 0)
            done &= ioctl(software->events[i].fd, PERF_EVENT_IOC_PERIOD, &period) == 0;
    return done;
}

/* Until the kernel next schedules the group, it measures a fault against the old period, and finds
 * two samples due. It throttles the second, and recent kernels then stop counting until their next
 * timer tick. Switching the group off and on has it scheduled at once. */
static void stop_sampling(const struct software *software)
{
    sample_faults_every(software, QUIET_PERIOD);
    if (ioctl(software->leader, PERF_EVENT_IOC_DISABLE, 0) == 0)
        ioctl(software->leader, PERF_EVENT_IOC_ENABLE, 0);
}

void software_adapt(struct software *software)
{
    if (!software_should_adapt(software))
        return;
    software->horizon = software->steady_until = 0;
    if (!software->is_carrying) {
        software->is_carrying = map_pages(software) && sample_faults_every(software, 1);
        software->cannot_carry = !software->is_carrying;
    } else {
        software->is_carrying = false;
    }
    if (!software->is_carrying)
        stop_sampling(software);
}
