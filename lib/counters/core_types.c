#include "counters/core_types.h"

#include "base/files.h"
#include "base/text.h"
#include "counters/perf_descriptor.h"

#include <linux/perf_event.h>

enum {
    PMU_TYPE_SHIFT = 32 /* a generic event names its PMU in the upper half of its config */
};

bool pmu_type_of(const char *pmu, uint32_t *type)
{
    char path[PATH_MAX];
    char text[16];
    return path_format(path, PMU_DIRECTORY "/%s/type", pmu) &&
           file_read_text(path, text, sizeof text) && name_number(text, "", type);
}

/* The PMUs of cores list their CPUs under this name, except for x86's single "cpu". */
static bool visit(const char *directory, const char *name, void *context)
{
    struct core_types *types = context;
    struct core_type *type = &types->list[types->count];
    char path[PATH_MAX];
    types->count += path_format(path, "%s/%s/cpus", directory, name) &&
                    file_read_text(path, type->cpus, sizeof type->cpus) &&
                    text_format(type->pmu, sizeof type->pmu, "%s", name) &&
                    pmu_type_of(name, &type->pmu_type);
    return types->count < CORE_TYPES_MAX;
}

const struct core_types *core_types(void)
{
    static struct core_types types;
    if (types.count == 0)
        directory_visit(PMU_DIRECTORY, visit, &types);
    if (types.count == 0)
        types = (struct core_types){1, {{"cpu", PERF_TYPE_RAW, ""}}};
    return &types;
}

static bool is_generic(const struct kernel_event *event)
{
    return event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE;
}

void core_types_classify(struct kernel_event *event)
{
    event->is_on_core = is_generic(event) || event->type == PERF_TYPE_RAW;
    uint64_t pmu_type = is_generic(event) ? event->config[0] >> PMU_TYPE_SHIFT : event->type;
    pmu_type = is_generic(event) && pmu_type == 0 ? PERF_TYPE_RAW : pmu_type;
    for (size_t i = 0; i < core_types()->count; i++) {
        if (core_types()->list[i].pmu_type == pmu_type) {
            event->is_on_core = true;
            event->core_type = (uint8_t)i;
        }
    }
}

/* If no type of core takes it, the event stays as it is: Arm kernels before 6.6 take only that
 * form, and elsewhere its refusal will be explained. */
bool core_types_add_to_each(struct counter *counter, struct kernel_event event)
{
    const struct core_types *types = core_types();
    size_t count_before = counter->event_count;
    core_types_classify(&event);
    for (size_t i = 0; event.is_on_core && types->count > 1 && i < types->count; i++) {
        struct kernel_event variant = event;
        variant.core_type = (uint8_t)i;
        if (is_generic(&event))
            variant.config[0] |= (uint64_t)types->list[i].pmu_type << PMU_TYPE_SHIFT;
        else
            variant.type = types->list[i].pmu_type;
        if (perf_event_opens_alone(&variant) && !counter_add_event(counter, variant))
            return false;
    }
    return counter->event_count > count_before || counter_add_event(counter, event);
}

static bool is_counted_on(const struct counter *counter, uint8_t operand, size_t core_type)
{
    for (size_t i = 0; i < counter->event_count; i++)
        if (counter->events[i].operand == operand && counter->events[i].core_type == core_type)
            return true;
    return false;
}

bool core_types_missed_by(const struct counter *counter, char *missed, size_t size)
{
    const struct core_types *types = core_types();
    missed[0] = '\0';
    for (size_t type = 0; type < types->count; type++) {
        bool misses = false;
        for (size_t i = 0; i < counter->event_count; i++)
            misses |= counter->events[i].is_on_core &&
                      !is_counted_on(counter, counter->events[i].operand, type);
        if (misses)
            text_append(missed, size, "%s%s (CPUs %s)", missed[0] ? " and " : "",
                        types->list[type].pmu, types->list[type].cpus);
    }
    return missed[0] != '\0';
}
