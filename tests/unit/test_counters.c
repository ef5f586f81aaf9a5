#include "suites.h"

#include "counters/backend.h"
#include "counters/rdpmc.h"

static struct perf_event_mmap_page page;
static uint64_t hardware[4];
static int reads_before_switch;

/* A simulated counter. The kernel may move the event to another while it is being read. */
static uint64_t read_hardware(uint32_t index)
{
    uint64_t value = hardware[index];
    if (reads_before_switch-- == 1) {
        page.lock += 2;
        page.index = 4;
        page.offset = 9000;
    }
    return value;
}

static void prepare_page(void)
{
    page = (struct perf_event_mmap_page){.index = 2, .offset = 1000, .pmc_width = 48};
    page.cap_user_rdpmc = 1;
    hardware[1] = 234;
    hardware[3] = 5;
}

START_TEST(rdpmc_adds_the_sign_extended_counter_to_the_offset)
{
    prepare_page();
    uint64_t value = 0;
    ck_assert(rdpmc_read(&page, read_hardware, &value));
    ck_assert_uint_eq(value, 1234);
    hardware[1] = (UINT64_C(1) << 48) - 10 + (UINT64_C(0x5a) << 56);
    ck_assert(rdpmc_read(&page, read_hardware, &value));
    ck_assert_uint_eq(value, 990);
}
END_TEST

START_TEST(rdpmc_starts_again_when_the_page_changes)
{
    prepare_page();
    reads_before_switch = 1;
    uint64_t value = 0;
    ck_assert(rdpmc_read(&page, read_hardware, &value));
    ck_assert_uint_eq(value, 9005);
}
END_TEST

START_TEST(rdpmc_declines_what_only_the_kernel_knows)
{
    prepare_page();
    page.cap_user_rdpmc = _i != 0;
    page.index = _i == 1 ? 0 : 2;
    page.time_enabled = _i == 2;
    uint64_t value = 0;
    ck_assert(!rdpmc_read(&page, read_hardware, &value));
}
END_TEST

START_TEST(a_shared_counter_is_scaled_to_the_whole_time)
{
    ck_assert_uint_eq(scale_count(UINT64_C(1) << 40, UINT64_C(3) << 40, UINT64_C(1) << 40),
                      UINT64_C(3) << 40);
    ck_assert_uint_eq(scale_count(0, 100, 0), 0);
}
END_TEST

void add_counter_tests(TCase *tests)
{
    tcase_add_test(tests, rdpmc_adds_the_sign_extended_counter_to_the_offset);
    tcase_add_test(tests, rdpmc_starts_again_when_the_page_changes);
    tcase_add_loop_test(tests, rdpmc_declines_what_only_the_kernel_knows, 0, 3);
    tcase_add_test(tests, a_shared_counter_is_scaled_to_the_whole_time);
}
