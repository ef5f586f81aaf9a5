#include "counters/components.h"

#include "base/text.h"
#include "counters/papi_library.h"

#include <string.h>

/* A GPU's presets carry its component's name too, as in PAPI_CUDA_FP64_FMA. */
bool component_asked_by(const char *event, char component[COUNTER_NAME_MAX])
{
    const char *separator = strstr(event, ":::");
    const char *start = separator || !text_starts_with_nocase(event, "PAPI_") ? event : event + 5;
    size_t length = separator ? (size_t)(separator - event) : strcspn(start, "_");
    text_format(component, COUNTER_NAME_MAX, "%.*s", (int)length, start);
    const char *known = separator || start != event ? papi_component_named(component) : NULL;
    if (known)
        text_format(component, COUNTER_NAME_MAX, "%s", known);
    return separator || known;
}

bool component_measures_node(const char *component)
{
    static const char *const components[] = {
        "amd_smi",    "coretemp",     "cray_pm",   "emon",     "host_micpower",
        "infiniband", "libmsr",       "lmsensors", "lustre",   "micpower",
        "mx",         "net",          "nvml",      "pcp",      UNCORE_COMPONENT,
        "powercap",   "powercap_ppc", "rapl",      "rocm_smi", "sensors_ppc",
        "stealtime"};
    for (size_t i = 0; i < COUNT_OF(components); i++)
        if (text_equal_nocase(component, components[i]))
            return true;
    return false;
}

enum resolution component_resolve(struct counter *counter, const char *component, const char *event,
                                  char reason[REASON_MAX])
{
    const struct papi_library *papi = papi_library_for(component);
    bool is_known =
        !papi->problem[0] && papi->event_name_to_code(event, &counter->papi_code) == PAPI_OK;

    /* A component that starts at its first use has only now found out whether it works. */
    if (!is_known && papi_library_for(component)->problem[0]) {
        text_format(reason, REASON_MAX, "%.300s. papitrace doctor lists the components that work",
                    papi->problem);
        return NOT_COUNTABLE;
    }
    if (!is_known)
        return NAME_UNKNOWN;
    const PAPI_event_info_t *info = papi_event_info(papi, counter->papi_code);
    if (info && !counter->description[0])
        text_format(counter->description, sizeof counter->description, "%.300s", info->long_descr);
    if (info && !counter->unit[0])
        text_format(counter->unit, sizeof counter->unit, "%.31s", info->units);
    if (info && info->data_type == PAPI_DATATYPE_FP64)
        counter->flags |= COUNTER_DOUBLE;
    counter->papi = papi;
    counter->event_count = 0;
    counter->is_erratic = !text_starts_with_nocase(component, CPU_COMPONENT);
    return RESOLVED;
}
