#include "counters/catalog.h"

#include "counters/encoding.h"
#include "counters/generic.h"
#include "counters/papi_library.h"

#include <string.h>

const struct event_set_name named_sets[] = {
    {"ipc", "PAPI_TOT_CYC, PAPI_TOT_INS"},
    {"cache", "cache-references, cache-misses, L1-dcache-loads, L1-dcache-load-misses"},
    {"branch", "PAPI_BR_INS, PAPI_BR_MSP"},
    {"flops", "PAPI_DP_OPS|PAPI_FP_OPS, PAPI_TOT_CYC"},
    {"memory", "page-faults, dTLB-load-misses, LLC-load-misses|cache-misses"},
    {"os", "task-clock, page-faults, context-switches, cpu-migrations"},
};
const size_t named_set_count = COUNT_OF(named_sets);

const char *catalog_set(const char *name)
{
    for (size_t i = 0; i < named_set_count; i++)
        if (text_equal(name, named_sets[i].name))
            return named_sets[i].events;
    return NULL;
}

struct walk {
    const struct papi_library *papi;
    catalog_visitor *visit;
    void *context;
};

static void visit_code(const struct walk *walk, int code)
{
    char name[PAPI_HUGE_STR_LEN];
    if (walk->papi->event_code_to_name(code, name) == PAPI_OK)
        walk->visit(name, walk->context);
}

static void visit_component(const struct walk *walk, int component, bool has_masks)
{
    const struct papi_library *papi = walk->papi;
    int code = PAPI_NATIVE_MASK;
    for (int step = PAPI_ENUM_FIRST; papi->enum_cmp_event(&code, step, component) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        visit_code(walk, code);
        for (int mask = code;
             has_masks && papi->enum_cmp_event(&mask, PAPI_NTV_ENUM_UMASKS, component) == PAPI_OK;)
            visit_code(walk, mask);
    }
}

void catalog_visit(const char *wanted, catalog_visitor *visit, void *context)
{
    for (size_t i = 0; i < generic_event_count; i++) {
        char name[64];
        text_next_item(&(const char *){generic_events[i].names}, name, sizeof name);
        visit(name, context);
        if (generic_events[i].preset)
            visit(generic_events[i].preset, context);
    }

    struct walk walk = {papi_library(), visit, context};
    if (walk.papi)
        walk.papi->register_thread();
    for (int preset = 0; walk.papi && preset < PAPI_MAX_PRESET_EVENTS; preset++)
        visit_code(&walk, PAPI_PRESET_MASK | preset);
    for (int component = 0; walk.papi && component < walk.papi->num_components(); component++) {
        const PAPI_component_info_t *about = walk.papi->get_component_info(component);
        /* The CPU's own events come from libpfm4, which also knows them when PAPI does not. */
        if (about && (!about->disabled || about->disabled == PAPI_EDELAY_INIT) &&
            !text_starts_with(about->name, "perf_event") &&
            (!wanted || text_starts_with(wanted, about->short_name)))
            visit_component(&walk, component, about->cntr_umasks);
    }
    encoding_visit_names(visit, context);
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
    for (size_t i = 0; i < named_set_count; i++)
        nearest_consider(&nearest, named_sets[i].name);
    catalog_visit(name, consider, &nearest);
    return nearest;
}
