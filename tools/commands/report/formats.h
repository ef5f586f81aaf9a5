/* The formats of papitrace report. All print the same analysis, and none computes figures of its
 * own. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_FORMATS_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_FORMATS_H

#include "commands/report/derived.h"
#include "commands/report/findings.h"
#include "commands/report/iterations.h"
#include "common/json.h"

enum report_format {
    REPORT_TEXT,
    REPORT_JSON,
    REPORT_CSV,
    REPORT_FILTER
};

struct report {
    const struct analysis *analysis;
    struct buffer findings;       /* of struct finding */
    struct buffer summary, notes; /* of char * */
    struct buffer derived;
    struct buffer regions;           /* of uint32_t, all that were visited, in order */
    size_t top;                      /* the most rows in any list */
    size_t quantity;                 /* that they are sorted by */
    const struct iterations *visits; /* to the region that was asked for, or NULL */
};

/* `quantity` is the one to sort by, as in analysis_regions_by. */
struct report report_of(const struct analysis *analysis, size_t quantity, size_t top);

static inline size_t report_count_regions(const struct report *report)
{
    return MIN_OF(BUFFER_COUNT(&report->regions, uint32_t), report->top);
}

void report_as_text(const struct report *whole);
void report_as_csv(const struct report *report);
void report_as_filter(const struct report *report);
void report_as_json(const struct report *report, struct json *json, const char *key);

#endif
