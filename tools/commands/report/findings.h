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

extern const struct wait_words {
    const char *key, *label, *phrase;
} wait_words[WAIT_KIND_COUNT];

#endif
