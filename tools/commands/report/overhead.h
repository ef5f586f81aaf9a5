/* What tracing has cost, and which regions cost more to record than they tell. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_OVERHEAD_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_OVERHEAD_H

#include "analysis/analysis.h"

#define TINY_SECONDS 5e-6

enum {
    TINY_CALLS = 10000
};

/* Summed over the threads; negative if it cannot be estimated. */
double overhead_seconds(const struct analysis *analysis);

/* Its calls, without those that were only counted. */
double region_recorded_calls(const struct analysis *analysis, uint32_t region);

/* The mean of those, without the tracer's cost and the time that a few spent off the CPU. */
double region_own_visit_seconds(const struct analysis *analysis, uint32_t region);

/* True if so few of its visits are long that they may merely have lost the CPU. */
bool region_is_rarely_long(const struct analysis *analysis, uint32_t region);

/* Visited often and briefly. */
bool region_is_tiny(const struct analysis *analysis, uint32_t region);

/* Tiny or throttled. */
bool region_is_dispensable(const struct analysis *analysis, uint32_t region);

/* A filter goes by name, so the region's namesakes must be dispensable too. */
bool region_is_worth_excluding(const struct analysis *analysis, uint32_t region);

struct tiny_regions {
    double share;       /* of all visits */
    char exclude[2048]; /* a value for PAPITRACE_EXCLUDE, or "" */
};
struct tiny_regions tiny_regions_of(const struct analysis *analysis);

#endif
