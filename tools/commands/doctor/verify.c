#include "commands/doctor/verify.h"

#include "commands/doctor/verdict.h"
#include "common/probe.h"
#include "common/support.h"

#include "base/pages.h"
#include "counters/selection.h"
#include "counters/usage.h"
#include "job/notice.h"
#include "job/settings.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LOOP_ROUNDS = 10000000,
    PAGES = 1000,
    SPIN_NS = 2000000,
    NAPS = 10,

    /* Enough for a thread to take up its quickest way of reading. */
    WARM_UP_READS = 5000,

    /* An interrupt or a busy hypervisor can spoil any one attempt, but not a right count. */
    ATTEMPTS = 20
};

/* Each piece of work returns the count that it must cause, or 0 if it cannot be done here. */

/* The loop is in assembler, as a compiler would choose its own number of instructions. */
static uint64_t run_branches(void)
{
    uint64_t left = LOOP_ROUNDS;
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(left) : : "cc");
#elif defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(left) : : "cc");
#endif
    return LOOP_ROUNDS - left;
}

static uint64_t run_instructions(void)
{
    return 2 * run_branches();
}

static uint64_t touch_pages(void)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *pages = must_have(pages_allocate(PAGES * page_size));
    madvise((void *)pages, PAGES * page_size, MADV_NOHUGEPAGE);
    for (size_t page = 0; page < PAGES; page++)
        pages[page * page_size] = 1;
    pages_release((void *)pages, PAGES * page_size);
    return PAGES;
}

/* The scheduler keeps these accounts apart from perf's. */
static uint64_t scheduler_count(const char *name)
{
    uint64_t count = 0;
    struct kernel_event event = generic_event_in(generic_event_named(name), MODE_USER);
    usage_read(&event, &(struct usage_cache){0}, &count);
    return count;
}

static uint64_t spin_and_nap(void)
{
    uint64_t start = scheduler_count("task-clock");
    while (scheduler_count("task-clock") - start < SPIN_NS)
        continue;
    usleep(SPIN_NS / 1000);
    return scheduler_count("task-clock") - start;
}

static uint64_t take_naps(void)
{
    uint64_t start = scheduler_count("context-switches");
    for (int nap = 0; nap < NAPS; nap++)
        usleep(200);
    return scheduler_count("context-switches") - start;
}

static const struct trial {
    const char *event;
    uint64_t (*work)(void);
    double tolerance;
} trials[] = {
    {"instructions", run_instructions, 0.001}, {"PAPI_TOT_INS", run_instructions, 0.001},
    {"branches", run_branches, 0.001},         {"PAPI_BR_INS", run_branches, 0.001},
    {"page-faults", touch_pages, 0},           {"task-clock", spin_and_nap, 0.05},
    {"context-switches", take_naps, 0},
};

static uint64_t read_as_recorder(struct counters *counters)
{
    uint64_t tick;
    if (!counters_read_quickly(counters, &tick))
        counters_read(counters, &tick);
    return *counters->values[0];
}

static void run_trial(const void *opaque)
{
    const struct trial *trial = opaque;
    char reason[REASON_MAX];
    notices_reset(false);
    struct counters *counters = selection_open_one(trial->event, reason);
    if (!counters) {
        give_verdict(WARNING, "verify", "%-16s cannot be counted: %s", trial->event, reason);
        return;
    }
    uint64_t measured = 0;
    uint64_t expected = 0;
    bool agrees = false;
    for (int attempt = 0; attempt < ATTEMPTS && !agrees; attempt++) {
        for (int i = 0; i < WARM_UP_READS; i++) {
            if (counters->needs_maintenance)
                counters_maintain(counters);
            read_as_recorder(counters);
        }
        uint64_t before = read_as_recorder(counters);
        expected = trial->work();
        measured = read_as_recorder(counters) - before;
        agrees = fabs((double)measured - (double)expected) <= trial->tolerance * (double)expected;
        probe_note_progress();
    }
    if (expected == 0)
        give_verdict(WARNING, "verify", "%-16s has no known count on this CPU", trial->event);
    else
        give_verdict(agrees ? FINE : PROBLEM, "verify",
                     "%-16s measured %8llu, expected %8llu, read with %s%s", trial->event,
                     (unsigned long long)measured, (unsigned long long)expected,
                     counters_method(counters, 0),
                     agrees ? ""
                            : ". Compare with PAPITRACE_RDPMC=off and PAPITRACE_BACKEND=papi, and "
                              "report it");
}

void verify_counts(void)
{
    setting_override(SETTING_DOMAIN, "user");
    settings_load_values();
    clock_choose(setting_number(SETTING_CLOCK) == CLOCK_KEYWORD_MONOTONIC);
    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        const char *trouble = probe_run(run_trial, &trials[i]);
        if (trouble)
            give_verdict(PROBLEM, "verify", "%-16s %s. Try PAPITRACE_RDPMC=off, and report it",
                         trials[i].event, trouble);
    }
}
