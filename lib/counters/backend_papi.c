/* Counts through PAPI, with one event set for each component in use. */
#include "base/text.h"
#include "counters/backend.h"
#include "counters/papi_library.h"

#include <string.h>

enum {
    SETS_MAX = 8
};

struct event_set {
    int handle;
    int component;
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

static struct event_set *set_for(struct papi_state *state, int component)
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
    state->papi->assign_eventset_component(set->handle, component);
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

static void name_for_papi(const struct event_request *request, char name[COUNTER_NAME_MAX])
{
    text_format(name, COUNTER_NAME_MAX, "%s", request->name);
    if (generic_event_needs_kernel(request->generic))
        text_append(name, COUNTER_NAME_MAX, ":u=1:k=1");
}

static void describe(const struct papi_library *papi, int code, const char *component,
                     struct counter *counter)
{
    static PAPI_event_info_t info; /* too large for a small thread stack */
    memset(&info, 0, sizeof info);
    papi->get_event_info(code, &info);
    if (!counter->description[0])
        text_format(counter->description, sizeof counter->description, "%.300s", info.long_descr);
    if (info.units[0])
        text_format(counter->unit, sizeof counter->unit, "%s", info.units);
    if (info.data_type == PAPI_DATATYPE_FP64)
        counter->flags |= COUNTER_DOUBLE;
    counter->source = SOURCE_PAPI;
    counter->erratic = !text_starts_with(component, "perf_event");
}

static enum outcome add(void *opaque, const struct event_request *request, struct counter *counter,
                        char reason[REASON_MAX])
{
    struct papi_state *state = opaque;
    if (retired || stuck) {
        text_format(reason, REASON_MAX, "only PAPI could count it, and PAPI cannot be used %s",
                    retired ? "in a forked child" : "once the program has closed its descriptors");
        return EVENT_UNKNOWN;
    }
    const struct papi_library *papi = papi_library();
    if (!papi) {
        text_format(reason, REASON_MAX, "%s. Put PAPI's lib folder in LD_LIBRARY_PATH",
                    papi_library_error());
        return EVENT_UNKNOWN;
    }
    if (!state->papi)
        papi->register_thread();
    state->papi = papi;

    char name[COUNTER_NAME_MAX];
    name_for_papi(request, name);
    int code = 0;
    if (papi->event_name_to_code(name, &code) != PAPI_OK)
        return EVENT_UNKNOWN;

    int component = papi->get_event_component(code);
    const PAPI_component_info_t *about = papi->get_component_info(component);
    if (!about || about->disabled) {
        text_format(reason, REASON_MAX, "PAPI's component for it is disabled (%.200s)",
                    about ? about->disabled_reason : "unknown");
        return EVENT_UNAVAILABLE;
    }
    struct event_set *set = set_for(state, component);
    int result = set ? add_and_try(papi, set->handle, code) : PAPI_ENOMEM;
    if (result != PAPI_OK) {
        text_format(reason, REASON_MAX,
                    "PAPI cannot count it on this machine (%s). papi_avail -a lists the presets "
                    "that it can",
                    papi->strerror(result));
        bool crowded = set && set->count > 0 && (result == PAPI_ECNFLCT || result == PAPI_ECOUNT);
        return crowded ? EVENT_CONFLICTS : EVENT_UNAVAILABLE;
    }
    set->slots[set->count++] = (uint8_t)request->slot;
    describe(papi, code, about->name, counter);
    return EVENT_ADDED;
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
                                     .close = close_sets};
