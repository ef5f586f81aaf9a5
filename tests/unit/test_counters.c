#include "suites.h"

#include "base/files.h"
#include "counters/estimate.h"
#include "counters/event_list.h"
#include "counters/formula.h"
#include "counters/rdpmc.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct perf_event_mmap_page page;
static uint64_t hardware[33];
static int reads_before_switch;

/* A simulated counter. The kernel may move the event to another while it is being read. */
static uint64_t read_hardware(uint32_t counter)
{
    uint64_t value = hardware[counter];
    if (reads_before_switch-- == 1) {
        page.lock += 2;
        page.index = 4;
        page.offset = 9000;
    }
    return value;
}

/* No counter of this process is mapped, so the real instruction traps, and this answers it.
 * Check's assertions allocate, which a handler must not. */
static void emulate(int number, siginfo_t *about, void *opaque)
{
    (void)number, (void)about;
    mcontext_t *context = &((ucontext_t *)opaque)->uc_mcontext;
#if defined(__x86_64__)
    if (memcmp((void *)context->gregs[REG_RIP], "\x0f\x33", 2) != 0)
        abort();
    uint64_t value = read_hardware((uint32_t)context->gregs[REG_RCX]);
    context->gregs[REG_RAX] = (uint32_t)value;
    context->gregs[REG_RDX] = (greg_t)(value >> 32);
    context->gregs[REG_RIP] += 2;
#elif defined(__aarch64__)
    uint32_t instruction = *(const uint32_t *)context->pc;
    uint32_t counter = instruction >> 5 & 31;
    if (instruction >> 5 == 0xd53b9d00 >> 5)
        counter = 31; /* PMCCNTR_EL0 */
    else if (instruction >> 5 == 0xd53b9400 >> 5)
        counter = 32;                               /* PMICNTR_EL0 */
    else if (instruction >> 10 != 0xd53be800 >> 10) /* PMEVCNTR<counter>_EL0 */
        abort();
    context->regs[instruction & 31] = read_hardware(counter);
    context->pc += 4;
#endif
}

static void prepare_page(void)
{
    struct sigaction action = {.sa_sigaction = emulate, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGILL, &action, NULL);
    page = (struct perf_event_mmap_page){.index = 2, .offset = 1000, .pmc_width = 48};
    page.cap_user_rdpmc = 1;
    hardware[1] = 234;
    hardware[3] = 5;
}

static uint64_t count_on_page(void)
{
    uint64_t count = 0;
    uint64_t time_off;
    ck_assert(rdpmc_read(&page, &count, &time_off));
    return count;
}

START_TEST(rdpmc_adds_the_sign_extended_counter_to_the_offset)
{
    prepare_page();
    ck_assert_uint_eq(count_on_page(), 1234);
    hardware[1] = (UINT64_C(1) << 48) - 10 + (UINT64_C(0x5a) << 56);
    ck_assert_uint_eq(count_on_page(), 990);
    page.pmc_width = 64;
    ck_assert_uint_eq(count_on_page(), hardware[1] + 1000);
}
END_TEST

START_TEST(rdpmc_reads_the_counter_that_the_page_names)
{
    prepare_page();
    for (uint32_t counter = 0; counter < COUNT_OF(hardware); counter++) {
        hardware[counter] = 7 * counter;
        page.index = counter + 1;
        ck_assert_uint_eq(count_on_page(), 1000 + 7 * counter);
    }
}
END_TEST

START_TEST(rdpmc_starts_again_when_the_page_changes)
{
    prepare_page();
    reads_before_switch = 1;
    ck_assert_uint_eq(count_on_page(), 9005);
}
END_TEST

START_TEST(rdpmc_declines_what_only_the_kernel_knows)
{
    prepare_page();
    page.cap_user_rdpmc = _i != 0;
    page.index = _i == 1 ? 0 : 2;
    ck_assert(!rdpmc_read(&page, &(uint64_t){0}, &(uint64_t){0}));
}
END_TEST

enum {
    MS = 1000000
};

START_TEST(each_interval_is_scaled_by_its_own_times)
{
    struct estimate estimate = {0};
    ck_assert_uint_eq(estimate_advance(&estimate, 1000000, 100 * MS, 300 * MS), 4000000);
    ck_assert_uint_eq(estimate_advance(&estimate, 1000010, MS, MS), 4000020);
    ck_assert_uint_eq(estimate_advance(&estimate, 1000015, MS, 0), 4000025);
}
END_TEST

START_TEST(intervals_shorter_than_a_turn_add_up_to_the_truth)
{
    struct estimate estimate = {0};
    uint64_t count = 0;
    uint64_t total = 0;
    for (int interval = 0; interval < 300000; interval++) {
        bool is_on = interval / 400 % 3 == 0;
        count += is_on ? 50 : 0;
        uint64_t before = total;
        total = estimate_advance(&estimate, count, is_on ? 10000 : 0, is_on ? 0 : 10000);
        ck_assert_uint_le(total - before, 50);
    }
    ck_assert_double_eq_tol((double)total, 50 * 300000, 50 * 300);
}
END_TEST

START_TEST(a_moment_on_the_hardware_is_not_blown_up)
{
    struct estimate estimate = {0};
    estimate_advance(&estimate, 1000, 1000 * MS, 0);
    ck_assert_uint_lt(estimate_advance(&estimate, 1010, 100, 4 * MS), 1100);
}
END_TEST

START_TEST(papis_formulas_are_read_or_refused)
{
    struct formula formula;
    const double counts[] = {10, 3};
    ck_assert(formula_from_postfix(&formula, "|N0|512|128|/|*|N1|-", 2, 0));
    ck_assert(formula_value(&formula, counts) == 37 && formula_is_linear(&formula));
    ck_assert(formula_from_postfix(&formula, "N1|#|*|N0|/|", 2, 2e9));
    ck_assert(formula_value(&formula, counts) == 6e8 && !formula_is_linear(&formula));
    ck_assert(isnan(formula_value(&formula, (const double[]){0, 3})));
    ck_assert(formula_from_postfix(&formula, "N0|2|+|N1|*|", 2, 0) && !formula_is_linear(&formula));
    const char *const wrong[] = {"", "N0|+|", "N0|N1|", "N2|", "N0|N1|%|", "N|"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        ck_assert_msg(!formula_from_postfix(&formula, wrong[i], 2, 0), "%s", wrong[i]);
}
END_TEST

START_TEST(a_list_is_split_only_between_events)
{
    const char *list = " x=a/b,y=c/d;cpu/event=1,umask=2/k ,z=a/b,cpu/a,b/\r\n{a,b},,w=cpu/a,b//c";
    const char *const items[] = {"x=a/b",    "y=c/d", "cpu/event=1,umask=2/k", "z=a/b",
                                 "cpu/a,b/", "{a,b}", "w=cpu/a,b//c"};
    char item[EVENT_ITEM_MAX];
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        ck_assert(event_list_next(&list, item));
        ck_assert_str_eq(item, items[i]);
    }
    ck_assert(!event_list_next(&list, item));
}
END_TEST

/* An administrator can allow rdpmc to every process, and then it cannot be emulated. */
static bool rdpmc_traps(void)
{
    char setting[8];
    file_read_text("/sys/bus/event_source/devices/cpu/rdpmc", setting, sizeof setting);
    if (HAVE_RDPMC && strcmp(setting, "2") != 0)
        return true;
    puts("The tests of rdpmc are skipped, as it does not trap on this machine");
    return false;
}

void add_counter_tests(TCase *tests)
{
    if (rdpmc_traps()) {
        tcase_add_test(tests, rdpmc_adds_the_sign_extended_counter_to_the_offset);
        tcase_add_test(tests, rdpmc_reads_the_counter_that_the_page_names);
        tcase_add_test(tests, rdpmc_starts_again_when_the_page_changes);
    }
    tcase_add_loop_test(tests, rdpmc_declines_what_only_the_kernel_knows, 0, 2);
    tcase_add_test(tests, each_interval_is_scaled_by_its_own_times);
    tcase_add_test(tests, intervals_shorter_than_a_turn_add_up_to_the_truth);
    tcase_add_test(tests, a_moment_on_the_hardware_is_not_blown_up);
    tcase_add_test(tests, papis_formulas_are_read_or_refused);
    tcase_add_test(tests, a_list_is_split_only_between_events);
}
