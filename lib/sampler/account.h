/* Accounts for all of one thread's time: by its samples, and by its CPU clock for the time that it
 * spent in the kernel or off the CPU, where no sample falls. */
#ifndef PAPITRACE_SAMPLER_ACCOUNT_H
#define PAPITRACE_SAMPLER_ACCOUNT_H

#include "base/clock.h"
#include "sampler/open_regions.h"
#include "sampler/tree.h"

enum {
    PLACED_MAX = 32 /* more than a ring holds */
};

/* What the accounts of a process share. */
struct books {
    uint64_t period_ns;
    bool (*is_mpi_region)(uint32_t region);
    bool is_paused;
    uint32_t pauses;
    struct clock_point earlier; /* a moment ago, to turn the kernel's times into ticks */
    uint64_t samples, lost;
    uint64_t cpu_ns;       /* that is accounted for */
    bool has_open_account; /* a thread could not be settled in this round, so that sum is short */
    bool keeps_times;      /* then `times` gets the fields of an ENTRY_SAMPLES */
    struct buffer times;
};

struct account {
    pid_t id;
    uint32_t number; /* its thread's in the journal */
    struct ring ring;
    struct open_regions open;
    bool is_spilling;

    /* For the first samples in the ring. */
    struct placed_sample {
        struct tree_place place;
        uint64_t tick;
        bool is_in_pause;
    } placed[PLACED_MAX];
    size_t placed_count;

    bool is_at_work; /* it is no idle helper of some library, so its waiting matters */
    bool was_busy;   /* in the last round */

    /* At the end of the last round, and in all. */
    struct clock_point settled;
    uint64_t clock_changed_ns;
    uint64_t cpu_ns, first_ns, first_cpu_ns;

    uint32_t pauses;

    uint64_t sampled_ns; /* in this round */
    int64_t unexplained_ns;
    uint64_t idle_ns; /* off the CPU, and not yet in the tree */
    bool has_overflowed;
};

/* False if the thread has ended. */
bool account_read_cpu_clock(pid_t id, uint64_t *ns);

/* Starts a round now, without accounting for the one before. False if the thread has ended. */
bool account_restart(struct account *account);

/* Ticks are counted anew from this point, so the round so far is in no region. */
void account_change_clock(struct account *account, struct clock_point now);

/* Notes the regions of the samples in the ring, after which the window's block is no longer needed.
 */
void account_place_samples(struct account *account, const struct books *books);

/* Moves the samples into the tree. libdw may call the host's malloc, so this is not for a thread
 * that is recording an event. */
void account_take_samples(struct account *account, struct books *books);

/* Does that, accounts for the rest of the round, and starts the next. False if the thread has
 * ended. */
bool account_settle(struct account *account, struct books *books);

#endif
