#include "counters/catalog.h"

#include "counters/components.h"
#include "counters/encoding.h"
#include "counters/generic.h"
#include "counters/papi_library.h"

#include <string.h>

const struct event_set_name named_sets[] = {
    {"ipc", "PAPI_TOT_CYC|cycles, PAPI_TOT_INS|instructions"},
    {"cache", "cache-references, cache-misses, L1-dcache-loads, L1-dcache-load-misses"},
    {"branch", "PAPI_BR_INS|branches, PAPI_BR_MSP|branch-misses"},
    {"flops", "PAPI_DP_OPS|PAPI_FP_OPS, PAPI_TOT_CYC|cycles"},
    {"memory", "page-faults, dTLB-load-misses, LLC-load-misses|cache-misses"},
    {"os", "task-clock, page-faults, context-switches, cpu-migrations"},
};
const size_t named_set_count = COUNT_OF(named_sets);

const char *catalog_set(const char *name)
{
    for (size_t i = 0; i < named_set_count; i++)
        if (text_equal_nocase(name, named_sets[i].name))
            return named_sets[i].events;
    return NULL;
}

struct walk {
    catalog_visitor *visit;
    void *context;
};

static void pass_on(const char *name, int code, void *context)
{
    (void)code;
    const struct walk *walk = context;
    walk->visit(name, walk->context);
}

void catalog_visit_generic(catalog_visitor *visit, void *context)
{
    for (size_t i = 0; i < generic_event_count; i++)
        visit(generic_event_name(&generic_events[i]).text, context);
}

/* The native events of the CPU come from libpfm4, which also knows them when PAPI does not. */
void catalog_visit(const char *component, catalog_visitor *visit, void *context)
{
    struct walk walk = {visit, context};
    if (strcmp(component, CPU_COMPONENT) == 0) {
        for (size_t i = 0; i < generic_event_count; i++)
            if (generic_events[i].preset)
                visit(generic_events[i].preset, context);
        papi_visit_presets(papi_library_for(component), pass_on, &walk);
    }
    if (text_starts_with_nocase(component, CPU_COMPONENT))
        encoding_visit_names(strcmp(component, UNCORE_COMPONENT) == 0, visit, context);
    else
        papi_visit_native_events(papi_library_for(component), pass_on, &walk);
}

/* People often leave out the PMU, as in INST_RETIRED for skl::INST_RETIRED. */
static void consider(const char *name, void *context)
{
    struct nearest *nearest = context;
    const char *separator = strstr(name, "::");
    if (separator && separator[2] != ':' && !strstr(nearest->wanted, "::"))
        name = separator + 2;
    nearest_consider(nearest, name);
}

struct nearest catalog_nearest(const char *name)
{
    struct nearest nearest = nearest_to(name);
    char component[COUNTER_NAME_MAX];
    if (component_asked_by(name, component)) {
        catalog_visit(component, consider, &nearest);
        return nearest;
    }
    for (size_t i = 0; i < named_set_count; i++)
        nearest_consider(&nearest, named_sets[i].name);
    catalog_visit_generic(consider, &nearest);
    catalog_visit(CPU_COMPONENT, consider, &nearest);
    catalog_visit(UNCORE_COMPONENT, consider, &nearest);
    return nearest;
}
