/* The formats of papitrace report. All print the same analysis, and none computes figures of its
 * own. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_FORMATS_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_FORMATS_H

#include "commands/report/derived.h"
#include "commands/report/findings.h"
#include "common/json.h"

enum report_format {
    REPORT_TEXT,
    REPORT_JSON,
    REPORT_CSV,
    REPORT_FILTER
};

struct report {
    const struct analysis *analysis;
    struct findings_text findings;
    struct buffer derived;
    struct buffer regions; /* of uint32_t, in order and cut to `top` */
    size_t top;            /* the most rows in any list */
    size_t regions_left_out;
};

/* `quantity` is the one to sort by, as in analysis_regions_by. */
struct report report_of(const struct analysis *analysis, size_t quantity, size_t top);

void report_as_text(const struct report *report);
void report_as_csv(const struct report *report);
void report_as_filter(const struct report *report);
void report_as_json(const struct report *report, struct json *json, const char *key);

/* Quotes the text, and `suffix` with it. */
void print_csv_cell(const char *text, const char *suffix);

#endif
