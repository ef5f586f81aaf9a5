#include "counters/generic.h"

#include "base/text.h"

#include <linux/perf_event.h>
#include <string.h>

#define HARDWARE(event) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event
#define SOFTWARE(event) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event
#define CACHE(cache, operation, result)                                                            \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |    \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

enum {
    CGROUP_SWITCHES = 11 /* which the headers before Linux 5.13 lack */
};

/* A preset is listed only where the kernel's event is at least close to it on every CPU.
 * "cache-misses", for one, means different cache levels on Intel and AMD. */
const struct generic_event generic_events[] = {
    {"cycles, cpu-cycles, PERF_COUNT_HW_CPU_CYCLES", "PAPI_TOT_CYC", HARDWARE(CPU_CYCLES),
     "CPU cycles"},
    {"instructions, PERF_COUNT_HW_INSTRUCTIONS", "PAPI_TOT_INS", HARDWARE(INSTRUCTIONS),
     "Instructions completed"},
    {"ref-cycles, PERF_COUNT_HW_REF_CPU_CYCLES", "PAPI_REF_CYC", HARDWARE(REF_CPU_CYCLES),
     "Cycles at the reference frequency"},
    {"branches, branch-instructions, PERF_COUNT_HW_BRANCH_INSTRUCTIONS", "PAPI_BR_INS",
     HARDWARE(BRANCH_INSTRUCTIONS), "Branch instructions"},
    {"branch-misses, PERF_COUNT_HW_BRANCH_MISSES", "PAPI_BR_MSP", HARDWARE(BRANCH_MISSES),
     "Mispredicted branches"},
    {"cache-references, PERF_COUNT_HW_CACHE_REFERENCES", NULL, HARDWARE(CACHE_REFERENCES),
     "Accesses to an outer cache level"},
    {"cache-misses, PERF_COUNT_HW_CACHE_MISSES", NULL, HARDWARE(CACHE_MISSES),
     "Misses in an outer cache level"},
    {"bus-cycles, PERF_COUNT_HW_BUS_CYCLES", NULL, HARDWARE(BUS_CYCLES), "Bus cycles"},
    {"stalled-cycles-frontend, idle-cycles-frontend", NULL, HARDWARE(STALLED_CYCLES_FRONTEND),
     "Cycles stalled before instructions issue"},
    {"stalled-cycles-backend, idle-cycles-backend", NULL, HARDWARE(STALLED_CYCLES_BACKEND),
     "Cycles stalled while instructions execute"},
    {"L1-dcache-loads", NULL, CACHE(L1D, READ, ACCESS), "Level 1 data cache loads"},
    {"L1-dcache-load-misses", "PAPI_L1_LDM", CACHE(L1D, READ, MISS), "Level 1 load misses"},
    {"L1-dcache-stores", NULL, CACHE(L1D, WRITE, ACCESS), "Level 1 data cache stores"},
    {"L1-dcache-store-misses", "PAPI_L1_STM", CACHE(L1D, WRITE, MISS), "Level 1 store misses"},
    {"L1-icache-load-misses", "PAPI_L1_ICM", CACHE(L1I, READ, MISS),
     "Level 1 instruction cache misses"},
    {"LLC-loads", NULL, CACHE(LL, READ, ACCESS), "Last-level cache loads"},
    {"LLC-load-misses", NULL, CACHE(LL, READ, MISS), "Last-level cache load misses"},
    {"LLC-stores", NULL, CACHE(LL, WRITE, ACCESS), "Last-level cache stores"},
    {"LLC-store-misses", NULL, CACHE(LL, WRITE, MISS), "Last-level cache store misses"},
    {"dTLB-loads", NULL, CACHE(DTLB, READ, ACCESS), "Data TLB loads"},
    {"dTLB-load-misses", NULL, CACHE(DTLB, READ, MISS), "Data TLB load misses"},
    {"dTLB-store-misses", NULL, CACHE(DTLB, WRITE, MISS), "Data TLB store misses"},
    {"iTLB-load-misses", "PAPI_TLB_IM", CACHE(ITLB, READ, MISS), "Instruction TLB misses"},
    {"L1-dcache-prefetches", NULL, CACHE(L1D, PREFETCH, ACCESS), "Level 1 data cache prefetches"},
    {"L1-dcache-prefetch-misses", NULL, CACHE(L1D, PREFETCH, MISS), "Level 1 prefetch misses"},
    {"L1-icache-loads", NULL, CACHE(L1I, READ, ACCESS), "Level 1 instruction cache loads"},
    {"LLC-prefetches", NULL, CACHE(LL, PREFETCH, ACCESS), "Last-level cache prefetches"},
    {"LLC-prefetch-misses", NULL, CACHE(LL, PREFETCH, MISS), "Last-level cache prefetch misses"},
    {"dTLB-stores", NULL, CACHE(DTLB, WRITE, ACCESS), "Data TLB stores"},
    {"iTLB-loads", NULL, CACHE(ITLB, READ, ACCESS), "Instruction TLB loads"},
    {"branch-loads", NULL, CACHE(BPU, READ, ACCESS), "Look-ups in the branch predictor"},
    {"branch-load-misses", NULL, CACHE(BPU, READ, MISS), "Misses in the branch predictor"},
    {"node-loads", NULL, CACHE(NODE, READ, ACCESS), "Loads from memory"},
    {"node-load-misses", NULL, CACHE(NODE, READ, MISS), "Loads from another NUMA node"},
    {"node-stores", NULL, CACHE(NODE, WRITE, ACCESS), "Stores to memory"},
    {"node-store-misses", NULL, CACHE(NODE, WRITE, MISS), "Stores to another NUMA node"},
    {"task-clock, PERF_COUNT_SW_TASK_CLOCK", NULL, SOFTWARE(TASK_CLOCK),
     "Time that the thread ran on a CPU"},
    {"cpu-clock, PERF_COUNT_SW_CPU_CLOCK", NULL, SOFTWARE(CPU_CLOCK),
     "Time that the thread ran, by the CPU's clock"},
    {"page-faults, faults, PERF_COUNT_SW_PAGE_FAULTS", NULL, SOFTWARE(PAGE_FAULTS), "Page faults"},
    {"minor-faults, PERF_COUNT_SW_PAGE_FAULTS_MIN", NULL, SOFTWARE(PAGE_FAULTS_MIN),
     "Page faults served from memory"},
    {"major-faults, PERF_COUNT_SW_PAGE_FAULTS_MAJ", NULL, SOFTWARE(PAGE_FAULTS_MAJ),
     "Page faults that needed I/O"},
    {"context-switches, cs, PERF_COUNT_SW_CONTEXT_SWITCHES", NULL, SOFTWARE(CONTEXT_SWITCHES),
     "Context switches"},
    {"cpu-migrations, migrations, PERF_COUNT_SW_CPU_MIGRATIONS", NULL, SOFTWARE(CPU_MIGRATIONS),
     "Moves from one CPU to another"},
    {"cgroup-switches, PERF_COUNT_SW_CGROUP_SWITCHES", NULL, PERF_TYPE_SOFTWARE, CGROUP_SWITCHES,
     "Context switches to another control group"},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS), "Unaligned accesses that trapped"},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS), "Instructions that the kernel emulated"},
};
const size_t generic_event_count = COUNT_OF(generic_events);

const struct generic_event *generic_event_named(const char *name)
{
    if (text_starts_with_nocase(name, "perf::"))
        name += strlen("perf::");
    for (size_t i = 0; i < generic_event_count; i++) {
        const struct generic_event *event = &generic_events[i];
        if (event->preset && text_equal_nocase(name, event->preset))
            return event;
        char spelling[64];
        for (const char *rest = event->names; text_next_item(&rest, spelling, sizeof spelling);)
            if (text_equal_nocase(name, spelling))
                return event;
    }
    return NULL;
}

/* PAPI counts conditional branches alone, and chooses among the kinds of miss CPU by CPU. */
bool generic_event_equals_its_preset(const struct generic_event *event)
{
    return event->type == PERF_TYPE_HARDWARE && event->config != PERF_COUNT_HW_BRANCH_MISSES;
}

struct generic_name generic_event_name(const struct generic_event *event)
{
    struct generic_name name;
    text_next_item(&(const char *){event->names}, name.text, sizeof name.text);
    return name;
}

struct kernel_event generic_event_in(const struct generic_event *event, unsigned modes)
{
    return (struct kernel_event){
        .type = event->type, .config = {event->config}, .modes = (uint8_t)modes};
}

enum software_kind software_kind_of(const struct kernel_event *event)
{
    switch (event->type == PERF_TYPE_SOFTWARE && !event->is_on_node ? event->config[0]
                                                                    : UINT64_MAX) {
    case PERF_COUNT_SW_TASK_CLOCK:
    case PERF_COUNT_SW_CPU_CLOCK:
        return SOFTWARE_CLOCK;
    case PERF_COUNT_SW_CONTEXT_SWITCHES:
    case PERF_COUNT_SW_CPU_MIGRATIONS:
    case CGROUP_SWITCHES:
        return SOFTWARE_SWITCHES;
    case PERF_COUNT_SW_PAGE_FAULTS:
    case PERF_COUNT_SW_PAGE_FAULTS_MIN:
    case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
    case PERF_COUNT_SW_ALIGNMENT_FAULTS:
    case PERF_COUNT_SW_EMULATION_FAULTS:
        return SOFTWARE_FAULTS;
    default:
        return NOT_SOFTWARE;
    }
}
