#include "counters/counters.h"

#include "base/notice.h"
#include "base/pages.h"
#include "base/process.h"
#include "base/settings.h"
#include "base/text.h"
#include "counters/papi_library.h"
#include "counters/selection.h"

#include <string.h>

static const struct backend *const backends[BACKEND_COUNT] = {&papi_backend, &perf_backend,
                                                              &os_backend};

/* Counters of the whole node are read by one thread of its first process, so that sums are right.
 */
static bool node_has_reader;
static bool is_forked_child;

static void close_backend(struct active_backend *active)
{
    if (active->state && active->backend->close)
        active->backend->close(active->state);
    pages_release(active->state, active->backend->state_size);
}

static void close_backends(struct counters *counters)
{
    for (size_t i = 0; i < counters->active_count; i++)
        close_backend(&counters->active[i]);
    counters->active_count = 0;
    counters->direct = (struct direct_read){0};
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
    if (used == 1 && counters->active[0].backend->offer_direct_read)
        counters->direct =
            counters->active[0].backend->offer_direct_read(counters->active[0].state);
    return counters_read(counters);
}

static struct counters *create(void)
{
    struct counters *counters = pages_allocate(sizeof *counters);
    if (counters && prepare_backends(counters))
        return counters;
    counters_close(counters);
    return NULL;
}

bool counters_are_wanted(void)
{
    return !selection_is_none(setting_text(SETTING_EVENTS));
}

struct counters *counters_open(void)
{
    if (!counters_are_wanted())
        return NULL;
    papi_library(); /* only the first thread may load it, whether or not that one needs it */
    struct counters *counters = create();
    if (!counters) {
        notice("a thread records no counters, because memory has run out");
        return NULL;
    }
    counters->may_read_node = !node_has_reader && process_launch().first_on_host;
    node_has_reader |= counters->may_read_node;
    selection_add_list(counters, setting_text(SETTING_EVENTS));
    if (counters->count > 0 && start_backends(counters))
        return counters;
    if (counters->count > 0)
        notice("a thread records no counters, because they could not be started together. Ask for "
               "fewer in PAPITRACE_EVENTS");
    counters_close(counters);
    return NULL;
}

bool counters_try(const char *event, struct counter *counter, char reason[REASON_MAX])
{
    text_format(reason, REASON_MAX, "it could not be started");
    struct counters *counters = create();
    if (!counters)
        return false;
    counters->may_read_node = true;
    bool works =
        selection_add(counters, event, reason) && counters->count == 1 && start_backends(counters);
    *counter = counters->list[0];
    counters->may_read_node = false;
    counters_close(counters);
    return works;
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

/* A better scale can lower an estimate, but a total must not fall. */
static void keep_estimate_rising(struct counters *counters, size_t slot)
{
    counters->values[slot] = MAX_OF(counters->values[slot], counters->reviewed[slot]);
    counters->revised |= !(counters->list[slot].flags & COUNTER_ESTIMATE);
    counters->list[slot].flags |= COUNTER_ESTIMATE;
}

void counters_review(struct counters *counters)
{
    for (size_t i = 0; i < counters->count; i++) {
        struct counter *counter = &counters->list[i];
        counters->values[i] += counter->base;
        if (counter->erratic)
            revise(counters, counter, counters->reviewed[i], counters->values[i]);
        if (counter->scaled)
            keep_estimate_rising(counters, i);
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
        struct counter defined = *counter;
        char reason[REASON_MAX];
        if (selection_place(counters, i, reason) != EVENT_ADDED)
            return false;
        defined.backend = counter->backend;
        *counter = defined;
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
    node_has_reader &= !counters->may_read_node || is_forked_child;
    pages_release(counters, sizeof *counters);
}

void counters_note_fork(void)
{
    is_forked_child = node_has_reader = true;
    papi_backend_retire();
}
