/* Puts the ticks of every clock domain onto one timeline: the ticks of the first process. */
#ifndef PAPITRACE_OTF2_CLOCKS_H
#define PAPITRACE_OTF2_CLOCKS_H

#include "otf2/definitions.h"

/* OTF2's two ClockOffsets, between which readers interpolate. */
struct clock_offsets {
    uint64_t ticks[2];
    int64_t offsets[2];
};

/* Of the rows for one domain, the one with the best evidence has the highest priority. All
 * processes of a domain then share one conversion, which keeps their messages in order. */
struct clock_row clock_fit(const struct clock_evidence *evidence, uint64_t domain);

uint64_t clock_ticks_per_second(const struct clock_row *clock);
struct clock_offsets clock_offsets_of(const struct clock_row *clock,
                                      const struct clock_row *global);
uint64_t clock_offsets_apply(const struct clock_offsets *offsets, uint64_t tick);
uint64_t clock_real_ns(const struct clock_row *clock, uint64_t tick);

#endif
