#include "counters/counters.h"

#include "base/pages.h"
#include "base/text.h"
#include "host/floating_point.h"
#include "job/notice.h"
#include "job/settings.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

struct counters *counters_create(void)
{
    struct counters *counters = pages_allocate(sizeof *counters);
    if (counters)
        counters->owner = getpid();
    return counters;
}

static size_t operand_size(const struct counter *counter, size_t first)
{
    size_t end = first;
    while (end < counter->event_count &&
           counter->events[end].operand == counter->events[first].operand)
        end++;
    return end - first;
}

/* Finds each of the counter's events a reader. Returns who reads it, or NULL. */
static const char *connect_events(struct counters *counters, struct running_counter *running,
                                  char reason[REASON_MAX])
{
    struct counter *counter = &running->definition;
    const char *reader = "perf_event_open";
    for (size_t i = 0; i < counter->event_count; i++) {
        const struct kernel_event *event = &counter->events[i];
        if (software_kind_of(event) == NOT_SOFTWARE) {
            if (!hardware_add(&counters->hardware, event, operand_size(counter, i), reason))
                return NULL;
            running->inputs[i] = &hardware_find(&counters->hardware, event)->value;
            continue;
        }
        const struct software_event *added = software_add(&counters->software, event, reason);
        if (!added)
            return NULL;
        running->inputs[i] = &added->value;
        if (added->fd < 0) {
            reader = "getrusage and the thread's CPU clock";
            counter->source = SOURCE_RUSAGE;
        }
    }
    return reader;
}

/* A counter is in with all its events, or not at all. */
static const char *connect(struct counters *counters, size_t slot, char reason[REASON_MAX])
{
    struct running_counter *running = &counters->list[slot];
    const struct counter *counter = &running->definition;
    size_t hardware_count = counters->hardware.count;
    size_t software_count = counters->software.count;
    const char *reader = NULL;
    if (!counter->papi)
        reader = connect_events(counters, running, reason);
    else if ((running->inputs[0] = papi_sets_add(&counters->papi, counter, reason)))
        reader = "PAPI";
    if (!reader) {
        hardware_truncate(&counters->hardware, hardware_count, true);
        software_truncate(&counters->software, software_count, true);
        return NULL;
    }
    bool is_composed =
        counter->papi || counter->event_count > 1 || counter->formula.count || running->base;
    counters->values[slot] = is_composed ? &running->composed : running->inputs[0];
    counters->has_composed |= is_composed;
    counters->has_papi |= counter->papi != NULL;
    return reader;
}

bool counters_add(struct counters *counters, const struct counter *counter, char reason[REASON_MAX])
{
    struct counter *own = &counters->list[counters->count].definition;
    *own = *counter;
    const char *reader = connect(counters, counters->count, reason);
    if (!reader)
        return false;
    text_append(own->description, sizeof own->description, "%s(counted by %s%s)",
                own->description[0] ? " " : "", reader,
                own->whole_node ? ", for the whole node" : "");
    counters->count++;
    return true;
}

static void add_flags(struct counters *counters, struct counter *counter, unsigned flags)
{
    if (flags & ~counter->flags)
        counters->needs_maintenance = counters->has_new_flags = true;
    counter->flags |= flags;
}

/* PAPI does not tell the type of a software-defined event. No count gets near 2^60, while the
 * bits of any double above 1e-231 do. A total that falls is no total, so it becomes a reading. */
static unsigned flags_shown_by(uint64_t before, uint64_t now)
{
    int64_t value = (int64_t)now;
    return (value >= INT64_C(1) << 60 || value <= -(INT64_C(1) << 60) ? COUNTER_DOUBLE : 0U) |
           (value < (int64_t)before ? COUNTER_INSTANT : 0U);
}

static NOINLINE uint64_t value_of_formula(const struct running_counter *running)
{
    const struct counter *counter = &running->definition;
    double operands[EVENTS_PER_COUNTER_MAX];
    for (size_t i = 0; i <= counter->events[counter->event_count - 1].operand; i++)
        operands[i] = 0;
    for (size_t i = 0; i < counter->event_count; i++)
        operands[counter->events[i].operand] += (double)*running->inputs[i];
    double value = formula_value(&counter->formula, operands);
    uint64_t bits = fabs(value) < 0x1p63 ? (uint64_t)(int64_t)value : 0;
    if (counter->flags & COUNTER_DOUBLE)
        memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void compose(struct counters *counters, struct running_counter *running)
{
    struct counter *counter = &running->definition;
    uint64_t value = *running->inputs[0];
    for (size_t i = 1; i < counter->event_count; i++)
        value += *running->inputs[i];
    if (counter->formula.count > 0) {
        struct floating_point_state hosts = floating_point_hold();
        value = value_of_formula(running);
        floating_point_restore(hosts);
    }
    value += running->base;

    /* A difference can fall for a moment, since its events are not read at the same instant. */
    if (counter->is_erratic)
        add_flags(counters, counter, flags_shown_by(running->composed, value));
    else if (!(counter->flags & COUNTER_INSTANT) && (int64_t)value < (int64_t)running->composed)
        value = running->composed;
    running->composed = value;
}

void counters_compose(struct counters *counters)
{
    for (size_t i = 0; i < counters->count; i++)
        if (counters->values[i] == &counters->list[i].composed)
            compose(counters, &counters->list[i]);
}

static NOINLINE bool read_all(struct counters *counters, uint64_t *tick)
{
    struct hardware *hardware = &counters->hardware;
    struct software *software = &counters->software;
    if ((counters->has_papi && !papi_sets_read(&counters->papi)) ||
        (!hardware_read_quickly(hardware) && !hardware_read(hardware)))
        return false;
    *tick = clock_tick();
    if (!software_read_quickly(software, *tick) && !software_read(software, tick))
        return false;
    if (counters->has_composed)
        counters_compose(counters);
    counters->needs_maintenance |= hardware->has_news || software_should_adapt(software);
    return true;
}

/* Estimates and the clock's rate are inexact, and the rate of an idle event underflows. */
bool counters_read(struct counters *counters, uint64_t *tick)
{
    struct floating_point_state hosts = floating_point_hold();
    bool is_read = read_all(counters, tick);
    floating_point_restore(hosts);
    return is_read;
}

static void note_sharing(struct counters *counters, struct counter *counter)
{
    for (size_t i = 0; i < counter->event_count; i++) {
        const struct hardware_event *event =
            hardware_find(&counters->hardware, &counter->events[i]);
        if (!event || !event->shift->is_estimated)
            continue;
        add_flags(counters, counter, COUNTER_ESTIMATE);
        if (event->shift->was_starved)
            notice("counter %s is too low, as another user of counters kept it off the hardware "
                   "for over a second. Record fewer events, or stop the other tool",
                   counter->name);
        else if (!setting_number(SETTING_MULTIPLEX))
            notice("counter %s is an estimate, as it had to share the hardware with another user "
                   "of counters. Record fewer events, or stop the other tool",
                   counter->name);
    }
}

bool counters_maintain(struct counters *counters)
{
    software_adapt(&counters->software);
    for (size_t i = 0; counters->hardware.has_news && i < counters->count; i++)
        note_sharing(counters, &counters->list[i].definition);
    bool has_new_flags = counters->has_new_flags;
    counters->needs_maintenance = counters->has_new_flags = counters->hardware.has_news = false;
    return has_new_flags;
}

/* The first read also brings in the code and data that later ones need. */
bool counters_start(struct counters *counters)
{
    uint64_t tick;
    if (!papi_sets_start(&counters->papi) || !hardware_start(&counters->hardware) ||
        !software_start(&counters->software))
        return false;
    counters->can_be_steady =
        counters->software.ring && counters->hardware.count == 0 && !counters->has_composed;
    for (size_t i = 0; counters->can_be_steady && i < counters->count; i++)
        if (software_kind_of(counters->list[i].definition.events) == SOFTWARE_CLOCK)
            counters->clocks |= UINT64_C(1) << i;
    return counters_read(counters, &tick);
}

static void close_readers(struct counters *counters)
{
    papi_sets_close(&counters->papi);
    hardware_truncate(&counters->hardware, 0, counters->owner == getpid());
    software_truncate(&counters->software, 0, counters->owner == getpid());
}

bool counters_reopen(struct counters *counters)
{
    for (size_t i = 0; i < counters->count; i++) {
        struct running_counter *running = &counters->list[i];
        bool is_total = !(running->definition.flags & (COUNTER_INSTANT | COUNTER_DOUBLE));
        running->composed = *counters->values[i];
        running->base = is_total ? running->composed : 0;
    }
    close_readers(counters);
    char reason[REASON_MAX];
    for (size_t i = 0; i < counters->count; i++)
        if (!connect(counters, i, reason))
            return false;
    return counters_start(counters);
}

void counters_close(struct counters *counters)
{
    if (counters)
        close_readers(counters);
    pages_release(counters, sizeof *counters);
}

const char *counters_method(const struct counters *counters, size_t slot)
{
    const struct counter *counter = &counters->list[slot].definition;
    if (counter->papi)
        return "PAPI_read";
    if (software_kind_of(counter->events) == NOT_SOFTWARE)
        return counters->hardware.uses_rdpmc ? "rdpmc" : "a system call";
    return counters->software.is_carrying ? "a mapped page" : "a system call";
}
