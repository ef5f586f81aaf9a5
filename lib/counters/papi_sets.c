#include "counters/papi_sets.h"

#include "base/text.h"
#include "counters/papi_library.h"
#include "counters/perf_descriptor.h"

/* A set that cannot be read cannot be stopped either, and blocks any new one on its thread. */
static THREAD_LOCAL bool stuck;

/* In a forked child, PAPI's state describes the parent's counters, and must be left alone. */
static bool is_usable(const struct papi_library *papi)
{
    return papi->started_in == getpid() && !stuck;
}

static int open_set(struct papi_sets *sets, const struct papi_library *papi,
                    struct event_set **found)
{
    for (*found = sets->sets; *found < sets->sets + sets->count; ++*found)
        if ((*found)->papi == papi)
            return PAPI_OK;
    if (sets->count == PAPI_SETS_MAX)
        return PAPI_ENOMEM;
    struct event_set *set = *found;
    *set = (struct event_set){.papi = papi, .handle = PAPI_NULL};
    papi_library_join(papi);
    int result = papi->create_eventset(&set->handle);
    if (result != PAPI_OK)
        return result;
    sets->count++;
    return papi->assign_eventset_component(set->handle, papi->component);
}

/* PAPI tests a set's domain on a hardware event, so only presets use it. Native events carry their
 * modes in their names. */
static int choose_domain(const struct event_set *set, unsigned modes)
{
    if (modes == 0 || modes == MODE_USER)
        return PAPI_OK;
    int domain = (modes & MODE_USER ? PAPI_DOM_USER : 0) | PAPI_DOM_KERNEL;
    return set->papi->set_opt(
        PAPI_DOMAIN, &(PAPI_option_t){.domain = {.eventset = set->handle, .domain = domain}});
}

/* PAPI accepts some events that it then cannot start or read, so only a trial run tells. */
static int add_and_try(struct event_set *set, int code)
{
    const struct papi_library *papi = set->papi;
    int result = papi->add_event(set->handle, code);
    if (result != PAPI_OK)
        return result;
    result = papi->start(set->handle);
    if (result == PAPI_OK)
        result = papi->stop(set->handle, (long long *)set->values);
    if (result != PAPI_OK)
        papi->remove_event(set->handle, code);
    return result;
}

/* PAPI passes on the kernel's answer, which is the same for a full group as for a wrong event. */
static bool works_alone(const struct papi_library *papi, int code)
{
    int set = PAPI_NULL;
    bool works = papi->create_eventset(&set) == PAPI_OK && papi->add_event(set, code) == PAPI_OK;
    papi->cleanup_eventset(set);
    papi->destroy_eventset(&set);
    return works;
}

const uint64_t *papi_sets_add(struct papi_sets *sets, const struct counter *counter,
                              char reason[REASON_MAX])
{
    const struct papi_library *papi = counter->papi;
    if (!is_usable(papi)) {
        text_format(reason, REASON_MAX, "only PAPI could count it, and PAPI cannot be used %s",
                    stuck ? "once the program has closed its descriptors" : "in a forked child");
        return NULL;
    }
    struct event_set *set = NULL;
    int result = open_set(sets, papi, &set);

    /* PAPI refuses to have one event twice, which two names of it would ask for. */
    for (size_t i = 0; result == PAPI_OK && i < set->size; i++)
        if (set->codes[i] == counter->papi_code)
            return &set->values[i];
    if (result == PAPI_OK)
        result = choose_domain(set, counter->papi_modes);
    errno = 0;
    if (result == PAPI_OK)
        result = add_and_try(set, counter->papi_code);
    if (result == PAPI_OK) {
        set->codes[set->size] = counter->papi_code;
        return &set->values[set->size++];
    }
    if (errno == EMFILE)
        perf_explain_refusal(EMFILE, NULL, reason); /* PAPI would blame the hardware */
    else if ((result == PAPI_ECNFLCT || result == PAPI_ECOUNT || result == PAPI_EINVAL) &&
             set->size > 0 && works_alone(papi, counter->papi_code))
        text_format(reason, REASON_MAX,
                    "the hardware has no counter left for it. Record it in another run");
    else
        text_format(reason, REASON_MAX,
                    "PAPI cannot count it on this machine (%s). papitrace events lists what can be "
                    "counted, and papitrace doctor looks for the cause",
                    papi->strerror(result));
    return NULL;
}

bool papi_sets_start(struct papi_sets *sets)
{
    for (struct event_set *set = sets->sets; set < sets->sets + sets->count; set++) {
        set->is_running = set->size > 0 && set->papi->start(set->handle) == PAPI_OK;
        if (set->size > 0 && !set->is_running)
            return false;
    }
    return true;
}

/* PAPI's frames are so large that they step over pages. A leave comes from a little higher than its
 * enter, and would be the first to touch one of those. */
static NOINLINE void touch_stack_of_papi(void)
{
    volatile uint8_t stack[6 * 1024];
    for (size_t i = 0; i < sizeof stack; i += 2048)
        stack[i] = 0;
    __asm__ volatile("" : : "m"(stack));
}

bool papi_sets_read(struct papi_sets *sets)
{
    touch_stack_of_papi();
    for (struct event_set *set = sets->sets; set < sets->sets + sets->count; set++) {
        if (set->is_running && set->papi->read(set->handle, (long long *)set->values) != PAPI_OK) {
            stuck = true;
            return false;
        }
    }
    return true;
}

void papi_sets_close(struct papi_sets *sets)
{
    while (sets->count > 0) {
        struct event_set *set = &sets->sets[--sets->count];
        const struct papi_library *papi = set->papi;
        if (set->is_running && is_usable(papi))
            stuck = papi->stop(set->handle, (long long *)set->values) != PAPI_OK;
        if (!is_usable(papi))
            continue;
        papi->cleanup_eventset(set->handle);
        papi->destroy_eventset(&set->handle);
        papi->unregister_thread();
    }
}
