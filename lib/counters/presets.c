#include "counters/presets.h"

#include "base/text.h"
#include "counters/core_types.h"
#include "counters/encoding.h"
#include "counters/event_list.h"
#include "counters/generic.h"
#include "counters/papi_library.h"
#include "job/settings.h"

#include <string.h>

struct search {
    const char *name;
    int code;
};

/* Asking PAPI for a name that is none of these would send it through its components. */
static void compare(const char *name, int code, void *context)
{
    struct search *search = context;
    search->code = text_equal_nocase(name, search->name) ? code : search->code;
}

/* Writes any of PAPI's kinds of derived event in its postfix notation. Two are rates, whose first
 * event is the cycles. A compound event has its whole count in the first. */
static void write_postfix(const PAPI_event_info_t *info, char *postfix, size_t size)
{
    if (text_ends_with(info->derived, "FIX")) {
        text_format(postfix, size, "%s", info->postfix);
        return;
    }
    bool is_rate = text_ends_with(info->derived, "_PS");
    int sign = strstr(info->derived, "_ADD") ? '+' : strstr(info->derived, "_SUB") ? '-' : 0;
    text_format(postfix, size, "N%d|", is_rate);
    for (unsigned term = 1U + is_rate; sign && term < info->count; term++)
        text_append(postfix, size, "N%u|%c|", term, sign);
    if (is_rate)
        text_append(postfix, size, "#|*|N0|/|");
}

static bool take_formula(struct counter *counter, const struct papi_library *papi,
                         const PAPI_event_info_t *info)
{
    if (info->count == 1 && !text_ends_with(info->derived, "FIX"))
        return true;
    char postfix[sizeof info->postfix];
    write_postfix(info, postfix, sizeof postfix);
    double hertz = papi->get_hardware_info()->cpu_max_mhz * 1e6;
    if (!formula_from_postfix(&counter->formula, postfix, info->count, hertz))
        return false;
    if (!formula_is_linear(&counter->formula))
        counter->flags |= COUNTER_INSTANT;
    return true;
}

static enum resolution take_definition(struct counter *counter, const struct papi_library *papi,
                                       const PAPI_event_info_t *info, unsigned modes,
                                       char reason[REASON_MAX])
{
    char terms[256] = "";
    for (uint8_t term = 0; term < info->count; term++) {
        char name[COUNTER_NAME_MAX];
        struct encoding encoding;
        unsigned own_modes = modes;
        text_format(name, sizeof name, "%s", info->name[term]);
        event_take_modes(name, &own_modes);
        if (!encoding_from_name(&encoding, name, own_modes) ||
            !encoding_add_to(counter, &encoding, name, term)) {
            text_format(reason, REASON_MAX,
                        "PAPI makes it of %s, which libpfm4 cannot encode. Use the libpfm4 that "
                        "came with this PAPI",
                        name);
            return NOT_COUNTABLE;
        }
        text_append(terms, sizeof terms, "%s%s", term ? ", " : "", name);
    }
    text_append(counter->description, sizeof counter->description, "%s%s",
                counter->description[0] ? ", from " : "From ", terms);
    if (take_formula(counter, papi, info))
        return RESOLVED;
    text_format(reason, REASON_MAX,
                "PAPI's formula for it, \"%.200s\", is not understood. Correct its definition",
                info->postfix);
    return NOT_COUNTABLE;
}

static enum resolution take_generic(struct counter *counter, const struct generic_event *generic,
                                    unsigned modes)
{
    counter->description[0] = '\0';
    if (generic_event_equals_its_preset(generic)) {
        text_format(counter->description, sizeof counter->description, "%s", generic->description);
    } else {
        counter->stand_in = generic;
        text_format(
            counter->description, sizeof counter->description,
            "%s: the kernel's %s, which stands in for the preset and may count other things",
            generic->description, generic_event_name(generic).text);
    }
    core_types_add_to_each(counter, generic_event_in(generic, modes));
    return RESOLVED;
}

static enum resolution explain_absence(const struct papi_library *papi,
                                       const struct generic_event *generic, char reason[REASON_MAX])
{
    if (papi->problem[0])
        text_format(reason, REASON_MAX,
                    "PAPI has no presets here: %.200s. Use a newer PAPI and libpfm4, or an event "
                    "that papitrace events lists",
                    papi->problem);
    else if (generic)
        text_format(
            reason, REASON_MAX,
            "PAPI does not define it for this CPU. The nearest of the kernel's events is %s",
            generic_event_name(generic).text);
    else
        text_format(reason, REASON_MAX,
                    "PAPI does not define it for this CPU. papitrace events lists what can be "
                    "counted");
    return NOT_COUNTABLE;
}

enum resolution preset_resolve(struct counter *counter, const char *name, unsigned modes,
                               char reason[REASON_MAX])
{
    const struct papi_library *papi = papi_library_for(CPU_COMPONENT);
    const struct generic_event *generic = generic_event_named(name);
    bool papi_reads = setting_number(SETTING_BACKEND) == BACKEND_KEYWORD_PAPI;

    /* PAPI defines its presets for only one of the CPU's types of core. */
    bool needs_generic = papi->problem[0] || (core_types()->count > 1 && generic &&
                                              generic_event_equals_its_preset(generic));
    if (generic && needs_generic && !papi_reads)
        return take_generic(counter, generic, modes);

    struct search search = {name, 0};
    papi_visit_presets(papi, compare, &search);
    if (search.code == 0 && (papi->is_started || !text_starts_with_nocase(name, "PAPI_")))
        return NAME_UNKNOWN;
    const PAPI_event_info_t *info = papi->problem[0] ? NULL : papi_event_info(papi, search.code);
    if (!info || info->count == 0)
        return explain_absence(papi, generic, reason);
    text_format(counter->description, sizeof counter->description, "%.150s", info->long_descr);
    enum resolution resolution = take_definition(counter, papi, info, modes, reason);
    if (papi_reads) {
        counter->papi = papi;
        counter->papi_code = search.code;
        counter->papi_modes = modes;
        counter->event_count = counter->formula.count = 0;
    }
    return resolution;
}
