#include "sampler/sampler.h"

#include "base/environment.h"
#include "host/stacks.h"
#include "job/notice.h"
#include "journal/journal.h"
#include "journal/log.h"
#include "journal/samples.h"
#include "sampler/threads.h"
#include "sampler/tree.h"
#include "symbols/libdw.h"
#include "symbols/modules.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    WORTH_A_TRACE_NS = 100 * 1000 * 1000,
    SHORTEST_GAP_NS = 250 * 1000 * 1000,
    GAPS_IN_RUN = 32
};

static struct {
    _Atomic pid_t owner;
    _Atomic uint32_t helper; /* the number of the one that is to run */
    struct sampler_client client;
    char *const *environment;
    sigset_t host_mask;
    atomic_bool is_abandoned; /* all other threads have ended */
    struct books books;
    struct clock_point last_round;
    uint64_t round_ns, started_ns;
    uint64_t helper_cpu_ns;
    uint32_t pauses; /* when the process was last settled */
    bool has_journal;
    const char *unwinder_trouble;
    uint64_t longest_gap_ns, next_save_ns;
} sampler;

/* A write may take long, so the helper makes it under this lock alone. It is taken only by one who
 * holds the sampler's. */
static pthread_mutex_t saving = PTHREAD_MUTEX_INITIALIZER;
static struct buffer sums = {.paged = true};

bool sampler_is_running(void)
{
    return sampler.owner != 0 && sampler.owner == getpid();
}

static void place_all_samples(void)
{
    for (size_t place = 0; threads_at(place); place++)
        account_place_samples(threads_at(place), &sampler.books);
}

/* ---- Rounds ---- */

/* Returns the place of the next thread. */
static size_t settle(size_t place, bool gives_rings)
{
    struct account *account = threads_at(place);
    if (!account_settle(account, &sampler.books)) {
        threads_remove(place);
        return place;
    }
    if (gives_rings)
        threads_serve(account, &sampler.books);
    return place + 1;
}

/* What the process has used beyond the accounts went to threads that were too brief to be noticed,
 * or had no ring. */
static void settle_process(uint64_t process_ns)
{
    struct books *books = &sampler.books;
    if (books->has_open_account) {
        books->has_open_account = false;
        return;
    }
    if (process_ns < books->cpu_ns + 2 * books->period_ns && sampler.pauses == books->pauses)
        return;
    if (!books->is_paused && sampler.pauses == books->pauses)
        tree_add_time(NULL, SAMPLE_UNSEEN, process_ns - books->cpu_ns);
    sampler.pauses = books->pauses;
    books->cpu_ns = process_ns;
}

static void log_times(void)
{
    struct books *books = &sampler.books;
    if (books->times.size > 0 && !books->times.failed)
        journal_log(ENTRY_SAMPLES, &(struct log_field){books->times.size, books->times.data}, 1);
    buffer_clear(&books->times);
    if (books->keeps_times && journal_is_at_budget()) {
        books->keeps_times = false;
        remark("the timeline's samples end where PAPITRACE_MAX_SIZE was reached. The report's "
               "functions cover the whole run");
    }
}

/* The caller writes them, and then releases `saving`. */
static void prepare_sums(void)
{
    pthread_mutex_lock(&saving);
    journal_samples_begin(&sums);
    buffer_put_number(&sums, sampler.books.period_ns);
    buffer_put_number(&sums, sampler.books.lost);
    buffer_put_number(&sums, clock_monotonic_ns() - sampler.started_ns);
    images_put_binaries(&sums);
    tree_put(&sums);
}

static void write_sums(void)
{
    journal_samples_write(&sums);
    pthread_mutex_unlock(&saving);
}

struct round {
    uint32_t helper;
    size_t place;
    uint64_t process_ns;
    bool is_last, must_save, wants_journal;
};

/* A round releases the lock after each thread, so that no spill waits for all of them. */
static bool settle_next(struct round *round)
{
    GUARD(LOCK_SAMPLER);
    if (round->helper != sampler.helper || !threads_at(round->place))
        return false;
    round->place = settle(round->place, true);
    return true;
}

static void end_round(struct round *round)
{
    GUARD(LOCK_SAMPLER);
    round->is_last = round->helper != sampler.helper;
    if (!round->is_last && !threads_discover()) {
        round->is_last = true;
        sampler.is_abandoned = true;
    }
    if (round->is_last)
        return;
    for (; threads_at(round->place); round->place++)
        threads_serve(threads_at(round->place), &sampler.books);
    uint64_t own_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    sampler.books.cpu_ns += own_ns - sampler.helper_cpu_ns;
    sampler.helper_cpu_ns = own_ns;
    settle_process(round->process_ns);
    sampler.books.earlier = sampler.last_round;
    sampler.last_round = clock_take_point();
    log_times();

    uint64_t now = sampler.last_round.monotonic_ns;
    round->wants_journal =
        !sampler.has_journal && sampler.books.samples * sampler.books.period_ns >= WORTH_A_TRACE_NS;
    round->must_save = sampler.has_journal && now >= sampler.next_save_ns;
    if (round->must_save) {
        uint64_t gap = MAX_OF((now - sampler.started_ns) / GAPS_IN_RUN, (uint64_t)SHORTEST_GAP_NS);
        sampler.next_save_ns = now + MIN_OF(gap, sampler.longest_gap_ns);
        prepare_sums();
    }
}

static void do_rounds(void *helper)
{
    sampler_load_unwinder();
    libdw_prepare_thread();
    struct timespec gap = {0, (long)sampler.round_ns};
    for (struct round round = {0}; !round.is_last;) {
        round = (struct round){.helper = (uint32_t)(uintptr_t)helper};
        syscall(SYS_futex, &sampler.helper, FUTEX_WAIT_PRIVATE, round.helper, &gap);
        round.process_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
        while (settle_next(&round)) {
        }
        end_round(&round);
        if (round.must_save) {
            write_sums();
            journal_log_clock_point_if_due();
        }
        if (round.wants_journal)
            sampler.client.ask_for_journal();
    }
}

/* The helper inherits the mask of its creator's guard, so the host's signals never land on it. If
 * it is the last thread, its end is the process's exit, which those signals must be able to stop.
 */
static void *help(void *helper)
{
    environment_adopt(sampler.environment);
    stack_call_guarded(NO_LOCK, do_rounds, helper);
    if (sampler.is_abandoned)
        pthread_sigmask(SIG_SETMASK, &sampler.host_mask, NULL);
    return NULL;
}

/* ---- Starting and stopping ---- */

/* Either the journal or the attempt to load the unwinder may come first. */
static void mention_unwinder_trouble(void)
{
    if (sampler.has_journal && sampler.unwinder_trouble)
        remark("samples lack their callers: %s", sampler.unwinder_trouble);
}

static void note_unwinder(void *unused)
{
    (void)unused;
    const char *trouble = libdw_load();
    GUARD(LOCK_SAMPLER);
    if (!trouble) {
        unwinder_note_libdw_loaded();
    } else if (!sampler.unwinder_trouble) {
        sampler.unwinder_trouble = trouble;
        mention_unwinder_trouble();
    }
}

void sampler_load_unwinder(void)
{
    modules_call_locked(note_unwinder, NULL);
}

static void follow_unloading(void *is_done)
{
    if (!sampler_is_running())
        return;
    if (*(const bool *)is_done)
        unwinder_note_unloading();
    for (size_t place = 0; !*(const bool *)is_done && threads_at(place); place++)
        account_take_samples(threads_at(place), &sampler.books);
}

/* Samples must be unwound while their libraries are still there. */
static void on_dlclose(bool is_done)
{
    if (sampler_is_running())
        stack_call_guarded(LOCK_SAMPLER, follow_unloading, &is_done);
}

static void forget_all(void)
{
    bool is_own = sampler_is_running();
    if (!is_own)
        saving = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    threads_end(is_own);
    tree_clear();
    buffer_release(&sampler.books.times);
    sampler.owner = 0;
    sampler.has_journal = false;
    sampler.helper++;
    syscall(SYS_futex, &sampler.helper, FUTEX_WAKE_PRIVATE, 1);
}

/* The period is a little off, so that it keeps step with no timer or loop of the program's. */
int sampler_start(const struct sampler_client *client)
{
    GUARD(LOCK_SAMPLER);
    if (sampler_is_running() && sampler.client.hertz == client->hertz)
        return 0;
    forget_all();
    unwinder_note_unloading();
    unwinder_avoid_libdw(false);
    sampler.client = *client;
    sampler.last_round = clock_take_point();
    sampler.started_ns = sampler.last_round.monotonic_ns;
    sampler.helper_cpu_ns = sampler.pauses = 0;
    sampler.books = (struct books){.period_ns = NS_PER_SECOND / client->hertz * 1003 / 1000,
                                   .is_mpi_region = client->is_mpi_region,
                                   .earlier = sampler.last_round,
                                   .cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID),
                                   .times.paged = true};
    sampler.round_ns = threads_begin(sampler.books.period_ns);
    sampler.environment = environment_copy();
    guard_get_host_mask(&sampler.host_mask);
    sampler.is_abandoned = false;
    sampler.owner = getpid();
    struct account *own = threads_account_of((pid_t)syscall(SYS_gettid));
    int error = own ? threads_give_ring(own, sampler.books.period_ns) : ENOMEM;
    pthread_t helper;
    error = error ? error : pthread_create(&helper, NULL, help, (void *)(uintptr_t)sampler.helper);
    if (error) {
        forget_all();
        return error;
    }
    pthread_setname_np(helper, "papitrace-perf");
    pthread_detach(helper);
    modules_on_dlclose = on_dlclose;
    return 0;
}

void sampler_choose_clock(bool force_monotonic)
{
    GUARD(sampler_is_running() ? LOCK_SAMPLER : NO_LOCK);
    clock_choose(force_monotonic);
}

/* The trace may have chosen another clock, so no earlier tick is used again. */
void sampler_join_journal(uint64_t longest_gap_ns, bool keeps_times)
{
    GUARD(LOCK_SAMPLER);
    if (!sampler_is_running())
        return;
    journal_samples_create();
    sampler.has_journal = true;
    mention_unwinder_trouble();
    sampler.longest_gap_ns = longest_gap_ns;
    sampler.next_save_ns = 0;
    sampler.books.keeps_times = keeps_times;
    sampler.books.earlier = sampler.last_round = clock_take_point();
    for (size_t place = 0; threads_at(place); place++)
        account_change_clock(threads_at(place), sampler.last_round);
}

static void wait_for_write(void)
{
    pthread_mutex_lock(&saving);
    pthread_mutex_unlock(&saving);
}

static void leave_journal(void *unused)
{
    (void)unused;
    if (!sampler_is_running())
        return;
    place_all_samples();
    for (size_t place = 0; threads_at(place); place++)
        open_regions_follow(&threads_at(place)->open, NULL);
    sampler.has_journal = sampler.books.keeps_times = false;
    buffer_clear(&sampler.books.times);
    wait_for_write();
}

void sampler_leave_journal(void)
{
    if (sampler_is_running())
        stack_call_guarded(LOCK_SAMPLER, leave_journal, NULL);
}

static void stop(void *unused)
{
    (void)unused;
    if (sampler_is_running() && sampler.has_journal) {
        uint64_t process_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
        for (size_t place = 0; threads_at(place);)
            place = settle(place, false);
        settle_process(process_ns);
        log_times();
        prepare_sums();
        write_sums();
    }
    forget_all();
}

void sampler_note_signal_handler(void)
{
    if (!sampler_is_running())
        return;
    GUARD(LOCK_SAMPLER);
    unwinder_avoid_libdw(true);
}

void sampler_stop(void)
{
    if (sampler_is_running())
        stack_call_guarded(LOCK_SAMPLER, stop, NULL);
}

/* ---- For the program's threads ---- */

static void set_paused(void *is_paused)
{
    if (!sampler_is_running())
        return;
    place_all_samples();
    sampler.books.pauses += sampler.books.is_paused != *(const bool *)is_paused;
    sampler.books.is_paused = *(const bool *)is_paused;
}

void sampler_set_paused(bool is_paused)
{
    if (sampler_is_running())
        stack_call_guarded(LOCK_SAMPLER, set_paused, &is_paused);
}

struct loan {
    const struct window *window;
    uint32_t thread;
    bool is_for_spill;
};

static void change_window(void *opaque)
{
    const struct loan *loan = opaque;
    struct account *account =
        sampler_is_running() ? threads_account_of((pid_t)syscall(SYS_gettid)) : NULL;
    if (!account)
        return;
    account_place_samples(account, &sampler.books);
    account->is_spilling = loan->is_for_spill;
    const struct window *window =
        loan->window && sampler.has_journal && window_is_current(loan->window) ? loan->window
                                                                               : NULL;
    open_regions_follow(&account->open, window);
    if (!window)
        return;
    bool is_new = !account->is_at_work;
    account->number = loan->thread;
    account->is_at_work = true;
    if (is_new && !account->ring.control)
        threads_give_ring(account, sampler.books.period_ns);
}

void sampler_lend_window(const struct window *window, uint32_t thread)
{
    if (sampler_is_running())
        stack_call_guarded(LOCK_SAMPLER, change_window, &(struct loan){window, thread, false});
}

void sampler_take_window(bool is_for_spill)
{
    if (sampler_is_running())
        stack_call_guarded(LOCK_SAMPLER, change_window,
                           &(struct loan){.is_for_spill = is_for_spill});
}
