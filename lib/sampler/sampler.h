/* Samples every thread of the process, without signals. A helper thread empties the kernel's rings
 * in rounds, and saves the sums to the journal now and then.
 *
 * Any thread may call any function. They take the sampler's lock, and do nothing unless it was
 * started in this process. */
#ifndef PAPITRACE_SAMPLER_SAMPLER_H
#define PAPITRACE_SAMPLER_SAMPLER_H

#include "journal/window.h"

struct sampler_client {
    uint64_t hertz;
    bool (*is_mpi_region)(uint32_t region);

    /* The helper calls this, without a lock, while it has samples worth keeping but no journal. */
    void (*ask_for_journal)(void);
};

/* Goes on as it is, if it runs at that rate already. Returns 0, or an errno as ring_open does. */
int sampler_start(const struct sampler_client *client);

/* Loads what unwinds stacks, which the helper would otherwise do. The caller must hold no lock. */
void sampler_load_unwinder(void);

bool sampler_is_running(void);

/* Does clock_choose at a moment when the helper, which may be older than the trace, reads no clock.
 */
void sampler_choose_clock(bool force_monotonic);

/* The journal is open, and is to get the sums; with `keeps_times`, each sample's time too. */
void sampler_join_journal(uint64_t longest_gap_ns, bool keeps_times);

/* One of these must come before the journal is closed. The first keeps the sums for another
 * journal. The second saves them, and ends the sampling. */
void sampler_leave_journal(void);
void sampler_stop(void);

/* The stop will come from a signal handler, where the last stacks cannot be unwound. */
void sampler_note_signal_handler(void);

void sampler_set_paused(bool is_paused);

/* A thread lends its window, so that its regions can be read. It takes that back before the block
 * changes: either for a spill, after which it lends it again, or for good. */
void sampler_lend_window(const struct window *window, uint32_t thread);
void sampler_take_window(bool is_for_spill);

#endif
