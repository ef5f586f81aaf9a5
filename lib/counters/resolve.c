#include "counters/resolve.h"

#include "base/text.h"
#include "counters/catalog.h"
#include "counters/components.h"
#include "counters/core_types.h"
#include "counters/encoding.h"
#include "counters/event_list.h"
#include "counters/generic.h"
#include "counters/papi_library.h"
#include "counters/perf_names.h"
#include "counters/presets.h"
#include "job/settings.h"

#include <string.h>

void counter_name(struct counter *counter, const char *event)
{
    *counter = (struct counter){.source = SOURCE_PAPI};
    text_format(counter->name, sizeof counter->name, "%s", event);
    unsigned suffixes = event_take_suffixes(counter->name);
    counter->flags = (suffixes & SUFFIX_INSTANT ? COUNTER_INSTANT : 0U) |
                     (suffixes & SUFFIX_DOUBLE ? COUNTER_DOUBLE : 0U);
    counter->whole_node = suffixes & SUFFIX_NODE;
    if (text_starts_with_nocase(counter->name, "PAPI_"))
        for (char *letter = counter->name; *letter && *letter != ':'; letter++)
            *letter = text_upper(*letter);
}

bool counter_is_named_for_node(const struct counter *counter)
{
    char component[COUNTER_NAME_MAX];
    return counter->whole_node ||
           (component_asked_by(counter->name, component) && component_measures_node(component));
}

static bool papi_reads_all(void)
{
    return setting_number(SETTING_BACKEND) == BACKEND_KEYWORD_PAPI;
}

static unsigned modes_of_domain(void)
{
    uint64_t domain = setting_number(SETTING_DOMAIN);
    return (domain != DOMAIN_KEYWORD_KERNEL ? MODE_USER : 0U) |
           (domain != DOMAIN_KEYWORD_USER ? MODE_KERNEL : 0U);
}

/* PAPI heeds a mode only in this spelling. */
static enum resolution leave_to_papi(struct counter *counter, const char *full_name, unsigned modes,
                                     char reason[REASON_MAX])
{
    char name[COUNTER_NAME_MAX + 96];
    text_format(name, sizeof name, "%s:u=%d:k=%d", full_name, (modes & MODE_USER) != 0,
                (modes & MODE_KERNEL) != 0);
    return component_resolve(counter, CPU_COMPONENT, name, reason);
}

static enum resolution resolve_generic(struct counter *counter, const struct generic_event *generic,
                                       unsigned modes, char reason[REASON_MAX])
{
    struct kernel_event event = generic_event_in(generic, modes);
    enum software_kind kind = software_kind_of(&event);
    if (kind == SOFTWARE_SWITCHES)
        event.modes |= MODE_USER | MODE_KERNEL; /* it would be 0 in any other */
    text_format(counter->description, sizeof counter->description, "%s", generic->description);
    text_format(counter->unit, sizeof counter->unit, kind == SOFTWARE_CLOCK ? "ns" : "#");
    if (!papi_reads_all())
        return core_types_add_to_each(counter, event) ? RESOLVED : NOT_COUNTABLE;
    char full_name[COUNTER_NAME_MAX];
    text_format(full_name, sizeof full_name, "perf::%s", generic_event_name(generic).text);
    return leave_to_papi(counter, full_name, event.modes, reason);
}

static enum resolution resolve_native(struct counter *counter, const char *name, unsigned modes,
                                      char reason[REASON_MAX])
{
    struct encoding encoding;
    if (!encoding_from_name(&encoding, name, modes))
        return NAME_UNKNOWN;
    text_format(counter->description, sizeof counter->description, "%.300s", encoding.description);
    if (encoding.is_uncore) {
        counter->whole_node = true;
        return component_resolve(counter, UNCORE_COMPONENT, encoding.full_name, reason);
    }
    if (papi_reads_all() || encoding.names_cpu)
        return leave_to_papi(counter, encoding.full_name, encoding.event.modes, reason);
    return encoding_add_to(counter, &encoding, name, 0) ? RESOLVED : NOT_COUNTABLE;
}

static enum resolution refuse_for_papi(const char *what, char reason[REASON_MAX])
{
    text_format(reason, REASON_MAX,
                "PAPI cannot read %s. Use a name that papitrace events lists, or unset "
                "PAPITRACE_BACKEND",
                what);
    return NOT_COUNTABLE;
}

static enum resolution resolve(struct counter *counter, char reason[REASON_MAX])
{
    char name[COUNTER_NAME_MAX];
    if (component_asked_by(counter->name, name)) {
        counter->whole_node |= component_measures_node(name);
        return component_resolve(counter, name, counter->name, reason);
    }
    unsigned modes = modes_of_domain();
    text_format(name, sizeof name, "%s", counter->name);
    bool are_chosen = event_take_modes(name, &modes);
    if (modes == 0) {
        text_format(reason, REASON_MAX, "its modifiers leave no mode to count in. Use :u or :k");
        return NOT_COUNTABLE;
    }
    if (text_starts_with_nocase(name, "PAPI_"))
        return papi_reads_all() && modes != modes_of_domain()
                   ? refuse_for_papi("a preset in other modes than PAPITRACE_DOMAIN's", reason)
                   : preset_resolve(counter, name, modes, reason);
    if (generic_event_named(name))
        return resolve_generic(counter, generic_event_named(name), modes, reason);

    enum resolution resolution = perf_name_resolve(counter, name, modes, are_chosen, reason);
    if (resolution != NAME_UNKNOWN) {
        counter->source = SOURCE_OTHER;
        return papi_reads_all() ? refuse_for_papi("an event in perf's notation", reason)
                                : resolution;
    }
    resolution = resolve_native(counter, name, modes, reason);
    return resolution == NAME_UNKNOWN ? preset_resolve(counter, name, modes, reason) : resolution;
}

/* `reason` may hold a hint already. */
static void explain_unknown(const struct counter *counter, const struct nearest *nearest,
                            char reason[REASON_MAX])
{
    if (nearest->distance == 0) {
        text_format(reason, REASON_MAX,
                    "its name is known, but it needs a unit mask, or a PMU that this kernel does "
                    "not offer. papitrace events lists what can be counted");
        return;
    }
    char hint[REASON_MAX];
    text_format(hint, sizeof hint, "%s", reason);
    if (nearest->name[0])
        text_format(hint, sizeof hint, "Did you mean %s? ", nearest->name);
    else if (!hint[0] && !strstr(counter->name, ":::"))
        text_format(hint, sizeof hint, "A component's event needs its prefix, as in rapl:::. ");
    text_format(reason, REASON_MAX,
                "no event has that name here. %.250spapitrace events lists what can be counted",
                hint);
}

bool counter_resolve(struct counter *counter, char reason[REASON_MAX])
{
    unsigned double_flag = counter->flags & COUNTER_DOUBLE;
    counter->flags &= ~double_flag;
    reason[0] = '\0';
    enum resolution resolution = resolve(counter, reason);
    if (resolution == NAME_UNKNOWN) {
        struct nearest nearest = catalog_nearest(counter->name);
        if (nearest.distance == 0 && strcmp(nearest.name, counter->name) != 0) {
            text_format(counter->name, sizeof counter->name, "%s", nearest.name);
            resolution = resolve(counter, reason);
        }
        if (resolution == NAME_UNKNOWN)
            explain_unknown(counter, &nearest, reason);
    }
    if (counter->is_erratic)
        counter->flags |= double_flag; /* the kernel counts in integers, whatever was asked */
    if (!counter->unit[0])
        text_format(counter->unit, sizeof counter->unit, "#");
    return resolution == RESOLVED;
}
