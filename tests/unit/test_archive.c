#include "suites.h"

#include "job/crew.h"
#include "otf2/clocks.h"

static uint32_t add_region(struct definitions *definitions, const char *name, const char *file)
{
    uint32_t string = definitions_add_string(definitions, name);
    struct region_row row = {.name = string,
                             .key_file = NO_ID,
                             .canonical_name = string,
                             .priority = file != NULL,
                             .file = file ? definitions_add_string(definitions, file) : NO_ID};
    return definitions_add(definitions, DEF_REGION, &row);
}

START_TEST(merging_shares_ids_and_keeps_the_better_row)
{
    struct definitions ours = {0};
    struct definitions theirs = {0};
    uint32_t shared = add_region(&ours, "shared", NULL);
    uint32_t their_own = add_region(&theirs, "own", NULL);
    uint32_t their_shared = add_region(&theirs, "shared", "file.c");

    struct buffer message = {0};
    struct id_mapping mapping = {0};
    definitions_pack(&theirs, &message);
    struct cursor cursor = cursor_over(message.data, message.size);
    definitions_merge(&ours, &cursor, &mapping);

    ck_assert_uint_eq(definitions_count(&ours, DEF_REGION), 2);
    ck_assert_uint_eq(id_mapping_get(&mapping, DEF_REGION, their_shared), shared);
    ck_assert_uint_eq(id_mapping_get(&mapping, DEF_REGION, their_own), 1);
    const struct region_row *merged = definitions_row(&ours, DEF_REGION, shared);
    ck_assert_str_eq(definitions_string(&ours, merged->file), "file.c");
    buffer_release(&message);
    id_mapping_release(&mapping);
    definitions_release(&ours);
    definitions_release(&theirs);
}
END_TEST

START_TEST(the_tree_reaches_every_member_in_log_steps)
{
    const uint32_t size = 1000;
    uint32_t reached = 1;
    for (uint32_t rank = 0; rank < size; rank++) {
        uint32_t children[CREW_CHILDREN_MAX];
        size_t count = crew_children(&(struct crew){.rank = rank, .size = size}, children);
        ck_assert_uint_le(count, 10);
        for (size_t i = 0; i < count; i++, reached++)
            ck_assert_uint_eq(crew_parent(&(struct crew){.rank = children[i], .size = size}), rank);
    }
    ck_assert_uint_eq(reached, size);
}
END_TEST

/* A host at 3 GHz that was booted long before the first one, which runs at 2 GHz. */
START_TEST(offsets_map_another_rate_onto_the_first_clock)
{
    const uint64_t second = 1000000000;
    const uint64_t uptime = UINT64_C(1) << 56;
    struct clock_row global = {
        .domain = 1, .sync_count = 2, .ticks = {0, 20 * second}, .reference_ns = {0, 10 * second}};
    struct clock_row other = {.domain = 2,
                              .sync_count = 2,
                              .ticks = {uptime, uptime + 24 * second},
                              .reference_ns = {second, 9 * second}};
    struct clock_offsets offsets = clock_offsets_of(&other, &global);
    ck_assert_uint_eq(clock_ticks_per_second(&global), 2 * second);
    ck_assert_uint_eq(clock_offsets_apply(&offsets, uptime + 3 * second), 4 * second);
    ck_assert_uint_eq(clock_offsets_apply(&offsets, uptime - 3 * second), 0);
    ck_assert_int_eq(clock_offsets_of(&global, &global).offsets[1], 0);
}
END_TEST

void add_archive_tests(TCase *tests)
{
    tcase_add_test(tests, merging_shares_ids_and_keeps_the_better_row);
    tcase_add_test(tests, the_tree_reaches_every_member_in_log_steps);
    tcase_add_test(tests, offsets_map_another_rate_onto_the_first_clock);
}
