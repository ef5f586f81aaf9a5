#include "adapters/openmp/places.h"

#include "base/pages.h"
#include "base/text.h"
#include "host/guard.h"
#include "record/adapter.h"
#include "symbols/modules.h"

#include <string.h>

struct place {
    const char *function;
    const char *file;
    uint32_t line;
    _Atomic uint32_t regions[CONSTRUCT_COUNT];
};

/* The words are Score-P's, which users know from Vampir. */
static const struct {
    const char *name;
    enum role role;
} constructs[CONSTRUCT_COUNT] = {
    [CONSTRUCT_PARALLEL] = {"!$omp parallel", ROLE_PARALLEL},
    [CONSTRUCT_TEAMS] = {"!$omp teams", ROLE_PARALLEL},
    [CONSTRUCT_TASK] = {"!$omp task", ROLE_TASK},
    [CONSTRUCT_UNTIED_TASK] = {"!$omp task untied", ROLE_UNTIED_TASK},
    [CONSTRUCT_LOOP] = {"!$omp for", ROLE_LOOP},
    [CONSTRUCT_SECTIONS] = {"!$omp sections", ROLE_SECTIONS},
    [CONSTRUCT_SINGLE] = {"!$omp single", ROLE_SINGLE},
    [CONSTRUCT_WORKSHARE] = {"!$omp workshare", ROLE_WORKSHARE},
    [CONSTRUCT_DISTRIBUTE] = {"!$omp distribute", ROLE_LOOP},
    [CONSTRUCT_TASKLOOP] = {"!$omp taskloop", ROLE_LOOP},
    [CONSTRUCT_MASKED] = {"!$omp master", ROLE_MASTER},
    [CONSTRUCT_BARRIER] = {"!$omp barrier", ROLE_BARRIER},
    [CONSTRUCT_IMPLICIT_BARRIER] = {"!$omp implicit barrier", ROLE_IMPLICIT_BARRIER},
    [CONSTRUCT_TASKWAIT] = {"!$omp taskwait", ROLE_TASK_WAIT},
    [CONSTRUCT_TASKGROUP] = {"!$omp end taskgroup", ROLE_TASK_WAIT},
    [CONSTRUCT_CRITICAL] = {"!$omp critical", ROLE_CRITICAL},
    [CONSTRUCT_CRITICAL_BLOCK] = {"!$omp critical sblock", ROLE_CRITICAL_BLOCK},
    [CONSTRUCT_ORDERED] = {"!$omp ordered", ROLE_ORDERED},
    [CONSTRUCT_ORDERED_BLOCK] = {"!$omp ordered sblock", ROLE_ORDERED_BLOCK},
    [CONSTRUCT_ATOMIC] = {"!$omp atomic", ROLE_ATOMIC},
    [CONSTRUCT_LOCK] = {"omp_set_lock", ROLE_WRAPPER},
    [CONSTRUCT_TEST_LOCK] = {"omp_test_lock", ROLE_WRAPPER},
    [CONSTRUCT_NEST_LOCK] = {"omp_set_nest_lock", ROLE_WRAPPER},
    [CONSTRUCT_TEST_NEST_LOCK] = {"omp_test_nest_lock", ROLE_WRAPPER},
};

static struct address_map places;
static struct place unknown = {.function = "", .file = ""};
static uintptr_t in_runtime;

void places_note_runtime(uintptr_t address)
{
    in_runtime = address;
}

static struct place *describe(uintptr_t address, const struct place *enclosing)
{
    struct module *module = module_at(address, &places);
    if (module->start <= in_runtime && in_runtime < module->end)
        return &unknown;
    struct code_place code = binary_call_before(&module->binary, address - module->bias);
    struct place *place = permanent_allocate(sizeof *place);
    const char *function = permanent_copy(code.function);
    const char *file = permanent_copy(code.file);
    if (!place || !function || !file)
        return &unknown;
    place->function = code.is_outlined && enclosing ? enclosing->function : function;
    place->file = file;
    place->line = code.line;
    return place;
}

struct lookup {
    uintptr_t call;
    const struct place *enclosing;
    struct place *place;
};

static void look_up(void *opaque)
{
    struct lookup *lookup = opaque;
    lookup->place = (struct place *)(uintptr_t)address_map_get(&places, lookup->call);
    if (!lookup->place)
        lookup->place = describe(lookup->call, lookup->enclosing);
    address_map_put(&places, lookup->call, (uintptr_t)lookup->place);
}

struct place *place_of(const void *address, struct place *enclosing)
{
    if (!address)
        return enclosing;
    struct lookup lookup = {(uintptr_t)address, enclosing, NULL};
    lookup.place = (struct place *)(uintptr_t)address_map_get(&places, lookup.call);
    if (unlikely(!lookup.place))
        modules_call_locked(look_up, &lookup);
    return lookup.place == &unknown ? enclosing : lookup.place;
}

/* As in "!$omp for @heat.c:12 in solve". Scalasca knows a construct by what precedes " @". */
static NOINLINE void define(struct place *place, enum construct construct)
{
    static char name[2048];
    GUARD(LOCK_OPENMP);
    text_format(name, sizeof name, "%s", constructs[construct].name);
    if (place->file[0] || place->function[0])
        text_append(name, sizeof name, " @%s", place->file[0] ? basename(place->file) : "?");
    if (place->line)
        text_append(name, sizeof name, ":%u", place->line);
    if (place->function[0])
        text_append(name, sizeof name, " in %.1500s", place->function);
    struct region_description description = {.paradigm = PARADIGM_OPENMP,
                                             .role = constructs[construct].role,
                                             .name = name,
                                             .file = place->line ? place->file : "",
                                             .line = place->line};
    place->regions[construct] = adapter_define_region(&description);
}

uint32_t place_region(struct place *place, enum construct construct)
{
    place = place ? place : &unknown;
    if (unlikely(!place->regions[construct]))
        define(place, construct);
    return place->regions[construct];
}
