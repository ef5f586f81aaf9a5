/* What the samples say of each function: its time, and how that splits. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_HOT_FUNCTIONS_H
#define PAPITRACE_TOOLS_ANALYSIS_HOT_FUNCTIONS_H

#include "analysis/samples.h"

/* The first splits a function's total time, and the others its self time. */
enum split {
    SPLIT_BY_CALLER,
    SPLIT_BY_LINE,
    SPLIT_BY_INLINED, /* the innermost function that was inlined into it */
    SPLIT_BY_REGION,  /* the innermost that was open */
    SPLIT_COUNT
};

struct part {
    const char *name; /* for a line, its file */
    uint32_t line;
    uint64_t ns;
};

struct hot_function {
    const struct function *function;
    uint64_t total_ns;
    struct buffer parts[SPLIT_COUNT]; /* of struct part, largest first */
};

/* Of struct hot_function, with the most self time first. */
struct buffer hot_functions_of(const struct samples *samples);

#endif
