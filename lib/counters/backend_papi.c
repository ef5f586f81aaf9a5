/* Counts through PAPI, with one event set for each component in use. */
#include "base/text.h"
#include "counters/backend.h"
#include "counters/papi_library.h"
#include "counters/perf_descriptor.h"

#include <string.h>

enum {
    SETS_MAX = 8
};

struct event_set {
    int handle;
    int component;
    int error; /* from setting it up */
    bool running;
    size_t count;
    uint8_t slots[COUNTERS_PER_SET_MAX];
};

struct papi_state {
    const struct papi_library *papi;
    size_t set_count;
    struct event_set sets[SETS_MAX];
};

static bool retired;

/* A set that cannot be read cannot be stopped either, and blocks any new one on its thread. */
static THREAD_LOCAL bool stuck;

void papi_backend_retire(void)
{
    retired = true;
}

static bool is_cpu_component(const PAPI_component_info_t *about)
{
    return strcmp(about->name, "perf_event") == 0;
}

static bool measures_whole_node(const PAPI_component_info_t *about)
{
    static const char *const components[] = {
        "amd_smi",    "coretemp",     "cray_pm",   "emon",     "host_micpower",
        "infiniband", "libmsr",       "lmsensors", "lustre",   "micpower",
        "mx",         "net",          "nvml",      "pcp",      "perf_event_uncore",
        "powercap",   "powercap_ppc", "rapl",      "rocm_smi", "sensors_ppc",
        "stealtime"};
    for (size_t i = 0; i < COUNT_OF(components); i++)
        if (strcmp(about->name, components[i]) == 0)
            return true;
    return false;
}

/* Without the kernel's help PAPI would multiplex with a timer signal, which would disturb the host.
 */
static int multiplex(const struct papi_library *papi, int set, const PAPI_component_info_t *about)
{
    int result = about->kernel_multiplex ? papi->multiplex_init() : PAPI_ENOSUPP;
    return result == PAPI_OK ? papi->set_multiplex(set) : result;
}

/* PAPI tests a set's domain on a hardware event, so native events carry their own instead. */
static int choose_domain(const struct papi_library *papi, int set,
                         const struct event_request *request, int *code)
{
    if (request->user && !request->kernel)
        return PAPI_OK;
    if (IS_PRESET(*code)) {
        int domain = (request->user ? PAPI_DOM_USER : 0) | PAPI_DOM_KERNEL;
        return papi->set_opt(PAPI_DOMAIN,
                             &(PAPI_option_t){.domain = {.eventset = set, .domain = domain}});
    }
    char name[COUNTER_NAME_MAX + 16];
    text_format(name, sizeof name, "%s:u=%d:k=1", request->name, request->user);
    return papi->event_name_to_code(name, code);
}

static struct event_set *set_for(struct papi_state *state, const PAPI_component_info_t *about,
                                 int component, bool multiplexed)
{
    for (size_t i = 0; i < state->set_count; i++)
        if (state->sets[i].component == component)
            return &state->sets[i];
    if (state->set_count == SETS_MAX)
        return NULL;
    struct event_set *set = &state->sets[state->set_count];
    *set = (struct event_set){.handle = PAPI_NULL, .component = component};
    if (state->papi->create_eventset(&set->handle) != PAPI_OK)
        return NULL;
    state->set_count++;
    set->error = state->papi->assign_eventset_component(set->handle, component);
    if (set->error == PAPI_OK && is_cpu_component(about) && multiplexed)
        set->error = multiplex(state->papi, set->handle, about);
    return set;
}

/* PAPI accepts some events that it then cannot start or read, so only a trial run tells. */
static int add_and_try(const struct papi_library *papi, int set, int code)
{
    int result = papi->add_event(set, code);
    if (result != PAPI_OK)
        return result;
    long long values[COUNTERS_PER_SET_MAX];
    result = papi->start(set);
    if (result == PAPI_OK)
        result = papi->stop(set, values);
    if (result != PAPI_OK)
        papi->remove_event(set, code);
    return result;
}

static void describe(const struct papi_library *papi, int code, struct counter *counter)
{
    static PAPI_event_info_t info; /* too large for a small thread stack */
    memset(&info, 0, sizeof info);
    papi->get_event_info(code, &info);
    text_format(counter->description, sizeof counter->description, "%.300s", info.long_descr);
    text_format(counter->unit, sizeof counter->unit, "%s", info.units);
    if (info.data_type == PAPI_DATATYPE_FP64)
        counter->flags |= COUNTER_DOUBLE;
    counter->source = SOURCE_PAPI;
}

static bool join(struct papi_state *state, char reason[REASON_MAX])
{
    if (retired || stuck) {
        text_format(reason, REASON_MAX, "only PAPI could count it, and PAPI cannot be used %s",
                    retired ? "in a forked child" : "once the program has closed its descriptors");
        return false;
    }
    const struct papi_library *papi = papi_library();
    if (!papi) {
        text_format(reason, REASON_MAX, "%s. Put PAPI's lib folder in LD_LIBRARY_PATH",
                    papi_library_error());
        return false;
    }
    if (!state->papi)
        papi->register_thread();
    state->papi = papi;
    return true;
}

static enum outcome add_code(struct papi_state *state, const struct event_request *request,
                             int code, struct counter *counter, char reason[REASON_MAX])
{
    const struct papi_library *papi = state->papi;
    int component = papi->get_event_component(code);
    const PAPI_component_info_t *about = papi->get_component_info(component);
    if (!about || about->disabled) {
        text_format(reason, REASON_MAX,
                    "PAPI's component for it is disabled (%.200s). papi_component_avail tells more",
                    about ? about->disabled_reason : "unknown");
        return EVENT_UNAVAILABLE;
    }
    counter->whole_node |= measures_whole_node(about);
    if (counter->whole_node && !request->reads_node)
        return EVENT_ELSEWHERE;

    struct event_set *set = set_for(state, about, component, request->multiplexed);
    int result = set ? set->error : PAPI_ENOMEM;
    if (result == PAPI_OK && is_cpu_component(about))
        result = choose_domain(papi, set->handle, request, &code);
    errno = 0;
    if (result == PAPI_OK)
        result = add_and_try(papi, set->handle, code);
    if (result != PAPI_OK && errno == EMFILE) {
        perf_explain_refusal(EMFILE, false, reason); /* PAPI would blame the hardware */
        return EVENT_UNAVAILABLE;
    }
    if (result != PAPI_OK) {
        text_format(reason, REASON_MAX,
                    "PAPI cannot count it on this machine (%s). papitrace events lists what can be "
                    "counted, and papitrace doctor looks for the cause",
                    papi->strerror(result));
        bool crowded = set && set->count > 0 && (result == PAPI_ECNFLCT || result == PAPI_ECOUNT);
        return crowded ? EVENT_CONFLICTS : EVENT_UNAVAILABLE;
    }
    set->slots[set->count++] = (uint8_t)request->slot;
    describe(papi, code, counter);
    counter->erratic = !text_starts_with(about->name, "perf_event");
    counter->on_cpu_hardware =
        is_cpu_component(about) && !generic_event_is_software(request->generic);
    counter->scaled = counter->on_cpu_hardware && request->multiplexed;
    return EVENT_ADDED;
}

static enum outcome add(void *opaque, const struct event_request *request, struct counter *counter,
                        char reason[REASON_MAX])
{
    /* In a multiplexed set even software events would be estimates; the next backend's are exact.
     */
    struct papi_state *state = opaque;
    if ((request->multiplexed && generic_event_is_software(request->generic)) ||
        !join(state, reason))
        return EVENT_UNKNOWN;

    int code = 0;
    if (state->papi->event_name_to_code(request->name, &code) != PAPI_OK)
        return EVENT_UNKNOWN;
    if (IS_PRESET(code) && papi_library_cpu_problem()) {
        text_format(reason, REASON_MAX,
                    "PAPI has no presets here (%.150s). Use a newer PAPI and libpfm4, or an event "
                    "that papitrace events lists",
                    papi_library_cpu_problem());
        return EVENT_UNAVAILABLE;
    }
    return add_code(state, request, code, counter, reason);
}

static bool start(void *opaque)
{
    struct papi_state *state = opaque;
    for (size_t i = 0; i < state->set_count; i++) {
        struct event_set *set = &state->sets[i];
        set->running = set->count > 0 && state->papi->start(set->handle) == PAPI_OK;
        if (set->count > 0 && !set->running)
            return false;
    }
    return true;
}

static struct direct_read offer_direct_read(const void *opaque)
{
    const struct papi_state *state = opaque;
    const struct event_set *set = &state->sets[0];
    bool in_order = state->set_count == 1 && set->running;
    for (size_t i = 0; in_order && i < set->count; i++)
        in_order = set->slots[i] == i;
    return in_order ? (struct direct_read){.read = state->papi->read, .handle = set->handle}
                    : (struct direct_read){0};
}

static bool read_values(void *opaque, uint64_t *values)
{
    const struct papi_state *state = opaque;
    for (size_t i = 0; i < state->set_count; i++) {
        const struct event_set *set = &state->sets[i];
        long long readings[COUNTERS_PER_SET_MAX];
        if (unlikely(set->running && state->papi->read(set->handle, readings) != PAPI_OK)) {
            stuck = true;
            return false;
        }
        for (size_t j = 0; set->running && j < set->count; j++)
            values[set->slots[j]] = (uint64_t)readings[j];
    }
    return true;
}

static void close_sets(void *opaque)
{
    struct papi_state *state = opaque;
    if (!state->papi || retired || stuck)
        return;
    for (size_t i = 0; i < state->set_count; i++) {
        long long last[COUNTERS_PER_SET_MAX];
        if (state->sets[i].running)
            stuck |= state->papi->stop(state->sets[i].handle, last) != PAPI_OK;
        state->papi->cleanup_eventset(state->sets[i].handle);
        state->papi->destroy_eventset(&state->sets[i].handle);
    }
    if (!stuck)
        state->papi->unregister_thread();
}

const struct backend papi_backend = {.name = "PAPI",
                                     .state_size = sizeof(struct papi_state),
                                     .add = add,
                                     .start = start,
                                     .read = read_values,
                                     .offer_direct_read = offer_direct_read,
                                     .close = close_sets};
