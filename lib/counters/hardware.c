#include "counters/hardware.h"

#include "base/text.h"
#include "counters/core_types.h"
#include "counters/perf_descriptor.h"
#include "job/notice.h"
#include "job/settings.h"

#include <sys/ioctl.h>

enum {
    /* Far longer than the kernel takes to give each of the most shifts that we make a turn. */
    STARVED_NS = 1000000000
};

const struct hardware_event *hardware_find(const struct hardware *hardware,
                                           const struct kernel_event *event)
{
    for (size_t i = 0; i < hardware->count; i++)
        if (kernel_events_are_equal(&hardware->events[i].definition, event))
            return &hardware->events[i];
    return NULL;
}

static size_t count_groups(const struct shift *shift)
{
    size_t count = 0;
    for (size_t type = 0; type < CORE_TYPES_MAX; type++)
        count += shift->groups[type].size > 0;
    return count;
}

static const struct kernel_event *first_event_of(const struct hardware *hardware,
                                                 const struct shift *shift)
{
    const struct hardware_event *event = hardware->events;
    while (event->shift != shift)
        event++;
    return &event->definition;
}

/* A shift that lacks a type of core is off whenever the thread runs there, and that is no loss. */
static bool should_always_run(const struct hardware *hardware, const struct shift *shift)
{
    return !first_event_of(hardware, shift)->is_on_core ||
           count_groups(shift) == core_types()->count;
}

/* The group that is read first is enabled last. So a shift that never waits has run, in all its
 * groups together, for at least as long as that one was enabled. */
static bool switch_shift(const struct shift *shift, unsigned long request)
{
    bool done = true;
    for (size_t type = CORE_TYPES_MAX; type-- > 0;)
        if (shift->groups[type].size > 0)
            done &= ioctl(shift->groups[type].leader, request, 0) == 0;
    return done;
}

struct shift_times {
    uint64_t on, off;
};

/* Also updates the `count` of the shift's events. */
static bool read_shift(struct hardware *hardware, const struct shift *shift,
                       struct shift_times *times)
{
    struct group_reading *reading = &hardware->reading;
    uint64_t time_enabled = 0;
    bool is_first = true;
    times->on = 0;
    for (size_t type = 0; type < CORE_TYPES_MAX; type++) {
        const struct perf_group *group = &shift->groups[type];
        if (group->size == 0)
            continue;
        if (!perf_read_group(group->leader, group->size, reading))
            return false;
        time_enabled = is_first ? reading->time_enabled : time_enabled;
        is_first = false;
        times->on += reading->time_running;
        struct hardware_event *event = hardware->events;
        for (size_t place = 0; place < group->size; event++)
            if (event->shift == shift && event->definition.core_type == type)
                event->count = reading->values[place++];
    }
    times->off = time_enabled > times->on ? time_enabled - times->on : 0;
    return true;
}

/* The kernel accepts any group that fits an idle PMU, though its own watchdog or another tool may
 * hold counters. Only a trial tells. */
static bool really_runs(struct hardware *hardware, const struct shift *shift)
{
    struct shift_times before;
    struct shift_times after;
    bool tried = read_shift(hardware, shift, &before) && switch_shift(shift, PERF_EVENT_IOC_ENABLE);
    tried =
        switch_shift(shift, PERF_EVENT_IOC_DISABLE) && tried && read_shift(hardware, shift, &after);
    return tried && (after.on > before.on || !should_always_run(hardware, shift));
}

void hardware_truncate(struct hardware *hardware, size_t count, bool has_pages)
{
    while (hardware->count > count) {
        struct hardware_event *event = &hardware->events[--hardware->count];
        perf_descriptor_unmap(has_pages ? event->page : NULL, 0);
        perf_descriptor_close(event->fd);
        event->shift->groups[event->definition.core_type].size--;
    }
    while (hardware->shift_count > 0 &&
           count_groups(&hardware->shifts[hardware->shift_count - 1]) == 0)
        hardware->shift_count--;
    hardware->uses_rdpmc = false;
}

enum fit {
    FITS,
    HAS_NO_ROOM,
    IS_REFUSED
};

static enum fit open_in(struct hardware *hardware, struct shift *shift,
                        const struct kernel_event *event, char reason[REASON_MAX])
{
    struct perf_group *group = &shift->groups[event->core_type];
    if (hardware->count == HARDWARE_EVENTS_MAX || group->size == GROUP_SIZE_MAX)
        return HAS_NO_ROOM;
    int fd = perf_event_open_in(event, group->size > 0 ? group->leader : -1, 0);
    if (fd < 0) {
        /* The kernel answers an oversized group just as it does a wrong event. */
        int error = errno;
        if (group->size > 0 && (error == EINVAL || error == ENOSPC) &&
            perf_event_opens_alone(event))
            return HAS_NO_ROOM;
        perf_explain_refusal(error, event, reason);
        return IS_REFUSED;
    }
    group->leader = group->size++ == 0 ? fd : group->leader;
    hardware->events[hardware->count++] =
        (struct hardware_event){.shift = shift, .fd = fd, .definition = *event};
    return FITS;
}

static enum fit put_in(struct hardware *hardware, struct shift *shift,
                       const struct kernel_event *events, size_t count, char reason[REASON_MAX])
{
    size_t count_before = hardware->count;
    enum fit fit = FITS;
    for (size_t i = 0; i < count && fit == FITS; i++)
        if (!hardware_find(hardware, &events[i]))
            fit = open_in(hardware, shift, &events[i], reason);
    if (fit == FITS && !really_runs(hardware, shift))
        fit = HAS_NO_ROOM;
    if (fit != FITS)
        hardware_truncate(hardware, count_before, true);
    return fit;
}

static bool compete(const struct kernel_event *a, const struct kernel_event *b)
{
    return a->is_on_core ? b->is_on_core : a->type == b->type && a->cpu == b->cpu;
}

/* These events all go into one shift. */
static bool add_together(struct hardware *hardware, const struct kernel_event *events, size_t count,
                         char reason[REASON_MAX])
{
    bool multiplexes = setting_number(SETTING_MULTIPLEX);
    bool has_rivals = false;
    enum fit fit = HAS_NO_ROOM;
    for (size_t i = 0; i < hardware->shift_count && fit == HAS_NO_ROOM; i++) {
        if (compete(events, first_event_of(hardware, &hardware->shifts[i]))) {
            has_rivals = true;
            fit = put_in(hardware, &hardware->shifts[i], events, count, reason);
        }
    }
    if (fit == HAS_NO_ROOM && (multiplexes || !has_rivals) &&
        hardware->shift_count < HARDWARE_EVENTS_MAX) {
        struct shift *shift = &hardware->shifts[hardware->shift_count++];
        *shift = (struct shift){0};
        fit = put_in(hardware, shift, events, count, reason);
    }
    if (fit == HAS_NO_ROOM)
        text_format(reason, REASON_MAX, "the hardware has no counter left for it. %s",
                    has_rivals && !multiplexes
                        ? "Record it in another run, or set PAPITRACE_MULTIPLEX=on for estimates "
                          "of all"
                        : "Stop other tools that count, or ask for sysctl kernel.nmi_watchdog=0");
    return fit == FITS;
}

bool hardware_add(struct hardware *hardware, const struct kernel_event *events, size_t count,
                  char reason[REASON_MAX])
{
    size_t together = events->is_on_core ? count : 1;
    for (size_t first = 0; first < count; first += together) {
        bool is_known = true;
        for (size_t i = first; i < first + together; i++)
            is_known &= hardware_find(hardware, &events[i]) != NULL;
        if (!is_known && !add_together(hardware, events + first, together, reason))
            return false;
    }
    return true;
}

static bool advance_shift(struct hardware *hardware, struct shift *shift)
{
    struct shift_times now;
    if (!read_shift(hardware, shift, &now))
        return false;
    uint64_t ns_on = now.on - shift->time_on;
    uint64_t ns_off = now.off - MIN_OF(now.off, shift->time_off);
    shift->time_on += ns_on;
    shift->time_off += ns_off;
    if (ns_off > 0 && !should_always_run(hardware, shift))
        ns_off = 0;
    hardware->has_news |= ns_off > 0 && !shift->is_estimated;
    shift->is_estimated |= ns_off > 0;
    shift->time_since_on = ns_on > 0 ? 0 : shift->time_since_on + ns_off;
    if (shift->time_since_on > STARVED_NS) {
        hardware->has_news |= !shift->was_starved;
        shift->was_starved = true;
        ns_off = 0;
    }
    for (size_t i = 0; i < hardware->count; i++) {
        struct hardware_event *event = &hardware->events[i];
        if (event->shift != shift)
            continue;
        uint64_t total = estimate_advance(&event->estimate, event->count, ns_on, ns_off);
        event->value = MAX_OF(event->value, total);
    }
    return true;
}

bool hardware_read(struct hardware *hardware)
{
    for (size_t i = 0; i < hardware->shift_count; i++)
        if (!advance_shift(hardware, &hardware->shifts[i]))
            return false;
    return true;
}

/* Hypervisors and kernels have offered the instruction, and then answered it wrongly. */
static bool rdpmc_agrees_with_read(struct hardware *hardware)
{
    struct shift_times times;
    uint64_t before[GROUP_SIZE_MAX];
    uint64_t between[GROUP_SIZE_MAX];
    size_t count = hardware->count;
    bool compared = read_shift(hardware, hardware->shifts, &times);
    for (size_t i = 0; compared && i < count; i++) {
        before[i] = hardware->events[i].count;
        compared = rdpmc_read(hardware->events[i].page, &between[i], &times.off);
    }
    if (!compared || !read_shift(hardware, hardware->shifts, &times))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint64_t after = hardware->events[i].count;
        if (between[i] < before[i] || between[i] > after) {
            remark("hardware counters cost a system call at each enter and leave, as rdpmc gave "
                   "%llu where read gave %llu to %llu. PAPITRACE_RDPMC=off does not try it",
                   (unsigned long long)between[i], (unsigned long long)before[i],
                   (unsigned long long)after);
            return false;
        }
    }
    return true;
}

/* With two types of core, a thread may move between looking up a counter and reading it. The other
 * type may lack that counter, and the instruction would then kill the program. */
static void take_up_rdpmc(struct hardware *hardware)
{
    bool usable = HAVE_RDPMC && setting_number(SETTING_RDPMC) && hardware->shift_count == 1 &&
                  hardware->events[0].definition.is_on_core && core_types()->count == 1;
    for (size_t i = 0; usable && i < hardware->count; i++) {
        struct hardware_event *event = &hardware->events[i];
        event->page = perf_descriptor_map(event->fd, 0);
        usable = event->page && event->page->cap_user_rdpmc;
    }
    hardware->uses_rdpmc = usable && rdpmc_agrees_with_read(hardware);
    for (size_t i = 0; !hardware->uses_rdpmc && i < hardware->count; i++) {
        perf_descriptor_unmap(hardware->events[i].page, 0);
        hardware->events[i].page = NULL;
    }
}

bool hardware_start(struct hardware *hardware)
{
    for (size_t i = 0; i < hardware->shift_count; i++) {
        struct shift *shift = &hardware->shifts[i];
        struct shift_times trials;
        if (!read_shift(hardware, shift, &trials) || !switch_shift(shift, PERF_EVENT_IOC_ENABLE))
            return false;
        shift->time_on = trials.on;
        shift->time_off = trials.off;
        for (size_t other = 0; other < hardware->shift_count; other++)
            shift->is_estimated |=
                other != i && compete(first_event_of(hardware, shift),
                                      first_event_of(hardware, &hardware->shifts[other]));
        hardware->has_news |= shift->is_estimated;
    }
    take_up_rdpmc(hardware);
    return true;
}
