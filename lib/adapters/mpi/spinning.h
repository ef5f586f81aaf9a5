/* Tells a loop that only polls, and so waits, from one that works between its polls. */
#ifndef PAPITRACE_ADAPTERS_MPI_SPINNING_H
#define PAPITRACE_ADAPTERS_MPI_SPINNING_H

#include "record/adapter.h"

/* A second reading of the clock would double our cost in a failed poll. So it is taken only where
 * work is likely: for the first polls of a run, and for some more after each long pause. */
enum {
    WATCHED_AT_START = 4,
    WATCHED_AFTER_PAUSE = 64
};

struct spin {
    uint64_t since;  /* the entry of the first poll that no work has followed */
    uint64_t latest; /* the last poll's return if it was watched, or else its entry */
    uint32_t offset; /* of the stream after that poll; any other event ends the run */
    uint8_t to_watch;
    bool was_watched;
};

extern HIDDEN THREAD_LOCAL struct spin spin;
extern HIDDEN uint64_t spin_pause_ticks;

/* Call it before the poll is counted or entered. Returns the ticks of polling that led to it. A
 * pause that was not watched may lie inside the last poll, where MPI yields the CPU. */
static ALWAYS_INLINE uint64_t spin_arrive(uint64_t entered)
{
    bool has_paused = entered - spin.latest > spin_pause_ticks;
    if (unlikely(spin.offset != (uint32_t)adapter_stream_offset() || spin.since == 0)) {
        spin.since = entered;
        spin.to_watch = WATCHED_AT_START;
    } else if (unlikely(has_paused)) {
        spin.since = spin.was_watched ? entered : spin.since;
        spin.to_watch = WATCHED_AFTER_PAUSE;
    }
    return entered > spin.since ? entered - spin.since : 0;
}

/* Call it once a failed poll has been counted. */
static ALWAYS_INLINE void spin_go_on(uint64_t entered)
{
    spin.offset = (uint32_t)adapter_stream_offset();
    spin.was_watched = spin.to_watch > 0;
    spin.latest = unlikely(spin.was_watched) ? clock_tick() : entered;
    spin.to_watch -= spin.was_watched;
}

#endif
