/* The life of one trace in this process: started at first use, given a journal at the first
 * event, and ended once. Unless noted, functions and `session` need the library lock. */
#ifndef PAPITRACE_RECORD_SESSION_H
#define PAPITRACE_RECORD_SESSION_H

#include "base/clock.h"
#include "base/compiler.h"
#include "record/output.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

enum session_state {
    SESSION_UNSTARTED,
    SESSION_RUNNING,
    SESSION_DISABLED, /* switched off, or without a journal: calls succeed and do nothing */
    SESSION_FINALIZED
};

struct session {
    _Atomic(enum session_state) state;
    _Atomic pid_t pid;
    uint32_t generation; /* changes with each new trace, and in a forked child */
    uint32_t thread_count;
    bool is_forked_child;
    bool starts_as_child;
    pid_t adopts_children_in; /* the process that writes dead children's traces, or 0 */
    atomic_bool has_recorded;
    bool has_main_thread;
    _Atomic uint64_t calls_without_stream; /* of threads that began after recording had stopped */
    atomic_bool is_exiting;
    atomic_bool is_past_exit; /* our exit handler has run, and will not write another trace */
    bool finishes_later;
    atomic_bool switched_off;
    uint64_t switch_tick; /* when that last changed */
    bool in_team;         /* MPI is running, so the archive has to wait for all ranks */
    struct output output;
    char claimed[PATH_MAX]; /* the folder of the archive, once it is ours */
    struct clock_point started;
    void (*explain_adapters)(void); /* gives the notices of those that start without a session */
};

extern HIDDEN struct session session;

/* Advances by EPOCH_STEP with every change that recording threads must notice, so their fast path
 * checks this one word. It has a page of its own, which the kernel zeroes in a forked child. */
enum {
    EPOCH_STEP = 4,
    EPOCH_PAGE_SIZE = 4096
};
extern HIDDEN struct epoch_page {
    _Alignas(EPOCH_PAGE_SIZE) char padding[EPOCH_PAGE_SIZE / 4 - 64]; /* as in struct recorder */
    _Atomic uint64_t value;
} session_epoch_page;

/* Needs no lock. */
static inline uint64_t session_epoch(void)
{
    return atomic_load_explicit(&session_epoch_page.value, memory_order_relaxed);
}

void session_advance_epoch(void);

/* Starts the first trace, or notices a fork. Does nothing otherwise. */
void session_start(void);

/* Starts a new trace after the last one was finalized. */
void session_restart(void);

/* False in a forked child. Needs no lock. */
bool session_is_first_process(void);

/* False if there is no journal and never will be. */
bool session_open_journal(void);

/* Ends the program if PAPITRACE_STRICT is on and a problem has been reported. */
void session_enforce_strict(void);

/* Removes the journal, and the folders that were made for it. */
void session_discard_journal(void);

/* Stops all recording, and marks the journal as complete. */
void session_stop(void);

/* Prints held notices once for all processes of a launcher that never started MPI. */
void session_release_notices(void);

/* Counts a call that is dropped because it re-entered the library, and returns its error code.
 * Needs no lock. */
int session_note_interruption(void);

#endif
