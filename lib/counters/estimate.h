/* Makes up for the time in which an event was off the hardware, one interval at a time. Scaling a
 * running total instead would charge each correction of the past to whatever region is open. */
#ifndef PAPITRACE_COUNTERS_ESTIMATE_H
#define PAPITRACE_COUNTERS_ESTIMATE_H

#include <stdint.h>

enum {
    /* About one turn on the hardware. A rate that is older than that fades. */
    RATE_MEMORY_NS = 1000000,

    /* An interval in which the event ran less than one part in this many is too poor a sample. */
    SCALE_MAX = 64
};

struct estimate {
    uint64_t counted;   /* by the kernel, so far */
    uint64_t missed;    /* our guess at the rest */
    double fraction;    /* of a count, carried over so that short intervals add up */
    double recent_rate; /* in counts a nanosecond */
};

/* Takes the kernel's new count, and how long the event was on and off the hardware since the last.
 * Returns the estimated total. */
static inline uint64_t estimate_advance(struct estimate *estimate, uint64_t count, uint64_t ns_on,
                                        uint64_t ns_off)
{
    double fresh = (double)(count - estimate->counted);
    estimate->counted = count;
    estimate->recent_rate =
        (estimate->recent_rate * RATE_MEMORY_NS + fresh) / (double)(RATE_MEMORY_NS + ns_on);
    double rate = ns_on > ns_off / SCALE_MAX ? fresh / (double)ns_on : estimate->recent_rate;
    double guess = rate * (double)ns_off + estimate->fraction;
    estimate->missed += (uint64_t)guess;
    estimate->fraction = guess - (double)(uint64_t)guess;
    return count + estimate->missed;
}

#endif
