/* The places from which a program calls MPI, with what the calls from each have cost. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_CALL_SITES_H
#define PAPITRACE_TOOLS_ANALYSIS_CALL_SITES_H

#include "analysis/trace.h"

struct call_site {
    uint32_t region, string;
    const char *function, *file; /* without a line, the file is BINARY+0xOFFSET */
    uint32_t line;
    uint64_t calls, ticks, waiting_ticks;
    uint64_t bytes; /* sent, or received from one peer, in the call */
};

struct call_sites {
    struct buffer list;    /* of struct call_site */
    struct buffer ranking; /* of uint32_t, once concluded: the used ones, longest first */
    struct map by_string, by_text;
};

/* The site's place in the list, given the archive's string that describes it; NONE for NONE. */
uint32_t call_sites_find(struct call_sites *sites, const struct trace *trace, uint32_t region,
                         uint32_t string);

static inline struct call_site *call_site_at(const struct call_sites *sites, uint32_t site)
{
    return &BUFFER_ITEMS(&sites->list, struct call_site)[site];
}

void call_sites_conclude(struct call_sites *sites);

#endif
