/* Counts through perf_event_open directly. It takes over where PAPI does not know the CPU. */
#include "base/compiler.h"
#include "base/settings.h"
#include "counters/backend.h"
#include "counters/encoding.h"
#include "counters/perf_descriptor.h"
#include "counters/rdpmc.h"

#include <sys/ioctl.h>
#include <sys/mman.h>

struct perf_event {
    int fd;
    uint8_t slot;
    struct counter *counter;
    struct perf_event_mmap_page *page; /* for rdpmc */
};

/* One read returns a whole group. Under multiplexing each hardware event is a group of its own,
 * which the kernel then takes turns with. */
struct group {
    size_t count;
    struct perf_event events[COUNTERS_PER_SET_MAX];
};

struct perf_state {
    struct group_reading reading;
    struct group shared;
    struct group alone;
    bool uses_rdpmc;
    pid_t owner;
};

static bool encode(const struct event_request *request, struct counter *counter,
                   struct perf_event_attr *attributes)
{
    struct encoding encoding = {.user = request->user, .kernel = request->kernel};
    if (request->generic) {
        encoding.type = request->generic->type;
        encoding.config[0] = request->generic->config;
    } else if (!encoding_from_name(&encoding, request->name, counter)) {
        return false;
    }
    *attributes =
        (struct perf_event_attr){.size = sizeof *attributes,
                                 .type = encoding.type,
                                 .config = encoding.config[0],
                                 .config1 = encoding.config[1],
                                 .config2 = encoding.config[2],
                                 .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                PERF_FORMAT_TOTAL_TIME_RUNNING,
                                 .exclude_user = !encoding.user,
                                 .exclude_kernel = !encoding.kernel,
                                 .exclude_hv = 1};
    return true;
}

static bool opens_alone(struct perf_event_attr attributes)
{
    attributes.disabled = 1;
    int fd = perf_descriptor_open(&attributes, 0, -1, -1, 0);
    if (fd >= 0)
        perf_descriptor_close(fd);
    return fd >= 0;
}

/* The kernel accepts a group that fits an idle PMU, though its own watchdog may hold a counter. */
static bool gets_scheduled(int leader, size_t count, struct group_reading *reading)
{
    uint64_t before = read_group(leader, count, reading) ? reading->time_running : 0;
    ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
    bool ran = read_group(leader, count, reading) && reading->time_running > before;
    ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);
    return ran;
}

static enum outcome add(void *opaque, const struct event_request *request, struct counter *counter,
                        char reason[REASON_MAX])
{
    struct perf_state *state = opaque;
    struct perf_event_attr attributes;
    if (!encode(request, counter, &attributes))
        return EVENT_UNKNOWN;
    bool hardware =
        attributes.type != PERF_TYPE_SOFTWARE && attributes.type != PERF_TYPE_TRACEPOINT;
    bool alone = hardware && request->multiplexed;
    struct group *group = alone ? &state->alone : &state->shared;
    int leader = !alone && group->count > 0 ? group->events[0].fd : -1;
    attributes.disabled = leader < 0;

    int fd = perf_descriptor_open(&attributes, 0, -1, leader, 0);
    if (fd < 0) {
        int error = errno;
        if (leader >= 0 && (error == EINVAL || error == ENOSPC) && opens_alone(attributes))
            return EVENT_CONFLICTS;
        perf_explain_refusal(error, !attributes.exclude_kernel, reason);
        return EVENT_UNAVAILABLE;
    }
    if (hardware && !alone &&
        !gets_scheduled(leader < 0 ? fd : leader, group->count + 1, &state->reading)) {
        perf_descriptor_close(fd);
        return EVENT_CONFLICTS;
    }
    group->events[group->count++] = (struct perf_event){fd, (uint8_t)request->slot, counter, NULL};
    counter->source = SOURCE_OTHER;
    counter->on_cpu_hardware = hardware;
    counter->scaled = alone;
    return EVENT_ADDED;
}

static bool map_control_pages(struct group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        void *page = group->events[i].counter->on_cpu_hardware
                         ? mmap(NULL, 1, PROT_READ, MAP_SHARED, group->events[i].fd, 0)
                         : MAP_FAILED;
        if (page == MAP_FAILED)
            return false;
        group->events[i].page = page;
    }
    return true;
}

static bool start(void *opaque)
{
    struct perf_state *state = opaque;
    state->owner = getpid();
    state->uses_rdpmc =
        HAVE_RDPMC && setting_number(SETTING_RDPMC) && map_control_pages(&state->shared);
    bool started = state->shared.count == 0 ||
                   ioctl(state->shared.events[0].fd, PERF_EVENT_IOC_ENABLE, 0) == 0;
    for (size_t i = 0; i < state->alone.count; i++)
        started &= ioctl(state->alone.events[i].fd, PERF_EVENT_IOC_ENABLE, 0) == 0;
    return started;
}

static ALWAYS_INLINE bool read_events(struct group_reading *reading,
                                      const struct perf_event *events, size_t count,
                                      uint64_t *values)
{
    if (unlikely(!read_group(events[0].fd, count, reading)))
        return false;
    bool shared_hardware = reading->time_running < reading->time_enabled;
    for (size_t i = 0; i < count; i++) {
        values[events[i].slot] = reading->values[i];
        if (unlikely(shared_hardware) && (events[i].counter->on_cpu_hardware || count > 1)) {
            values[events[i].slot] =
                scale_count(reading->values[i], reading->time_enabled, reading->time_running);
            events[i].counter->scaled = true;
        }
    }
    return true;
}

static bool read_control_pages(const struct group *group, uint64_t *values)
{
    for (size_t i = 0; i < group->count; i++)
        if (!rdpmc_read(group->events[i].page, rdpmc_instruction, &values[group->events[i].slot]))
            return false;
    return true;
}

static bool read_values(void *opaque, uint64_t *values)
{
    struct perf_state *state = opaque;
    for (size_t i = 0; unlikely(i < state->alone.count); i++)
        if (!read_events(&state->reading, &state->alone.events[i], 1, values))
            return false;
    if (state->shared.count == 0 ||
        (state->uses_rdpmc && read_control_pages(&state->shared, values)))
        return true;
    return read_events(&state->reading, state->shared.events, state->shared.count, values);
}

static struct direct_read offer_direct_read(const void *opaque)
{
    const struct perf_state *state = opaque;
    bool is_plain = state->alone.count == 0 && !state->uses_rdpmc;
    for (size_t i = 0; is_plain && i < state->shared.count; i++)
        is_plain = state->shared.events[i].slot == i;
    return (struct direct_read){.handle = state->shared.events[0].fd, .is_group = is_plain};
}

static void close_events(void *opaque)
{
    const struct perf_state *state = opaque;
    const struct group *groups[] = {&state->shared, &state->alone};
    for (size_t g = 0; g < COUNT_OF(groups); g++) {
        for (size_t i = groups[g]->count; i-- > 0;) {
            /* A forked child does not inherit the page, and may have something else there. */
            if (groups[g]->events[i].page && state->owner == getpid())
                munmap(groups[g]->events[i].page, 1);
            perf_descriptor_close(groups[g]->events[i].fd);
        }
    }
}

const struct backend perf_backend = {.name = "perf_event_open",
                                     .state_size = sizeof(struct perf_state),
                                     .add = add,
                                     .start = start,
                                     .read = read_values,
                                     .offer_direct_read = offer_direct_read,
                                     .close = close_events};
