#include "record/session.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"
#include "counters/selection.h"
#include "host/stacks.h"
#include "job/followed.h"
#include "job/launch.h"
#include "job/notice.h"
#include "job/settings.h"
#include "journal/journal.h"
#include "journal/log.h"
#include "papitrace.h"
#include "record/counter_definitions.h"
#include "record/digest.h"
#include "record/epoch.h"
#include "record/facts.h"
#include "record/filter.h"
#include "record/idle_streams.h"
#include "record/registry.h"
#include "record/sampling.h"
#include "sampler/sampler.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The atomic fields are also read without the lock. */
static struct {
    _Atomic(enum session_phase) phase;
    _Atomic uint32_t generation;
    _Atomic pid_t pid;
    pid_t loaded_in; /* a child may be forked before its parent has made any call */
    _Atomic pid_t adopts_children_in;
    bool starts_as_child;
    atomic_bool is_exiting, is_past_exit;
    struct destination destination;
    struct clock_point started;
    atomic_bool is_switched_off;
    uint64_t switch_tick;
    bool is_writing;
    bool is_leaving;
    uint64_t environment_hash;
} session;

/* What each generation starts afresh. */
static struct {
    uint32_t other_threads;
    bool has_main_thread, is_in_crew;
    atomic_bool has_journal, has_recorded;
    _Atomic uint32_t incomplete;
    _Atomic uint64_t interruptions, calls_without_stream;
} current;

/* ---- Starting and forking ---- */

/* Holding every lock across fork leaves the child's copy of our state whole. */
static struct guard fork_guard;
static THREAD_LOCAL bool is_forking;

static void before_fork(void)
{
    is_forking = !guard_active();
    if (is_forking) {
        struct guard guard;
        guard_enter(&guard, EVERY_LOCK);
        fork_guard = guard;
    }
}

static void after_fork_in_parent(void)
{
    if (is_forking) {
        struct guard guard = fork_guard;
        guard.saved_errno = errno;
        guard_leave(&guard);
    }
}

static void after_fork_in_child(void)
{
    epoch_void();
    after_fork_in_parent();
}

/* Fork handlers run in the reverse order of registration. Ours must come after the program's, which
 * may wait for a thread that needs one of our locks. */
__attribute__((constructor(101))) static void note_process(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    session.loaded_in = getpid();
    session.destination.loaded_ns = clock_take_point().real_ns;
}

static void enter_phase(enum session_phase phase)
{
    session.phase = phase;
    epoch_advance();
}

static void discard_journal(void)
{
    sampler_leave_journal();
    destination_discard_journal(&session.destination);
    current.has_journal = false;
}

static void begin_generation(void)
{
    epoch_prepare();
    process_load_own_code();
    thread_names_delist_all();
    idle_streams_close();
    session.pid = getpid();
    session.generation++;
    current.other_threads = 0;
    current.has_main_thread = current.is_in_crew = false;
    current.has_journal = false;
    current.has_recorded = false;
    current.incomplete = 0;
    current.interruptions = 0;
    current.calls_without_stream = 0;
    session.destination.finishes_later = setting_number(SETTING_FINISH) == FINISH_KEYWORD_LATER;
    session.destination.claimed[0] = '\0';
    epoch_advance();
}

void session_enforce_strict(void)
{
    GUARD(LOCK_SESSION);
    if (!setting_number(SETTING_STRICT) || !setting_number(SETTING_ENABLE) ||
        !notices_report_problem() || session.destination.is_forked_child)
        return;
    notices_set_quiet(false);
    notice("ending the program, because PAPITRACE_STRICT is on");
    notices_release();
    discard_journal();
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

static void begin_trace(void *unused)
{
    (void)unused;
    struct destination *destination = &session.destination;
    notices_reset(destination_is_shared(destination));
    settings_load();
    session.environment_hash = settings_hash_environment();
    sampling_follow_settings();
    selection_forget();
    sampler_choose_clock(setting_number(SETTING_CLOCK) == CLOCK_KEYWORD_MONOTONIC);
    session.started = clock_take_point();
    if (!destination->is_forked_child || output_setting_has_changed(&destination->output))
        output_choose(&destination->output);
    filter_load();
    regions_apply_filter(filter_admits);
    session.is_switched_off = false;
    session.phase = setting_number(SETTING_ENABLE) ? SESSION_RUNNING : SESSION_DISABLED;
    begin_generation();
    if (session.phase == SESSION_RUNNING)
        NOTIFY_ADAPTERS(on_start, );
    session_enforce_strict();
}

static void adopt_role_of_child(void)
{
    struct destination *destination = &session.destination;
    destination->is_forked_child = true;
    output_choose_for_child(&destination->output, destination->claimed[0]
                                                      ? destination->claimed
                                                      : destination->output.own);
    begin_generation();
}

static void start_slow(void *unused)
{
    if (session.phase == SESSION_UNSTARTED) {
        session.destination.is_unasked = followed_is_under_run() || sampler_is_running();
        begin_trace(unused);
        session.pid = session.loaded_in ? session.loaded_in : session.pid;
        if (session.starts_as_child)
            adopt_role_of_child();
    }
    if (session.pid != getpid()) {
        journal_close();
        selection_note_fork();
        adopt_role_of_child();
        NOTIFY_ADAPTERS(on_fork, );
    }
}

static void start(void)
{
    if (session.phase == SESSION_UNSTARTED || session.pid != getpid())
        stack_call_on_own(start_slow, NULL);
}

/* A trace that samples or file I/O have begun must not change what the program's own calls do. So
 * it gives way to settings that the program makes before them. */
static void drop_unasked_trace(void *unused)
{
    (void)unused;
    discard_journal();
    enter_phase(SESSION_UNSTARTED);
}

static bool is_unasked(void)
{
    return session.destination.is_unasked && session.pid == getpid() &&
           session_is_first_process() &&
           (session.phase == SESSION_RUNNING || session.phase == SESSION_DISABLED);
}

static void take_over(void *unused)
{
    if (is_unasked() && session.environment_hash != settings_hash_environment())
        drop_unasked_trace(unused);
    start();
    if (session.destination.is_unasked)
        destination_note_asked(&session.destination);
}

static void start_as_asked(void)
{
    if (session.phase == SESSION_UNSTARTED || session.destination.is_unasked)
        stack_call_on_own(take_over, NULL);
    start();
}

static void open_journal_for_samples(void)
{
    GUARD(LOCK_SESSION);
    if (!session.is_leaving && sampler_is_running())
        session_open_journal();
}

/* The helper must not begin a trace behind the exit's back. */
static void prepare_for_exit(bool is_exiting)
{
    if (!is_exiting || !session_is_first_process())
        return;
    if (sampler_is_running()) {
        GUARD(LOCK_SESSION);
        session.is_leaving = true;
        if (!current.has_journal)
            sampler_stop();
    }
    if (!current.has_journal && !guard_active())
        sampling_explain_silence();
}

__attribute__((constructor(102))) static void begin_sampling(void)
{
    static struct adapter own = {.on_finish = prepare_for_exit};
    adapter_register(&own);
    sampling_begin_at_load(open_journal_for_samples);
}

bool session_open_journal(void)
{
    GUARD(LOCK_SESSION);
    start();
    if (journal_is_open() || session.phase != SESSION_RUNNING)
        return session.phase == SESSION_RUNNING;
    current.has_journal = destination_open_journal(&session.destination);
    if (!current.has_journal) {
        enter_phase(SESSION_DISABLED);
        sampler_stop();
        return false;
    }
    facts_log_process();
    regions_log_all();
    counter_definitions_forget();
    sampling_join_journal();
    sampler_set_paused(session.is_switched_off);
    if (session.is_past_exit)
        say("recording began after papitrace's exit handler had run. If no trace is written, run: "
            "papitrace finish %s",
            text_for_shell(session.destination.output.own).text);
    return true;
}

/* ---- Without the lock ---- */

enum session_phase session_phase(void)
{
    return session.phase;
}

uint32_t session_generation(void)
{
    return session.generation;
}

bool session_is_exiting(void)
{
    return session.is_exiting;
}

bool session_is_recording(void)
{
    return session.phase == SESSION_RUNNING && !session.is_switched_off;
}

bool session_is_first_process(void)
{
    return session.loaded_in == getpid();
}

bool session_may_record_unasked(void)
{
    if (session.is_exiting || session.is_past_exit || session.phase > SESSION_RUNNING)
        return false;
    return followed_is_this_process() ||
           (session.phase == SESSION_RUNNING && session.pid == getpid() && current.has_recorded);
}

bool session_awaits_first_event(void)
{
    return session.phase == SESSION_RUNNING && !current.has_recorded && session.pid == getpid();
}

bool session_needs_loader(void)
{
    return !current.has_recorded && selection_is_wanted();
}

int session_note_interruption(void)
{
    current.interruptions++;
    return PAPITRACE_ERROR_BUSY;
}

void session_note_call_without_stream(void)
{
    current.calls_without_stream++;
}

bool session_note_incomplete(enum incomplete_flag flag)
{
    if ((current.incomplete & flag) || (atomic_fetch_or(&current.incomplete, flag) & flag))
        return false;
    JOURNAL_LOG(ENTRY_INCOMPLETE, log_number(flag));
    return true;
}

/* ---- The program's calls ---- */

static bool is_between_traces(void)
{
    return session.phase == SESSION_FINALIZED && !current.is_in_crew && !session.is_writing;
}

int session_init(void)
{
    GUARD(LOCK_SESSION);
    start_as_asked();
    if (is_between_traces())
        stack_call_on_own(begin_trace, NULL);
    if (session.phase != SESSION_FINALIZED)
        return PAPITRACE_OK;
    notice("papitrace_init cannot start a new trace before the last one is written, which "
           "with MPI happens in MPI_Finalize");
    return PAPITRACE_ERROR_FINALIZED;
}

int session_set(const char *name, const char *value)
{
    GUARD(LOCK_SESSION);
    const char *nearest = "";
    enum setting setting = setting_named(name, &nearest);
    if (setting == SETTING_COUNT) {
        say("%.100s is not a setting. The nearest is %s", name, nearest);
        return PAPITRACE_ERROR_ARGUMENT;
    }
    if (is_unasked())
        stack_call_on_own(drop_unasked_trace, NULL);
    if (session.phase == SESSION_UNSTARTED || is_between_traces())
        return setting_override(setting, value) ? PAPITRACE_OK : PAPITRACE_ERROR_ARGUMENT;
    notice("%s is not changed: papitrace_set must come before the first region and MPI_Init",
           nearest);
    return PAPITRACE_ERROR_TOO_LATE;
}

int session_join_family(const char *default_folder, bool is_worker)
{
    GUARD(LOCK_SESSION);
    if (is_unasked())
        stack_call_on_own(drop_unasked_trace, NULL);
    if (default_folder)
        output_set_default(default_folder);
    session.adopts_children_in = is_worker ? 0 : getpid();
    if (session.phase != SESSION_UNSTARTED)
        return PAPITRACE_ERROR_TOO_LATE;
    session.starts_as_child = is_worker;
    return PAPITRACE_OK;
}

struct definition {
    const struct region_description *description;
    const struct region **region;
    int status;
};

static void define_region(void *opaque)
{
    struct definition *definition = opaque;
    paradigm_traits(definition->description->paradigm)->is_unasked ? start() : start_as_asked();
    definition->status = regions_define(definition->description, filter_admits, definition->region);
}

int session_define_region(const struct region_description *description,
                          const struct region **region)
{
    struct definition definition = {description, region, PAPITRACE_OK};
    stack_call_guarded(LOCK_SESSION, define_region, &definition);
    return definition.status;
}

uint32_t session_define_site(uint32_t region, struct code_address site)
{
    GUARD(LOCK_SESSION);
    start();
    return regions_define_site(region, site);
}

void session_set_role(uint32_t region, enum role role)
{
    GUARD(LOCK_SESSION);
    start();
    regions_set_role(region, role);
}

void session_switch(bool off)
{
    if (session.is_switched_off == off)
        return;
    GUARD(LOCK_SESSION);
    session.is_switched_off = off;
    session.switch_tick = clock_tick();
    sampler_set_paused(off);
    epoch_advance();
}

/* ---- Threads ---- */

struct session_view session_view(void)
{
    GUARD(LOCK_SESSION);
    start();
    return (struct session_view){
        session.phase,        session.generation,      epoch_now(),
        journal_has_failed(), session.is_switched_off, session.switch_tick};
}

/* OTF2 spends up to ten bytes on a counter for which the journal needs one, or none if steady. */
static unsigned archive_expansion(const struct counters *counters)
{
    size_t count = counters ? counters->count : 0;
    return (unsigned)((20 + 10 * count) / (5 + (count && counters->can_be_steady ? 0 : count)));
}

static bool open_stream(struct recorder *recorder, bool is_main)
{
    uint32_t thread = is_main ? 0 : ++current.other_threads;
    if (!stream_open(&recorder->stream, thread, archive_expansion(recorder->counters)))
        return false;
    memset(recorder->counter_bases, 0, sizeof recorder->counter_bases);
    thread_name_enlist(&recorder->name, thread);
    return true;
}

static bool admit_thread(struct recorder *recorder)
{
    bool is_first = !atomic_exchange(&current.has_recorded, true);
    bool opened = session_open_journal() && recorder->generation == session.generation;
    if (opened) {
        /* Number 0 is the main thread's. After pthread_exit, that may come back for exit handlers.
         */
        bool is_main = syscall(SYS_gettid) == session.pid && !current.has_main_thread;
        current.has_main_thread |= is_main;
        recorder->counters = selection_open();
        recorder->counter_set = counter_definitions_log(recorder->counters);
        opened = (!is_main && idle_streams_take(recorder)) || open_stream(recorder, is_main);
    }
    if (is_first)
        session_enforce_strict();
    return opened;
}

bool session_serve_thread(struct recorder *recorder)
{
    GUARD(LOCK_SESSION);
    if (recorder->generation != session.generation ||
        (!stream_is_open(&recorder->stream) && !admit_thread(recorder)))
        return false;
    struct counters *counters = recorder->counters;
    if (counters && counters->needs_maintenance && counters_maintain(counters))
        counter_definitions_update(counters);
    digest_attach(&recorder->stream.sink, counters, recorder->counter_set);
    thread_name_refresh(&recorder->name);
    journal_log_clock_point_if_due();
    journal_log_memory_if_due();
    return true;
}

void session_keep_stream(struct recorder *recorder)
{
    GUARD(LOCK_SESSION);
    if (recorder->generation == session.generation && session.phase == SESSION_RUNNING)
        idle_streams_add(recorder);
}

static void close_counters(struct recorder *recorder)
{
    selection_close(recorder->counters);
    recorder->counters = NULL;
    recorder->counter_set = 0;
}

void session_dismiss_thread(struct recorder *recorder)
{
    GUARD(LOCK_SESSION);
    close_counters(recorder);
    if (session.pid == getpid())
        thread_name_refresh(&recorder->name);
    thread_name_delist(&recorder->name);
}

void session_name_thread(struct recorder *recorder, enum name_source source, const char *text)
{
    GUARD(LOCK_SESSION);
    thread_name_set(&recorder->name, source, text);
}

bool session_reopen_counters(struct recorder *recorder)
{
    GUARD(LOCK_SESSION);
    if (!counters_reopen(recorder->counters))
        close_counters(recorder);
    return recorder->counters != NULL;
}

void session_alert_threads(void)
{
    GUARD(LOCK_SESSION);
    epoch_advance();
}

/* This uses integers only: the program may trap inexact floating-point results. */
uint64_t session_ticks_per_microsecond(void)
{
    GUARD(LOCK_SESSION);
    struct clock_point now = clock_take_point();
    uint64_t elapsed_us = (now.monotonic_ns - session.started.monotonic_ns) / 1000;
    return (now.tick - session.started.tick) / MAX_OF(elapsed_us, UINT64_C(1));
}

/* ---- Joining a crew, and ending ---- */

void session_summarize(struct session_summary *summary)
{
    GUARD(LOCK_SESSION);
    start();
    summary->destination = session.destination;
    text_format(summary->journal, sizeof summary->journal, "%s",
                current.has_journal ? journal_directory() : "");
    summary->is_worker = session.starts_as_child ||
                         (session.destination.is_forked_child && session.adopts_children_in);
    summary->adopts_children = session.adopts_children_in == getpid();
    summary->is_in_crew = current.is_in_crew;
    summary->is_writing = session.is_writing;
}

static void stop_recording(void)
{
    bool was_running = session.phase == SESSION_RUNNING;
    enter_phase(SESSION_FINALIZED);
    sampler_stop();
    if (was_running && journal_is_open()) {
        thread_names_refresh();
        journal_log_memory_if_due();
        JOURNAL_LOG(ENTRY_END, log_number(journal_log_clock_point()),
                    log_number(current.interruptions), log_number(current.calls_without_stream));
        TEST_POINT("recording stopped");
    }
}

void session_claim_for_crew(const struct crew *crew, struct buffer *offer)
{
    GUARD(LOCK_SESSION);
    destination_claim_for_crew(&session.destination, crew, offer);
}

bool session_settle(const struct crew *crew, struct cursor offer)
{
    GUARD(LOCK_SESSION);
    return destination_settle(&session.destination, crew, offer);
}

void session_end_joining(bool all_have_settled)
{
    GUARD(LOCK_SESSION);
    current.is_in_crew = all_have_settled;
    if (all_have_settled) {
        destination_share_notices(&session.destination, true);
    } else if (session.phase == SESSION_RUNNING) {
        enter_phase(SESSION_DISABLED);
        discard_journal();
        sampler_stop();
    }
}

void session_report_unmatched_patterns(void)
{
    GUARD(LOCK_SESSION);
    filter_report_unmatched();
}

static void report_on_filters(void)
{
    bool is_all_left_out = !journal_is_open() && regions_are_all_left_out();
    if ((journal_is_open() || is_all_left_out) && !session.destination.claimed[0])
        filter_report_unmatched();
    if (is_all_left_out)
        notice("no trace is written, as every region was left out. Check PAPITRACE_INCLUDE, "
               "PAPITRACE_EXCLUDE and PAPITRACE_FILTER");
}

int session_end_alone(bool *must_write)
{
    GUARD(LOCK_SESSION);
    struct destination *destination = &session.destination;
    start();
    bool had_ended = session.phase == SESSION_FINALIZED;
    stop_recording();
    if (had_ended || current.is_in_crew)
        return PAPITRACE_OK;
    if (!destination->is_forked_child && launch_of_process().rank == 0)
        report_on_filters();
    destination_release_notices(destination);
    if (!journal_is_open())
        return PAPITRACE_OK;

    /* A crew that left the archive for later has claimed the folder already. */
    bool is_one_of_several = !destination->claimed[0] && destination_is_shared(destination);
    bool has_folder = destination->claimed[0] || destination_claim_alone(destination);
    journal_close();
    *must_write = session.is_writing = has_folder && !destination->finishes_later;
    if (has_folder && destination->finishes_later && destination->speaks_for_job)
        destination_point_to_finish("the journals are left for later",
                                    is_one_of_several ? destination->output.folder
                                                      : destination->claimed);
    return has_folder ? PAPITRACE_OK : PAPITRACE_ERROR_OUTPUT;
}

/* If the archive is left for later, recording goes on until exit, unless the program has ended it.
 */
bool session_end_with_crew(void)
{
    GUARD(LOCK_SESSION);
    const struct destination *destination = &session.destination;
    current.is_in_crew = session.is_writing = !destination->finishes_later;
    if (session.is_writing)
        stop_recording();
    else if (session.phase != SESSION_RUNNING && destination->speaks_for_job)
        destination_point_to_finish("the journals are left for later", destination->claimed);
    if (session.phase == SESSION_FINALIZED)
        journal_close();
    return session.is_writing;
}

void session_end_writing(void)
{
    GUARD(LOCK_SESSION);
    session.is_writing = current.is_in_crew = false;
}

bool session_begin_exit(void)
{
    bool has_trace = session.phase != SESSION_UNSTARTED && session.pid == getpid();
    session.is_exiting = has_trace || (session.adopts_children_in == getpid() && !guard_active());
    return session.is_exiting;
}

void session_end_exit(void)
{
    session.is_past_exit = true;
}
