#include "commands/report/derived.h"

#include "base/text.h"
#include "common/support.h"
#include "counters/event_list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct binding {
    const struct trace *trace;
    struct derived derived;
};

static void bind_operand(const char *event, void *context)
{
    struct binding *binding = context;
    char name[EVENT_ITEM_MAX];
    text_format(name, sizeof name, "%s", event);
    event_take_suffixes(name);
    binding->derived.counters[binding->derived.operand_count++] =
        analysis_find_counter(binding->trace, name);
}

static void add_unless_named(struct buffer *list, const struct derived *derived)
{
    for (size_t i = 0; i < BUFFER_COUNT(list, struct derived); i++)
        if (strcmp(BUFFER_ITEMS(list, struct derived)[i].name, derived->name) == 0)
            return;
    *PUSH(list, struct derived) = *derived;
}

static void add_formulas(const struct trace *trace, struct buffer *list)
{
    for (size_t i = 0; i < BUFFER_COUNT(&trace->formulas, char *); i++) {
        char *name = copy_of(BUFFER_ITEMS(&trace->formulas, char *)[i]);
        struct binding binding = {trace, {.name = name}};
        char *sign = strchr(name, '=');
        if (sign &&
            !formula_from_text(&binding.derived.formula, sign + 1, bind_operand, &binding)) {
            *sign = '\0';
            binding.derived.name = safe_for_terminal(name);
            add_unless_named(list, &binding.derived);
        }
        free(name);
    }
}

static uint32_t counter_among(const struct trace *trace, const char *names)
{
    char name[64];
    uint32_t counter = NONE;
    while (counter == NONE && text_next_item(&names, name, sizeof name))
        counter = analysis_find_counter(trace, name);
    return counter;
}

struct buffer derived_of(const struct trace *trace)
{
    static const char *const ratios[][3] = {
        {"instructions_per_cycle", "instructions", "cycles"},
        {"flops_per_cycle", "PAPI_DP_OPS, PAPI_FP_OPS", "cycles"},
        {"branch_miss_rate", "branch-misses", "branches, PAPI_BR_CN"},
        {"cache_miss_rate", "cache-misses", "cache-references"},
        {"l1_load_miss_rate", "L1-dcache-load-misses", "L1-dcache-loads"},
        {"l1_miss_rate", "PAPI_L1_DCM", "PAPI_L1_DCA, PAPI_LST_INS"},
        {"l2_miss_rate", "PAPI_L2_DCM", "PAPI_L2_DCA, PAPI_L1_DCM"},
        {"l3_miss_rate", "PAPI_L3_TCM", "PAPI_L3_TCA"},
        {"last_level_load_miss_rate", "LLC-load-misses", "LLC-loads"},
        {"tlb_load_miss_rate", "dTLB-load-misses", "dTLB-loads"},
    };
    struct buffer list = {0};
    add_formulas(trace, &list);
    for (size_t i = 0; i < COUNT_OF(ratios); i++) {
        struct derived ratio = {
            .name = ratios[i][0],
            .operand_count = 2,
            .counters = {counter_among(trace, ratios[i][1]), counter_among(trace, ratios[i][2])}};
        formula_from_text(&ratio.formula, "A / B", NULL, NULL);
        if (ratio.counters[0] != NONE && ratio.counters[1] != NONE)
            add_unless_named(&list, &ratio);
    }
    return list;
}

double derived_value(const struct derived *derived, const struct statistic *row)
{
    double operands[FORMULA_OPERANDS_MAX];
    for (size_t i = 0; i < derived->operand_count; i++)
        operands[i] =
            derived->counters[i] == NONE ? NAN : row[inclusive_of(derived->counters[i]) + 1].total;
    return formula_value(&derived->formula, operands);
}
