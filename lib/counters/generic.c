#include "counters/generic.h"

#include "base/text.h"

#include <linux/perf_event.h>
#include <string.h>

#define HARDWARE(event) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event
#define SOFTWARE(event) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event
#define CACHE(cache, operation, result)                                                            \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |    \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

/* A preset is listed only where it counts the same thing on every CPU. "cache-misses", for one,
 * means different cache levels on Intel and AMD. */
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
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS), "Unaligned accesses that trapped"},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS), "Instructions that the kernel emulated"},
};
const size_t generic_event_count = COUNT_OF(generic_events);

const struct generic_event *generic_event_named(const char *name)
{
    if (text_starts_with(name, "perf::"))
        name += strlen("perf::");
    for (size_t i = 0; i < generic_event_count; i++) {
        const struct generic_event *event = &generic_events[i];
        if (event->preset && text_equal(name, event->preset))
            return event;
        char spelling[64];
        for (const char *rest = event->names; text_next_item(&rest, spelling, sizeof spelling);)
            if (text_equal(name, spelling))
                return event;
    }
    return NULL;
}

bool generic_event_is_software(const struct generic_event *event)
{
    return event && event->type == PERF_TYPE_SOFTWARE;
}

static bool is_either(const struct generic_event *event, uint64_t one, uint64_t other)
{
    return generic_event_is_software(event) && (event->config == one || event->config == other);
}

const char *generic_event_unit(const struct generic_event *event)
{
    return is_either(event, PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_CPU_CLOCK) ? "ns" : "#";
}

bool generic_event_needs_kernel(const struct generic_event *event)
{
    return is_either(event, PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_COUNT_SW_CPU_MIGRATIONS);
}
