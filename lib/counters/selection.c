#include "counters/selection.h"

#include "base/map.h"
#include "base/notice.h"
#include "base/settings.h"
#include "counters/catalog.h"
#include "counters/core_types.h"

#include <string.h>

#define SOFTWARE_DEFAULTS "perf::TASK-CLOCK, perf::PAGE-FAULTS"

static struct event_request request_for(const struct counters *counters, size_t slot)
{
    const struct counter *counter = &counters->list[slot];
    const struct generic_event *generic = generic_event_named(counter->name);
    uint64_t domain = setting_number(SETTING_DOMAIN);
    return (struct event_request){
        .name = counter->name,
        .generic = generic,
        .slot = slot,
        .user = domain != DOMAIN_KEYWORD_KERNEL || generic_event_needs_kernel(generic),
        .kernel = domain != DOMAIN_KEYWORD_USER || generic_event_needs_kernel(generic),
        .multiplexed = setting_number(SETTING_MULTIPLEX),
        .reads_node = counters->may_read_node};
}

/* The last backend that knows the name gives the reason. */
enum outcome selection_place(struct counters *counters, size_t slot, char reason[REASON_MAX])
{
    struct counter *counter = &counters->list[slot];
    struct event_request request = request_for(counters, slot);
    if (counter->whole_node && !request.reads_node)
        return EVENT_ELSEWHERE;
    enum outcome result = EVENT_UNKNOWN;
    reason[0] = '\0';
    for (size_t i = 0; i < counters->active_count; i++) {
        const struct active_backend *active = &counters->active[i];
        enum outcome outcome = active->backend->add(active->state, &request, counter, reason);
        if (outcome == EVENT_ADDED)
            counter->backend = active->backend;
        if (outcome == EVENT_CONFLICTS)
            text_format(reason, REASON_MAX,
                        "the hardware has no counter left for it. Record it in another run, or set "
                        "PAPITRACE_MULTIPLEX=on for estimates of all");
        if (outcome != EVENT_UNKNOWN)
            result = outcome;
        if (outcome != EVENT_UNKNOWN && outcome != EVENT_UNAVAILABLE)
            break;
    }
    return result;
}

/* Cuts suffixes off the name. Any other = belongs to a modifier, as in "cycles:u=1". */
static void take_suffixes(struct counter *counter)
{
    for (char *sign; (sign = strrchr(counter->name, '='));) {
        text_trim(sign + 1);
        if (text_equal(sign, "=instant"))
            counter->flags |= COUNTER_INSTANT;
        else if (text_equal(sign, "=double"))
            counter->flags |= COUNTER_DOUBLE;
        else if (text_equal(sign, "=node"))
            counter->whole_node = true;
        else if (!text_equal(sign, "=delta"))
            return;
        *sign = '\0';
        text_trim(counter->name);
    }
}

static void describe(struct counter *counter)
{
    const struct generic_event *generic = generic_event_named(counter->name);
    if (generic)
        text_format(counter->description, sizeof counter->description, "%s", generic->description);
    if (generic || !counter->unit[0])
        text_format(counter->unit, sizeof counter->unit, "%s", generic_event_unit(generic));
    text_append(counter->description, sizeof counter->description, "%s(counted by %s%s)",
                counter->description[0] ? " " : "", counter->backend->name,
                counter->whole_node ? ", for the whole node" : "");
    if (counter->scaled)
        counter->flags |= COUNTER_ESTIMATE;
}

/* Walking the catalog is slow, so a name without a match is looked up only by the first thread. */
static enum outcome place_unknown(struct counters *counters, char reason[REASON_MAX])
{
    static struct map hopeless;
    struct counter *counter = &counters->list[counters->count];
    uint64_t key = hash_mix(hash_text(counter->name), notices_generation());
    if (map_get(&hopeless, key))
        return EVENT_ELSEWHERE;
    struct nearest nearest = catalog_nearest(counter->name);
    if (nearest.distance == 0 && strcmp(nearest.name, counter->name) != 0) {
        text_format(counter->name, sizeof counter->name, "%s", nearest.name);
        return selection_place(counters, counters->count, reason);
    }
    map_put(&hopeless, key, 1);
    if (reason[0])
        return EVENT_UNKNOWN;
    text_format(reason, REASON_MAX, "no event has that name here. ");
    if (nearest.name[0] && nearest.distance > 0)
        text_append(reason, REASON_MAX, "Did you mean %s? ", nearest.name);
    text_append(reason, REASON_MAX, "papitrace events lists what can be counted");
    return EVENT_UNKNOWN;
}

static bool is_listed(const struct counters *counters, const struct counter *counter)
{
    for (size_t i = 0; i < counters->count; i++)
        if (text_equal(counters->list[i].name, counter->name))
            return true;
    return false;
}

bool selection_add(struct counters *counters, const char *event, char reason[REASON_MAX])
{
    if (counters->count == COUNTERS_PER_SET_MAX) {
        text_format(reason, REASON_MAX, "a run records at most %d counters", COUNTERS_PER_SET_MAX);
        return false;
    }
    struct counter *counter = &counters->list[counters->count];
    *counter = (struct counter){0};
    text_format(counter->name, sizeof counter->name, "%s", event);
    take_suffixes(counter);
    if (text_starts_with(counter->name, "PAPI_"))
        for (char *letter = counter->name; *letter && *letter != ':'; letter++)
            *letter = text_upper(*letter);
    if (is_listed(counters, counter))
        return true;

    enum outcome outcome = selection_place(counters, counters->count, reason);
    if (outcome == EVENT_UNKNOWN)
        outcome = place_unknown(counters, reason);
    if (outcome != EVENT_ADDED)
        return outcome == EVENT_ELSEWHERE;
    if (!counter->erratic)
        counter->flags &= ~(unsigned)COUNTER_DOUBLE; /* the kernel counts in integers */
    describe(counter);
    counters->needs_review |= counter->erratic || counter->on_cpu_hardware;
    counters->count++;
    return true;
}

static void report_missed_cores(const struct counters *counters)
{
    char missed[320];
    for (size_t i = 0; i < counters->count; i++) {
        if (!counters->list[i].on_cpu_hardware)
            continue;
        if (!core_types_missed_by(counters->list[i].name, missed, sizeof missed))
            return;
        remark("this CPU has several types of core, and hardware counters miss what runs on %s. "
               "Pin the program to the other cores",
               missed);
    }
}

static void add_one_of(struct counters *counters, char *alternatives)
{
    char reason[REASON_MAX] = "it has no name";
    const char *tried = "|";
    char *rest = NULL;
    for (char *event = strtok_r(alternatives, "|", &rest); event;
         event = strtok_r(NULL, "|", &rest)) {
        tried = text_trim(event);
        if (selection_add(counters, tried, reason))
            return;
    }
    notice("counter %s is not recorded: %s", tried, reason);
}

static void add_items(struct counters *counters, const char *list)
{
    char item[COUNTER_NAME_MAX];
    while (text_next_item(&list, item, sizeof item)) {
        if (catalog_set(item))
            add_items(counters, catalog_set(item));
        else if (text_equal(item, "none"))
            notice("\"none\" is ignored in PAPITRACE_EVENTS, since it lists counters too");
        else
            add_one_of(counters, item);
    }
}

void selection_add_list(struct counters *counters, const char *list)
{
    char first[COUNTER_NAME_MAX];
    char reason[REASON_MAX];
    if (text_next_item(&(const char *){list}, first, sizeof first)) {
        add_items(counters, list);
    } else if (selection_add(counters, "PAPI_TOT_CYC", reason)) {
        add_items(counters, "ipc");
    } else {
        remark("recording " SOFTWARE_DEFAULTS " instead of cycles and instructions: %s. "
               "PAPITRACE_EVENTS chooses the counters",
               reason);
        add_items(counters, SOFTWARE_DEFAULTS);
    }
    report_missed_cores(counters);
}

bool selection_is_none(const char *list)
{
    char item[COUNTER_NAME_MAX];
    return text_next_item(&list, item, sizeof item) && text_equal(item, "none") &&
           !text_next_item(&list, item, sizeof item);
}
