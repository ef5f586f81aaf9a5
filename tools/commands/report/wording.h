/* The parts of which findings are made. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_WORDING_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_WORDING_H

#include "analysis/analysis.h"

/* A share of the run below which a loss is not worth a finding. */
#define NOTEWORTHY 0.03

struct finding {
    const char *kind;
    char *text;
    double ticks;      /* by which the run could get shorter; NAN if that is not known */
    const char *where; /* the region, call or file that it is about; or "" */
    const char *file;  /* of its source line, or "" */
    uint32_t line;
    struct buffer ranks; /* of uint32_t, rising: those on which something must change */
};

struct phrase {
    char text[600];
};

struct duration_text duration_of(const struct analysis *analysis, double ticks);

/* False if saving that many ticks would hardly show, in that share of the run. */
bool is_noteworthy(const struct analysis *analysis, double ticks, double share);

/* These name something with its source line, if that is known. The second takes a call's region and
 * its site, of which the site may be NONE. They also make it the subject of a finding, unless that
 * is NULL. */
struct phrase phrase_of_region(const struct analysis *analysis, uint32_t index,
                               struct finding *finding);
struct phrase phrase_of_call(const struct analysis *analysis, uint32_t region, uint32_t index,
                             struct finding *finding);

/* Of a list of struct rank_ticks, the ranks with at least that share of the largest sum. */
struct buffer leading_ranks(const struct analysis *analysis, const struct buffer *list,
                            double share);
struct phrase phrase_of_ranks(const struct buffer *ranks, bool starts_sentence);

/* Adds the saving to the text, and takes that over. */
void findings_add(const struct analysis *analysis, struct buffer *findings, struct finding finding);

#endif
