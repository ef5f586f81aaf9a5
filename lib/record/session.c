#include "record/session.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/guard.h"
#include "base/notice.h"
#include "base/process.h"
#include "base/settings.h"
#include "base/stacks.h"
#include "base/text.h"
#include "counters/selection.h"
#include "journal/journal.h"
#include "papitrace.h"
#include "record/regions.h"
#include "record/samples.h"
#include "record/thread_names.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif

struct session session;
struct epoch_page session_epoch_page;

static _Atomic uint64_t interruptions;

void session_advance_epoch(void)
{
    static uint64_t latest; /* survives a fork, so that no old epoch ever comes round again */
    latest += EPOCH_STEP;
    atomic_store(&session_epoch_page.value, latest);
}

/* Holding the lock across fork leaves the child's copy of our state whole. */
static struct guard fork_guard;
static THREAD_LOCAL bool forking;

static void before_fork(void)
{
    forking = !guard_active();
    if (forking) {
        struct guard guard;
        guard_enter_locked(&guard);
        fork_guard = guard;
    }
}

static void after_fork_in_parent(void)
{
    if (forking) {
        struct guard guard = fork_guard;
        guard.saved_errno = errno;
        guard_leave(&guard);
    }
}

static void after_fork_in_child(void)
{
    atomic_store(&session_epoch_page.value, 0);
    after_fork_in_parent();
}

/* The linker provides these bounds of the code: ours, or the whole program's in a static link. */
extern HIDDEN char __ehdr_start[], __etext[]; // NOLINT(*-reserved-identifier,cert-dcl*)

/* Otherwise the first use of each page of our code would count as the program's page fault. */
static void load_own_code(void)
{
    const uintptr_t reach = 1 << 20; /* more than all of the library's code */
    uintptr_t here = (uintptr_t)load_own_code / reach * reach;
    uintptr_t start = MAX_OF((uintptr_t)__ehdr_start + reach, here) - reach;
    uintptr_t end = MIN_OF((uintptr_t)__etext, here + 2 * reach);
    madvise((void *)start, end - start, MADV_POPULATE_READ);
}

static void prepare_process(void)
{
    /* This covers children made by clone or _Fork, which run no handlers. */
    if (sysconf(_SC_PAGESIZE) == EPOCH_PAGE_SIZE)
        madvise(&session_epoch_page, sizeof session_epoch_page, MADV_WIPEONFORK);

    load_own_code();
}

static void begin_generation(void)
{
    prepare_process();
    session.pid = getpid();
    session.generation++;
    session.thread_count = 1; /* number 0 is kept for the main thread */
    session.in_team = session.has_main_thread = false;
    session.has_recorded = false;
    session.finishes_later = setting_number(SETTING_FINISH) == FINISH_KEYWORD_LATER;
    session.claimed[0] = '\0';
    atomic_store(&interruptions, 0);
    atomic_store(&session.calls_without_stream, 0);
    session_advance_epoch();
}

static void restart(void *unused)
{
    (void)unused;
    notices_reset(process_launch().several && !session.is_forked_child);
    settings_load();
    clock_choose(setting_number(SETTING_CLOCK) == CLOCK_KEYWORD_MONOTONIC);
    session.started = clock_take_point();
    if (!session.is_forked_child || output_setting_has_changed(&session.output))
        output_choose(&session.output);
    regions_filter_again();
    session.switched_off = false;
    session.state = setting_number(SETTING_ENABLE) ? SESSION_RUNNING : SESSION_DISABLED;
    if (session.state == SESSION_RUNNING && session.explain_adapters)
        session.explain_adapters();
    begin_generation();
    session_enforce_strict();
}

void session_restart(void)
{
    stack_call_on_own(restart, NULL);
}

static void adopt_role_of_child(void)
{
    session.is_forked_child = true;
    output_choose_for_child(&session.output,
                            session.claimed[0] ? session.claimed : session.output.own);
    begin_generation();
}

/* The child keeps the parent's notices, so that it does not print them again. */
static void start_in_child(void)
{
    notices_keep_with(NULL);
    journal_close();
    selection_note_fork();
    adopt_role_of_child();
}

/* A child may be forked before its parent has made any call. */
static pid_t loaded_in;

/* Fork handlers run in the reverse order of registration. Ours must come after the program's, which
 * may wait for a thread that needs our lock. */
__attribute__((constructor(101))) static void note_process(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    loaded_in = getpid();
}

bool session_is_first_process(void)
{
    return loaded_in == getpid();
}

static void start(void *unused)
{
    (void)unused;
    if (session.state == SESSION_UNSTARTED) {
        session_restart();
        session.pid = loaded_in ? loaded_in : session.pid;
        if (session.starts_as_child)
            adopt_role_of_child();
    }
    if (session.pid != getpid())
        start_in_child();
}

void session_start(void)
{
    if (session.state == SESSION_UNSTARTED || session.pid != getpid())
        stack_call_on_own(start, NULL);
}

static void log_notice(const char *text)
{
    buffer_put_text(journal_entry(ENTRY_NOTICE), text);
    journal_entry_commit();
}

static void log_process(void)
{
    char domain[CLOCK_DOMAIN_MAX];
    clock_domain(domain);
    struct buffer command = {.paged = true};
    file_read_all("/proc/self/cmdline", &command);

    struct buffer *entry = journal_entry(ENTRY_PROCESS);
    buffer_put_number(entry, (uint64_t)session.pid);
    buffer_put_text(entry, process_host());
    buffer_put_text(entry, domain);
    buffer_put_text(entry, process_program());
    buffer_put_bytes(entry, command.data, MIN_OF(command.size, (size_t)4096));
    buffer_put_number(entry, process_identity(session.pid));
    journal_entry_commit();
    buffer_release(&command);
}

/* Whoever builds the archive later needs these. */
static void log_settings(void)
{
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        if (strcmp(setting_text(setting), setting_definitions[setting].preset) == 0)
            continue;
        struct buffer *entry = journal_entry(ENTRY_SETTING);
        buffer_put_text(entry, setting_definitions[setting].name);
        buffer_put_text(entry, setting_text(setting));
        journal_entry_commit();
    }
}

bool session_open_journal(void)
{
    if (journal_is_open() || session.state != SESSION_RUNNING)
        return session.state == SESSION_RUNNING;

    char staging[PATH_MAX];
    char windows[PATH_MAX] = "";
    if (setting_text(SETTING_JOURNAL_DIR)[0])
        setting_make_absolute(windows, SETTING_JOURNAL_DIR, setting_text(SETTING_JOURNAL_DIR));
    bool staged = output_create_staging(&session.output, staging);
    if (!staged || !journal_open(staging, setting_number(SETTING_MAX_SIZE), windows)) {
        notice("nothing is recorded: cannot write in %.600s (%s). Set PAPITRACE_OUTPUT to a folder "
               "that you can write to",
               session.output.folder[0] ? session.output.folder : setting_text(SETTING_OUTPUT),
               text_of_error(errno));
        if (staged)
            directory_remove_tree(staging);
        output_tidy(&session.output, "");
        session.state = SESSION_DISABLED;
        session_advance_epoch();
        return false;
    }
    journal_log_clock_point();
    log_process();
    log_settings();
    regions_log_all();
    samples_forget_definitions();
    notices_keep_with(log_notice);
    if (session.is_past_exit)
        say("recording began after papitrace's exit handler had run. If no trace is written, run: "
            "papitrace finish %s",
            text_for_shell(session.output.own).text);
    return true;
}

void session_discard_journal(void)
{
    bool exists = journal_is_open();
    notices_keep_with(NULL);
    journal_close();
    if (exists)
        directory_remove_tree(journal_directory());
    output_tidy(&session.output, "");
}

void session_enforce_strict(void)
{
    if (!setting_number(SETTING_STRICT) || !setting_number(SETTING_ENABLE) ||
        !notices_report_problem() || session.is_forked_child)
        return;
    notices_set_quiet(false);
    notice("ending the program, because PAPITRACE_STRICT is on");
    notices_release();
    session_discard_journal();
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

void session_stop(void)
{
    bool was_running = session.state == SESSION_RUNNING;
    session.state = SESSION_FINALIZED;
    session_advance_epoch();
    if (was_running && journal_is_open()) {
        thread_names_refresh();
        uint64_t tick = journal_log_clock_point();
        JOURNAL_LOG(ENTRY_END, tick, atomic_load(&interruptions), session.calls_without_stream);
    }
}

void session_release_notices(void)
{
    struct launch launch = process_launch();
    char shared[PATH_MAX];
    char markers[PATH_MAX];
    if (launch.several && !session.claimed[0] && path_exists(session.output.folder, ".") &&
        path_format(shared, "%s/rank-0", session.output.folder) &&
        path_format(markers, "%s/.said-%llx-", shared, (unsigned long long)process_launch_key()) &&
        notices_report_anything() && directory_create_with_parents(shared) &&
        directory_is_ours(shared))
        notices_share(markers);
    notices_release();
}

int session_note_interruption(void)
{
    atomic_fetch_add(&interruptions, 1);
    return PAPITRACE_ERROR_BUSY;
}
