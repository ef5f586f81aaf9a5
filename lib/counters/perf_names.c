#include "counters/perf_names.h"

#include "base/files.h"
#include "base/text.h"
#include "counters/core_types.h"
#include "counters/event_list.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#define ALL_MODES (MODE_USER | MODE_KERNEL | MODE_HYPERVISOR)

enum {
    TERMS_MAX = 256
};

struct pmu_event {
    const char *pmu;
    struct kernel_event event;
    struct counter *counter;
    char scale[64]; /* from a count to the unit; may be empty */
};

static bool read_pmu_file(const char *pmu, const char *folder, const char *name, const char *ending,
                          char *text, size_t size)
{
    char path[PATH_MAX];
    return path_format(path, PMU_DIRECTORY "/%s/%s%s%s", pmu, folder, name, ending) &&
           file_read_text(path, text, size);
}

/* Takes the next range of a list such as "0-7,32". */
static bool next_range(const char **list, unsigned long *first, unsigned long *last)
{
    char *end = NULL;
    *first = *last = strtoul(*list, &end, 10);
    if (end == *list)
        return false;
    if (*end == '-')
        *last = strtoul(end + 1, &end, 10);
    *list = end + (*end == ',');
    return true;
}

static bool parse_number(const char *text, int base, uint64_t *number)
{
    char *end = NULL;
    *number = strtoull(text, &end, base);
    return end > text && !*end && *text != '-';
}

/* Every PMU takes whole words. x86 fixes the rest, which containers without sysfs cannot tell. */
static bool format_of(const char *pmu, const char *term, char *format, size_t size)
{
    static const char *const known[][3] = {
        {"", "config", "config:0-63"},
        {"", "config1", "config1:0-63"},
        {"", "config2", "config2:0-63"},
#if defined(__x86_64__)
        {"cpu", "event", "config:0-7"},
        {"cpu", "umask", "config:8-15"},
        {"cpu", "edge", "config:18"},
        {"cpu", "inv", "config:23"},
        {"cpu", "cmask", "config:24-31"},
#endif
    };
    if (read_pmu_file(pmu, "format/", term, "", format, size))
        return true;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_starts_with_nocase(pmu, known[i][0]) && strcmp(term, known[i][1]) == 0)
            return text_format(format, size, "%s", known[i][2]);
    return false;
}

/* Spreads the value over the bits that a format such as "config:0-7,32-35" names. */
static bool set_bits(struct kernel_event *event, const char *format, uint64_t value)
{
    const char *ranges = strchr(format, ':');
    size_t word = ranges && ranges[-1] != 'g' ? (size_t)(ranges[-1] - '0') : 0;
    if (!ranges++ || word >= COUNT_OF(event->config))
        return false;
    for (unsigned long bit, last; next_range(&ranges, &bit, &last);)
        for (; bit <= last && bit < 64; bit++, value >>= 1)
            event->config[word] = (event->config[word] & ~(UINT64_C(1) << bit)) | (value & 1)
                                                                                      << bit;
    return value == 0;
}

static bool apply_terms(struct pmu_event *event, const char *terms, char reason[REASON_MAX]);

static bool apply_term(struct pmu_event *event, char *term, char reason[REASON_MAX])
{
    char *sign = strchr(term, '=');
    const char *value = sign ? text_trim(sign + 1) : "1";
    if (sign)
        *sign = '\0';
    for (char *letter = text_trim(term); *letter; letter++)
        *letter = text_lower(*letter);

    struct counter *counter = event->counter;
    char text[TERMS_MAX];
    uint64_t number;
    if (sign && strcmp(term, "name") == 0)
        return text_format(counter->name, sizeof counter->name, "%s", value);
    if (format_of(event->pmu, term, text, sizeof text)) {
        if (parse_number(value, text_starts_with_nocase(value, "0x") ? 16 : 10, &number) &&
            set_bits(&event->event, text, number))
            return true;
        text_format(reason, REASON_MAX, "%.40s=%.40s is no number that fits %.80s, such as 0x1",
                    term, value, text);
        return false;
    }
    if (!sign && read_pmu_file(event->pmu, "events/", term, "", text, sizeof text)) {
        read_pmu_file(event->pmu, "events/", term, ".scale", event->scale, sizeof event->scale);
        read_pmu_file(event->pmu, "events/", term, ".unit", counter->unit, sizeof counter->unit);
        return apply_terms(event, text, reason);
    }
    if (!sign && term[0] == 'r' && parse_number(term + 1, 16, &event->event.config[0]))
        return true;
    text_format(reason, REASON_MAX,
                "%.40s is no term or event of that PMU. " PMU_DIRECTORY
                "/%.40s lists them, in format and events",
                term, event->pmu);
    return false;
}

static bool apply_terms(struct pmu_event *event, const char *terms, char reason[REASON_MAX])
{
    char term[TERMS_MAX];
    while (text_next_item(&terms, term, sizeof term))
        if (!apply_term(event, term, reason))
            return false;
    return true;
}

/* A PMU outside the cores names one CPU for each of its instances, through which that is read. */
static bool add_for_each_instance(struct pmu_event *event)
{
    char cpus[256];
    struct counter *counter = event->counter;
    if (event->event.is_on_core || !read_pmu_file(event->pmu, "", "cpumask", "", cpus, sizeof cpus))
        return counter_add_event(counter, event->event);
    counter->whole_node = event->event.is_on_node = true;
    bool fits = true;
    const char *list = cpus;
    for (unsigned long cpu, last; next_range(&list, &cpu, &last);) {
        for (; fits && cpu <= last; cpu++) {
            event->event.cpu = (int)cpu;
            fits = counter_add_event(counter, event->event);
        }
    }
    return fits && counter->event_count > 0;
}

static enum resolution resolve_on_pmu(struct counter *counter, const char *pmu, const char *terms,
                                      unsigned modes, bool are_chosen, char reason[REASON_MAX])
{
    struct pmu_event event = {.pmu = pmu, .counter = counter, .event.type = PERF_TYPE_RAW};
    if (!pmu_type_of(pmu, &event.event.type) && strcmp(pmu, "cpu") != 0) {
        text_format(reason, REASON_MAX,
                    "this machine has no PMU called %.60s. " PMU_DIRECTORY " lists them", pmu);
        return NOT_COUNTABLE;
    }
    core_types_classify(&event.event);
    bool has_modes = event.event.is_on_core || event.event.type == PERF_TYPE_SOFTWARE;
    event.event.modes = (uint8_t)(has_modes || are_chosen ? modes : ALL_MODES);
    if (!apply_terms(&event, terms, reason))
        return NOT_COUNTABLE;
    if (!add_for_each_instance(&event)) {
        text_format(reason, REASON_MAX, "its PMU has more than %d instances",
                    EVENTS_PER_COUNTER_MAX);
        return NOT_COUNTABLE;
    }
    char scaling[sizeof event.scale + 8];
    text_format(scaling, sizeof scaling, "N0|%s|*", event.scale);
    if (event.scale[0] && formula_from_postfix(&counter->formula, scaling, 1, 0))
        counter->flags |= COUNTER_DOUBLE;
    return RESOLVED;
}

/* "cpu" stands for every type of core, and so does the name of an event without its PMU. */
static enum resolution resolve_on_cores(struct counter *counter, const char *terms, unsigned modes,
                                        char reason[REASON_MAX])
{
    enum resolution resolution = NOT_COUNTABLE;
    for (size_t i = 0; i < core_types()->count; i++)
        if (resolve_on_pmu(counter, core_types()->list[i].pmu, terms, modes, true, reason) ==
            RESOLVED)
            resolution = RESOLVED;
    return resolution;
}

static bool is_event_of_cores(const char *name)
{
    char terms[TERMS_MAX];
    for (size_t i = 0; i < core_types()->count; i++)
        if (read_pmu_file(core_types()->list[i].pmu, "events/", name, "", terms, sizeof terms))
            return true;
    return false;
}

/* A tracepoint fires in the kernel, on behalf of the thread. */
static enum resolution resolve_tracepoint(struct counter *counter, const char *name,
                                          char reason[REASON_MAX])
{
    char path[PATH_MAX];
    char text[24];
    struct kernel_event event = {.type = PERF_TYPE_TRACEPOINT, .modes = ALL_MODES};
    int length = (int)strcspn(name, ":");
    if (!name[length] || !path_format(path, "/sys/kernel/tracing/events/%.*s/%s/id", length, name,
                                      name + length + 1))
        return NAME_UNKNOWN;
    errno = 0;
    if (file_read_text(path, text, sizeof text) && parse_number(text, 10, &event.config[0]))
        return counter_add_event(counter, event) ? RESOLVED : NOT_COUNTABLE;
    if (errno == EACCES)
        text_format(reason, REASON_MAX, "A tracepoint needs access to /sys/kernel/tracing. ");
    return NAME_UNKNOWN;
}

enum resolution perf_name_resolve(struct counter *counter, const char *name, unsigned modes,
                                  bool are_chosen, char reason[REASON_MAX])
{
    char lower_case[COUNTER_NAME_MAX];
    text_format(lower_case, sizeof lower_case, "%.*s", (int)strcspn(name, "/"), name);
    for (char *letter = lower_case; *letter; letter++)
        *letter = text_lower(*letter);
    size_t length = strlen(lower_case);

    if (event_pmu_length(name) == strlen(name)) {
        char terms[TERMS_MAX];
        text_format(terms, sizeof terms, "%.*s", (int)(strlen(name) - length - 2),
                    name + length + 1);
        return strcmp(lower_case, "cpu") == 0
                   ? resolve_on_cores(counter, terms, modes, reason)
                   : resolve_on_pmu(counter, lower_case, terms, modes, are_chosen, reason);
    }
    if (name[length]) {
        text_format(reason, REASON_MAX,
                    "A PMU's event looks like cpu/event=0xc0/, and a formula like share=A/B. ");
        return NAME_UNKNOWN;
    }
    if ((lower_case[0] == 'r' && parse_number(name + 1, 16, &(uint64_t){0})) ||
        is_event_of_cores(lower_case))
        return resolve_on_cores(counter, lower_case, modes, reason);
    return resolve_tracepoint(counter, lower_case, reason);
}
