/* The one owner of the process's state. That state and its lock are private to session.c, and
 * any thread may call any function here. doc/concurrency.md has the rules.
 *
 *   UNSTARTED -> RUNNING -> FINALIZED -> RUNNING -> ...
 *        |          |           ^
 *        +-----> DISABLED ------+
 *
 * The first call starts a trace, and its first event opens the journal. papitrace_finalize,
 * MPI_Finalize or exit ends it, and papitrace_init can start another. Each trace is a new
 * generation, as is that of a forked child. */
#ifndef PAPITRACE_RECORD_SESSION_H
#define PAPITRACE_RECORD_SESSION_H

#include "record/destination.h"
#include "record/recorder_state.h"

enum session_phase {
    SESSION_UNSTARTED,
    SESSION_RUNNING,
    SESSION_DISABLED, /* switched off, or without a journal: calls succeed and do nothing */
    SESSION_FINALIZED
};

/* ---- These take no lock. ---- */

enum session_phase session_phase(void);
uint32_t session_generation(void);
bool session_is_recording(void);
bool session_is_exiting(void);

/* False in a forked child. */
bool session_is_first_process(void);

/* See adapter_may_record_unasked. */
bool session_may_record_unasked(void);
bool session_awaits_first_event(void);

/* True while session_serve_thread may have to load PAPI, and so must run inside loader_call. */
bool session_needs_loader(void);

/* Counts a call that is dropped because it re-entered the library, and returns its error code. */
int session_note_interruption(void);
void session_note_call_without_stream(void);

/* Notes in the archive that some events are missing. True the first time in a trace. */
bool session_note_incomplete(enum incomplete_flag flag);

/* ---- For the program's calls. They return a public code. ---- */

int session_init(void);
int session_set(const char *name, const char *value);
int session_join_family(const char *default_folder, bool is_worker);
int session_define_region(const struct region_description *description,
                          const struct region **region);
uint32_t session_define_site(uint32_t region, struct code_address site);
void session_set_role(uint32_t region, enum role role);
void session_switch(bool off);

/* ---- For recorders. ---- */

/* What held at one epoch. */
struct session_view {
    enum session_phase phase;
    uint32_t generation;
    uint64_t epoch;
    bool has_failed; /* the journal takes no more events */
    bool is_switched_off;
    uint64_t switch_tick; /* when that last changed */
};

/* Starts the first trace, or that of a forked child, if need be. */
struct session_view session_view(void);

/* Gives the thread its stream and counters if it has none, and brings their definitions up to date.
 * False if the thread cannot record in this trace. */
bool session_serve_thread(struct recorder *recorder);

/* Takes an ending thread's stream, if that is to serve a later thread. */
void session_keep_stream(struct recorder *recorder);
void session_dismiss_thread(struct recorder *recorder);
void session_name_thread(struct recorder *recorder, enum name_source source, const char *text);

/* If this fails, the thread is left without counters. */
bool session_reopen_counters(struct recorder *recorder);

/* Ends the program if PAPITRACE_STRICT is on and a problem has been reported. */
void session_enforce_strict(void);

/* Makes every thread take a new view. */
void session_alert_threads(void);

/* Measured since the start of the trace. */
uint64_t session_ticks_per_microsecond(void);

/* ---- For finish.c and exit.c, which wait for others between these steps. ---- */

/* A copy of what those need in order to work without the lock. */
struct session_summary {
    struct destination destination;
    char journal[PATH_MAX]; /* its directory, or "" if there is none */
    bool is_worker;         /* its family's parent speaks for it */
    bool adopts_children;   /* it writes the traces of its dead children */
    bool is_in_crew;        /* MPI is running, so the archive has to wait for all ranks */
    bool is_writing;
};

/* Starts the session if need be. */
void session_summarize(struct session_summary *summary);

/* False if the process records nothing. */
bool session_open_journal(void);
void session_claim_for_crew(const struct crew *crew, struct buffer *offer);
bool session_settle(const struct crew *crew, struct cursor offer);
void session_end_joining(bool all_have_settled);
void session_report_unmatched_patterns(void);

/* Each stops recording and closes the journal. They tell whether the caller must write the archive,
 * and then call session_end_writing. The first returns a public code. */
int session_end_alone(bool *must_write);
bool session_end_with_crew(void);
void session_end_writing(void);

/* False if exit has nothing to do in this process. It takes no lock, which a child may lack. */
bool session_begin_exit(void);
void session_end_exit(void);

#endif
