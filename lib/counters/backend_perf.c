/* Counts through perf_event_open directly. It takes over where PAPI does not know the CPU. */
#include "base/text.h"
#include "counters/backend.h"
#include "counters/encoding.h"
#include "counters/perf_descriptor.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* All events form one group, so that one read returns them all. */
struct perf_state {
    size_t count;
    int fds[COUNTERS_PER_SET_MAX];
    uint8_t slots[COUNTERS_PER_SET_MAX];
    uint64_t readings[1 + COUNTERS_PER_SET_MAX];
};

static bool encode(const struct event_request *request, struct counter *counter,
                   struct perf_event_attr *attributes)
{
    struct encoding encoding = {.user = true,
                                .kernel = generic_event_needs_kernel(request->generic)};
    if (request->generic) {
        encoding.type = request->generic->type;
        encoding.config[0] = request->generic->config;
    } else if (!encoding_from_name(&encoding, request->name, counter)) {
        return false;
    }
    *attributes = (struct perf_event_attr){.size = sizeof *attributes,
                                           .type = encoding.type,
                                           .config = encoding.config[0],
                                           .config1 = encoding.config[1],
                                           .config2 = encoding.config[2],
                                           .read_format = PERF_FORMAT_GROUP,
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

static enum outcome add(void *opaque, const struct event_request *request, struct counter *counter,
                        char reason[REASON_MAX])
{
    struct perf_state *state = opaque;
    struct perf_event_attr attributes;
    if (!encode(request, counter, &attributes))
        return EVENT_UNKNOWN;
    attributes.disabled = state->count == 0;
    int fd = perf_descriptor_open(&attributes, 0, -1, state->count ? state->fds[0] : -1, 0);
    if (fd < 0) {
        int error = errno;
        if (state->count > 0 && (error == EINVAL || error == ENOSPC) && opens_alone(attributes))
            return EVENT_CONFLICTS;
        perf_explain_refusal(error, !attributes.exclude_kernel, reason);
        return EVENT_UNAVAILABLE;
    }
    state->fds[state->count] = fd;
    state->slots[state->count++] = (uint8_t)request->slot;
    counter->source = SOURCE_OTHER;
    return EVENT_ADDED;
}

static bool start(void *opaque)
{
    const struct perf_state *state = opaque;
    return ioctl(state->fds[0], PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP) == 0;
}

static bool read_values(void *opaque, uint64_t *values)
{
    struct perf_state *state = opaque;
    uint64_t *group = state->readings;
    size_t size = (1 + state->count) * sizeof group[0];
    if (perf_descriptor_read(state->fds[0], group, size) != (long)size || group[0] != state->count)
        return false;
    for (size_t i = 0; i < state->count; i++)
        values[state->slots[i]] = group[1 + i];
    return true;
}

static void close_group(void *opaque)
{
    const struct perf_state *state = opaque;
    for (size_t i = state->count; i-- > 0;)
        perf_descriptor_close(state->fds[i]);
}

const struct backend perf_backend = {.name = "perf_event_open",
                                     .state_size = sizeof(struct perf_state),
                                     .add = add,
                                     .start = start,
                                     .read = read_values,
                                     .close = close_group};
