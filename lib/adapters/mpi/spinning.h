/* Tells a loop that only polls, and so waits, from one that works between its polls. */
#ifndef PAPITRACE_ADAPTERS_MPI_SPINNING_H
#define PAPITRACE_ADAPTERS_MPI_SPINNING_H

#include "folder/marks.h"
#include "record/adapter.h"

/* A pause between two entries may also lie inside the first poll, where MPI yields the CPU. Only a
 * second reading of the clock can tell, so that is taken once a run of polls has had a pause. */
struct spin {
    uint64_t since;  /* the entry of the first poll that counts, or 0 */
    uint64_t latest; /* the last poll's return if it was watched, or else its entry */
    uint64_t paused; /* ticks since then that may have been work */
    uint32_t offset; /* of the stream after the last poll; any other event ends the run */
    bool is_watched;
};

extern HIDDEN THREAD_LOCAL struct spin spin;
extern HIDDEN uint64_t spin_pause_ticks;

/* Call it before the poll is counted or entered. Returns the ticks of polling that led to it. */
static ALWAYS_INLINE uint64_t spin_arrive(uint64_t entered)
{
    if (unlikely(spin.offset != (uint32_t)adapter_stream_offset() || spin.since == 0 ||
                 entered < spin.latest)) {
        spin = (struct spin){.since = entered};
    } else if (unlikely(entered - spin.latest > spin_pause_ticks)) {
        spin.is_watched = true;
        spin.paused += entered - spin.latest;
        if (spin.paused > (entered - spin.since) / POLLING_OVER_PAUSES)
            spin = (struct spin){.since = entered, .is_watched = true};
    }
    return entered - spin.since;
}

/* Call it once a failed poll has been counted. */
static ALWAYS_INLINE void spin_go_on(uint64_t entered)
{
    spin.offset = (uint32_t)adapter_stream_offset();
    spin.latest = unlikely(spin.is_watched) ? clock_tick() : entered;
}

#endif
