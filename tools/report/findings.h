/* What an analysis means, in plain words, and the figures that follow from its counters. */
#ifndef PAPITRACE_TOOLS_REPORT_FINDINGS_H
#define PAPITRACE_TOOLS_REPORT_FINDINGS_H

#include "../analysis/analysis.h"

struct findings_text {
    struct buffer lines;     /* of char * */
    double overhead_seconds; /* summed over the threads; negative if it cannot be estimated */
    char exclude[2048];      /* a value for PAPITRACE_EXCLUDE, or "" */
};

struct findings_text findings_of(const struct analysis *analysis);

/* Throttled, or visited so often and so briefly that recording it costs more than it tells. A
 * filter goes by name, so that must hold for its namesakes too. */
bool region_is_worth_excluding(const struct analysis *analysis, uint32_t region);

struct ratio {
    const char *name;
    uint32_t numerator, denominator;
};

/* The ratios whose counters the trace has. */
struct buffer ratios_of(const struct trace *trace);

/* Of the exclusive counts in a row; NAN where nothing was counted. */
double ratio_value(const struct ratio *ratio, const struct statistic *row);

extern const struct wait_words {
    const char *key, *label, *phrase;
} wait_words[WAIT_KIND_COUNT];

#endif
