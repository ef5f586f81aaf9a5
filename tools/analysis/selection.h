/* The part of a trace that --ranks, --from and --to choose. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_SELECTION_H
#define PAPITRACE_TOOLS_ANALYSIS_SELECTION_H

#include "analysis/trace.h"

#define SELECTION_OPTIONS                                                                          \
    {"ranks", required_argument, NULL, 'R'}, {"from", required_argument, NULL, 'F'},               \
    {                                                                                              \
        "to", required_argument, NULL, 'T'                                                         \
    }

#define SELECTION_HELP                                                                             \
    "      --ranks LIST     only these ranks, as in 0-3,8\n"                                       \
    "      --from TIME      start there, in seconds into the trace; ms and us work too\n"          \
    "      --to TIME        end there\n"

struct selection {
    const char *ranks_text, *from_text, *to_text;
    uint64_t from, to; /* ticks; 0 and UINT64_MAX if not given */
    bool *ranks;
    uint32_t rank_count;
};

/* Ignores an option that is not one of SELECTION_OPTIONS. */
void selection_take_option(struct selection *selection, int option, const char *value);
void selection_resolve(struct selection *selection, const struct trace *trace);

/* Marks the numbers of a list such as 0-3,8. False unless all are below `count`. */
bool parse_number_list(const char *text, bool *chosen, uint32_t count);

#endif
