/* Figures that follow from the counters: well-known ratios, and the formulas that the run named. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_DERIVED_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_DERIVED_H

#include "analysis/analysis.h"
#include "counters/formula.h"

struct derived {
    const char *name;
    struct formula formula;
    size_t operand_count;
    uint32_t counters[FORMULA_OPERANDS_MAX]; /* by operand; NONE for one that the trace lacks */
};

/* The run's own formulas, then the ratios whose counters the trace has. */
struct buffer derived_of(const struct trace *trace);

/* Of the exclusive counts in a row. NAN if a counter is missing, or it divides by zero. */
double derived_value(const struct derived *derived, const struct statistic *row);

#endif
