#include "analysis/crowding.h"

#include "base/machine.h"
#include "common/support.h"

#include <stdlib.h>

/* The threads of one host that have the same binding. */
struct binding {
    uint32_t node;
    cpu_set_t set;
    struct crowding crowding;
};

static bool uses_openmp(const struct trace *trace)
{
    for (uint32_t region = 0; region < trace_count_regions(trace); region++)
        if (trace_regions(trace)[region].is_openmp)
            return true;
    return false;
}

/* Outside OpenMP, a main thread that has started others is likely only to wait for them. */
static bool has_other_threads(const struct trace *trace, uint32_t index)
{
    const struct location *location = &trace_locations(trace)[index];
    return (index == 0 || location[-1].process != location->process) &&
           index + 1 < trace_count_locations(trace) && location[1].process == location->process;
}

static struct buffer gather(const struct analysis *analysis)
{
    const struct trace *trace = analysis->trace;
    struct buffer bindings = {0};
    struct map positions = {0};
    bool all_work = uses_openmp(trace);
    for (uint32_t i = 0; i < trace_count_locations(trace); i++) {
        const struct location *location = &trace_locations(trace)[i];
        const char *cores =
            (const char *)(uintptr_t)map_get(&trace->cores_of_locations, location->id);
        if (!cores || !analysis->locations[i].lifetime ||
            (!all_work && has_other_threads(trace, i)))
            continue;
        uint32_t node = trace_processes(trace)[location->process].node;
        struct binding *binding =
            FIND_OR_ADD(&bindings, &positions, hash_mix(hash_text(cores), node), struct binding);
        if (!binding->crowding.cores) {
            machine_parse_cpus(cores, &binding->set);
            binding->node = node;
            binding->crowding =
                (struct crowding){0, (unsigned)CPU_COUNT(&binding->set), cores, location->process};
        }
        binding->crowding.threads +=
            (double)analysis->locations[i].lifetime / (double)(analysis->end - analysis->start);
    }
    map_release(&positions);
    return bindings;
}

static int by_node(const void *a, const void *b)
{
    uint32_t first = ((const struct binding *)a)->node;
    uint32_t second = ((const struct binding *)b)->node;
    return (first > second) - (first < second);
}

/* A set of cores must run every thread that is bound within it. */
static struct crowding load_of(const struct binding *binding, const struct binding *on_node,
                               const struct binding *end)
{
    struct crowding load = binding->crowding;
    load.threads = 0;
    for (const struct binding *other = on_node; other < end && other->node == binding->node;
         other++) {
        cpu_set_t both;
        CPU_AND(&both, &other->set, &binding->set);
        load.threads += CPU_EQUAL(&both, &other->set) ? other->crowding.threads : 0;
    }
    return load;
}

struct crowding crowding_find(const struct analysis *analysis)
{
    struct buffer list = gather(analysis);
    SORT(&list, struct binding, by_node);
    const struct binding *bindings = BUFFER_ITEMS(&list, struct binding);
    size_t count = BUFFER_COUNT(&list, struct binding);
    struct crowding worst = {.core_count = 1};
    for (size_t i = 0, first_on_node = 0; i < count; i++) {
        first_on_node = bindings[i].node == bindings[first_on_node].node ? first_on_node : i;
        struct crowding load = load_of(&bindings[i], &bindings[first_on_node], bindings + count);
        if (load.core_count > 0 && load.threads > load.core_count + 0.5 &&
            load.threads / load.core_count > worst.threads / worst.core_count)
            worst = load;
    }
    buffer_release(&list);
    return worst;
}
