#include "counters/counters.h"

#include "base/notice.h"
#include "base/pages.h"
#include "base/settings.h"
#include "base/text.h"
#include "counters/backend.h"

#include <string.h>

#define HARDWARE_DEFAULTS "PAPI_TOT_CYC, PAPI_TOT_INS"
#define SOFTWARE_DEFAULTS "perf::TASK-CLOCK, perf::PAGE-FAULTS"

static const struct backend *const backends[BACKEND_COUNT] = {&papi_backend, &perf_backend};

static void close_backend(struct active_backend *active)
{
    if (active->state)
        active->backend->close(active->state);
    pages_release(active->state, active->backend->state_size);
}

static void close_backends(struct counters *counters)
{
    for (size_t i = 0; i < counters->active_count; i++)
        close_backend(&counters->active[i]);
    counters->active_count = 0;
}

static bool prepare_backends(struct counters *counters)
{
    bool allocated = true;
    for (size_t i = 0; i < BACKEND_COUNT; i++) {
        counters->active[i] = (struct active_backend){backends[i], backends[i]->read,
                                                      pages_allocate(backends[i]->state_size)};
        allocated &= counters->active[i].state != NULL;
    }
    counters->active_count = BACKEND_COUNT;
    return allocated;
}

static bool is_used(const struct counters *counters, const struct backend *backend)
{
    for (size_t i = 0; i < counters->count; i++)
        if (counters->list[i].backend == backend)
            return true;
    return false;
}

/* Drops the idle backends, and starts the rest. The first read warms their code and data. */
static bool start_backends(struct counters *counters)
{
    size_t used = 0;
    for (size_t i = 0; i < counters->active_count; i++) {
        if (is_used(counters, counters->active[i].backend))
            counters->active[used++] = counters->active[i];
        else
            close_backend(&counters->active[i]);
    }
    counters->active_count = used;
    for (size_t i = 0; i < used; i++)
        if (!counters->active[i].backend->start(counters->active[i].state))
            return false;
    return counters_read(counters);
}

/* Offers the event to each backend in turn. The last one that knows the name gives the reason. */
static bool place(struct counters *counters, size_t slot, struct counter *counter,
                  char reason[REASON_MAX])
{
    struct event_request request = {counter->name, generic_event_named(counter->name), slot};
    text_format(counter->unit, sizeof counter->unit, "%s", generic_event_unit(request.generic));
    text_format(reason, REASON_MAX,
                "no event has that name here. papi_avail and papi_native_avail list the names");
    for (size_t i = 0; i < counters->active_count; i++) {
        const struct active_backend *active = &counters->active[i];
        text_format(counter->description, sizeof counter->description, "%s",
                    request.generic ? request.generic->description : "");
        enum outcome outcome = active->backend->add(active->state, &request, counter, reason);
        if (outcome == EVENT_CONFLICTS) {
            text_format(reason, REASON_MAX,
                        "the hardware cannot count it together with the events before it. Record "
                        "it in another run");
            return false;
        }
        if (outcome == EVENT_ADDED) {
            counter->backend = active->backend;
            text_append(counter->description, sizeof counter->description, "%s(counted by %s)",
                        counter->description[0] ? " " : "", active->backend->name);
            return true;
        }
    }
    return false;
}

static bool add(struct counters *counters, const char *name, char reason[REASON_MAX])
{
    for (size_t i = 0; i < counters->count; i++)
        if (text_equal(counters->list[i].name, name))
            return true;
    if (counters->count == COUNTERS_PER_SET_MAX) {
        text_format(reason, REASON_MAX, "a run records at most %d counters", COUNTERS_PER_SET_MAX);
        return false;
    }
    struct counter *counter = &counters->list[counters->count];
    *counter = (struct counter){0};
    text_format(counter->name, sizeof counter->name, "%s", name);
    if (text_starts_with(name, "PAPI_"))
        for (char *letter = counter->name; *letter && *letter != ':'; letter++)
            *letter = text_upper(*letter);
    if (!place(counters, counters->count, counter, reason))
        return false;
    counters->needs_review |= counter->erratic;
    counters->count++;
    return true;
}

static void add_list(struct counters *counters, const char *list)
{
    char name[COUNTER_NAME_MAX];
    char reason[REASON_MAX];
    while (text_next_item(&list, name, sizeof name))
        if (!add(counters, name, reason))
            notice("counter %s is not recorded: %s", name, reason);
}

static void add_defaults(struct counters *counters)
{
    char reason[REASON_MAX];
    if (add(counters, "PAPI_TOT_CYC", reason)) {
        add_list(counters, HARDWARE_DEFAULTS);
        return;
    }
    remark("recording " SOFTWARE_DEFAULTS " instead of cycles and instructions: %s. "
           "PAPITRACE_EVENTS chooses the counters",
           reason);
    add_list(counters, SOFTWARE_DEFAULTS);
}

static bool asks_for_none(const char *list)
{
    char item[COUNTER_NAME_MAX];
    return text_next_item(&list, item, sizeof item) && text_equal(item, "none") &&
           !text_next_item(&list, item, sizeof item);
}

struct counters *counters_open(void)
{
    const char *list = setting_text(SETTING_EVENTS);
    if (asks_for_none(list))
        return NULL;
    struct counters *counters = pages_allocate(sizeof *counters);
    if (!counters || !prepare_backends(counters)) {
        notice("a thread records no counters, because memory has run out");
        counters_close(counters);
        return NULL;
    }

    char first[COUNTER_NAME_MAX];
    if (text_next_item(&(const char *){list}, first, sizeof first))
        add_list(counters, list);
    else
        add_defaults(counters);
    if (counters->count > 0 && start_backends(counters))
        return counters;
    if (counters->count > 0)
        notice("a thread records no counters, because they could not be started together. Ask for "
               "fewer in PAPITRACE_EVENTS");
    counters_close(counters);
    return NULL;
}

/* PAPI does not tell the type of a software-defined event. No count gets near 2^60, while the
 * bits of any double above 1e-231 do. A total that falls is no total, so it becomes a reading. */
static void revise(struct counters *counters, struct counter *counter, uint64_t before,
                   uint64_t now)
{
    unsigned flags = counter->flags;
    int64_t value = (int64_t)now;
    if (value >= INT64_C(1) << 60 || value <= -(INT64_C(1) << 60))
        flags |= COUNTER_DOUBLE;
    if (value < (int64_t)before)
        flags |= COUNTER_INSTANT;
    counters->revised |= flags != counter->flags;
    counter->flags = flags;
}

void counters_review(struct counters *counters)
{
    for (size_t i = 0; i < counters->count; i++) {
        struct counter *counter = &counters->list[i];
        counters->values[i] += counter->base;
        if (counter->erratic)
            revise(counters, counter, counters->reviewed[i], counters->values[i]);
        counters->reviewed[i] = counters->values[i];
    }
}

bool counters_reopen(struct counters *counters)
{
    close_backends(counters);
    if (!prepare_backends(counters))
        return false;
    for (size_t i = 0; i < counters->count; i++) {
        struct counter *counter = &counters->list[i];
        struct counter reopened = *counter;
        char reason[REASON_MAX];
        if (!place(counters, i, &reopened, reason))
            return false;
        counter->backend = reopened.backend;
        uint64_t total = counters->needs_review ? counters->reviewed[i] : counters->values[i];
        counter->base = counter->flags & (COUNTER_INSTANT | COUNTER_DOUBLE) ? 0 : total;
    }
    counters->needs_review = true;
    return start_backends(counters);
}

void counters_close(struct counters *counters)
{
    if (!counters)
        return;
    close_backends(counters);
    pages_release(counters, sizeof *counters);
}

void counters_note_fork(void)
{
    papi_backend_retire();
}
