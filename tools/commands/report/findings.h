/* What an analysis means, in plain words. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_FINDINGS_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_FINDINGS_H

#include "analysis/analysis.h"

struct findings_text {
    struct buffer lines;     /* of char * */
    double overhead_seconds; /* summed over the threads; negative if it cannot be estimated */
    char exclude[2048];      /* a value for PAPITRACE_EXCLUDE, or "" */
};

struct findings_text findings_of(const struct analysis *analysis);

/* Throttled, or visited so often and so briefly that recording it costs more than it tells. A
 * filter goes by name, so that must hold for its namesakes too. */
bool region_is_worth_excluding(const struct analysis *analysis, uint32_t region);

extern const struct wait_words {
    const char *key, *label, *phrase;
} wait_words[WAIT_KIND_COUNT];

#endif
