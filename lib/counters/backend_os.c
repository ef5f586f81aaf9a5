/* The last resort, for where perf_event_open is refused: what the kernel counts for every thread.
 */
#include "base/text.h"
#include "counters/backend.h"

#include <linux/perf_event.h>
#include <sys/resource.h>
#include <time.h>

enum quantity {
    CPU_TIME,
    FAULTS,
    MINOR_FAULTS,
    MAJOR_FAULTS,
    SWITCHES,
    QUANTITY_COUNT
};

struct os_state {
    size_t count;
    bool reads_clock, reads_usage;
    uint8_t slots[COUNTERS_PER_SET_MAX];
    uint8_t quantities[COUNTERS_PER_SET_MAX];
    uint64_t at_start[QUANTITY_COUNT];
};

static enum quantity quantity_of(const struct generic_event *event)
{
    switch (generic_event_is_software(event) ? event->config : PERF_COUNT_SW_MAX) {
    case PERF_COUNT_SW_TASK_CLOCK:
    case PERF_COUNT_SW_CPU_CLOCK:
        return CPU_TIME;
    case PERF_COUNT_SW_PAGE_FAULTS:
        return FAULTS;
    case PERF_COUNT_SW_PAGE_FAULTS_MIN:
        return MINOR_FAULTS;
    case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
        return MAJOR_FAULTS;
    case PERF_COUNT_SW_CONTEXT_SWITCHES:
        return SWITCHES;
    default:
        return QUANTITY_COUNT;
    }
}

static enum outcome add(void *opaque, const struct event_request *request, struct counter *counter,
                        char reason[REASON_MAX])
{
    (void)reason;
    struct os_state *state = opaque;
    enum quantity quantity = quantity_of(request->generic);
    if (quantity == QUANTITY_COUNT || !request->user)
        return EVENT_UNKNOWN;
    state->slots[state->count] = (uint8_t)request->slot;
    state->quantities[state->count++] = (uint8_t)quantity;
    state->reads_clock |= quantity == CPU_TIME;
    state->reads_usage |= quantity != CPU_TIME;
    counter->source = SOURCE_RUSAGE;
    return EVENT_ADDED;
}

static bool read_quantities(const struct os_state *state, uint64_t quantities[QUANTITY_COUNT])
{
    struct timespec time = {0};
    struct rusage usage = {0};
    if ((state->reads_usage && getrusage(RUSAGE_THREAD, &usage) != 0) ||
        (state->reads_clock && clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time) != 0))
        return false;
    quantities[CPU_TIME] = (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
    quantities[FAULTS] = (uint64_t)(usage.ru_minflt + usage.ru_majflt);
    quantities[MINOR_FAULTS] = (uint64_t)usage.ru_minflt;
    quantities[MAJOR_FAULTS] = (uint64_t)usage.ru_majflt;
    quantities[SWITCHES] = (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
    return true;
}

static bool start(void *opaque)
{
    struct os_state *state = opaque;
    return read_quantities(state, state->at_start);
}

static bool read_values(void *opaque, uint64_t *values)
{
    const struct os_state *state = opaque;
    uint64_t now[QUANTITY_COUNT];
    if (!read_quantities(state, now))
        return false;
    for (size_t i = 0; i < state->count; i++)
        values[state->slots[i]] = now[state->quantities[i]] - state->at_start[state->quantities[i]];
    return true;
}

const struct backend os_backend = {.name = "getrusage and the thread's CPU clock",
                                   .state_size = sizeof(struct os_state),
                                   .add = add,
                                   .start = start,
                                   .read = read_values};
