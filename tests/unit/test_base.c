#include "suites.h"

#include "base/buffer.h"
#include "base/map.h"
#include "base/text.h"
#include "base/utf8.h"
#include "base/varint.h"
#include "host/stacks.h"

START_TEST(numbers_survive_a_round_trip)
{
    const uint64_t numbers[] = {0, 127, 128, 16384, UINT32_MAX, INT64_MAX, UINT64_MAX};
    struct buffer buffer = {0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        buffer_put_number(&buffer, zigzag_encode(numbers[i]));
    struct cursor cursor = cursor_over(buffer.data, buffer.size);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        ck_assert_uint_eq(zigzag_decode(cursor_number(&cursor)), numbers[i]);
    ck_assert(!cursor.failed);
    cursor_number(&cursor);
    ck_assert(cursor.failed);
    buffer_release(&buffer);
}
END_TEST

START_TEST(a_cursor_rejects_text_without_its_end)
{
    struct cursor unterminated = cursor_over("\2ab", 3);
    ck_assert_str_eq(cursor_text(&unterminated), "");
    ck_assert(unterminated.failed);
    struct cursor too_long = cursor_over("\11ab", 4);
    ck_assert_str_eq(cursor_text(&too_long), "");
    ck_assert(too_long.failed);
}
END_TEST

/* The hash is stored in journals, so these values must never change. */
START_TEST(the_hash_is_stable)
{
    ck_assert_uint_eq(hash_text(""), UINT64_C(0xfa7bdfba1a3568cd));
    ck_assert_uint_eq(hash_text("a text that is longer than one round of lanes"),
                      UINT64_C(0x91f8db5d66e18427));
}
END_TEST

START_TEST(a_map_agrees_with_an_array)
{
    static uint64_t model[3000];
    struct map map = {0};
    uint64_t random = 1;
    for (uint64_t step = 1; step < 200000; step++) {
        random = hash_mix(random, step);
        uint64_t key = random % COUNT_OF(model);
        if (map_get(&map, key) != model[key])
            ck_abort_msg("wrong value at step %d", (int)step);
        model[key] = random >> 63 ? step : 0;
        if (model[key])
            map_put(&map, key, step);
        else
            map_remove(&map, key);
    }
    map_release(&map);
}
END_TEST

START_TEST(sizes_are_read_as_people_type_them)
{
    static const struct {
        const char *text;
        uint64_t bytes;
    } good[] = {{"4096", 4096},       {"64M", 64 << 20}, {"64 MiB", 64 << 20}, {"64mb", 64 << 20},
                {"1.5G", 3ULL << 29}, {".5k", 512},      {"2T", 2ULL << 40},   {"10 B", 10}};
    static const char *const bad[] = {"", "M", "-1", "1X", "1 M M", "1,5G", "99999999999T"};
    uint64_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        ck_assert_msg(text_parse_size(good[i].text, &bytes), "%s", good[i].text);
        ck_assert_uint_eq(bytes, good[i].bytes);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ck_assert_msg(!text_parse_size(bad[i], &bytes), "%s", bad[i]);
}
END_TEST

START_TEST(lists_ignore_stray_separators)
{
    const char *list = " ,a b ; c,,\td\r\n;\r";
    char item[8];
    char joined[32] = "";
    while (text_next_item(&list, item, sizeof item))
        text_append(joined, sizeof joined, "[%s]", item);
    ck_assert_str_eq(joined, "[a b][c][d]");
}
END_TEST

START_TEST(only_a_close_name_is_suggested)
{
    struct nearest nearest = nearest_to("page-fualts");
    nearest_consider(&nearest, "cycles");
    ck_assert_str_eq(nearest.name, "");
    nearest_consider(&nearest, "PAGE-FAULTS");
    nearest_consider(&nearest, "major-faults");
    ck_assert_str_eq(nearest.name, "PAGE-FAULTS");
}
END_TEST

START_TEST(invalid_utf8_is_escaped)
{
    static const char *const cases[][2] = {{"na\xc3\xafve \xf0\x9f\x94\xa5", NULL},
                                           {"x\xffy", "x\\xffy"},
                                           {"\xc0\x80", "\\xc0\\x80"},
                                           {"\xed\xa0\x80", "\\xed\\xa0\\x80"},
                                           {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"},
                                           {"cut\xe2\x82", "cut\\xe2\\x82"}};
    struct buffer valid = {0};
    utf8_append_valid(&valid, cases[_i][0]);
    ck_assert_str_eq((const char *)valid.data, cases[_i][cases[_i][1] != NULL]);
    buffer_release(&valid);
}
END_TEST

static void note_top(void *top)
{
    *(uintptr_t *)top = (uintptr_t)__builtin_dwarf_cfa();
}

/* A stack ends with its page, and syscall() reads a word from above its caller's frame. */
START_TEST(a_stack_of_our_own_has_room_above_its_first_frame)
{
    uintptr_t top = 0;
    stack_call_on_own(note_top, &top);
    ck_assert_uint_ge(-top % 4096, 2 * sizeof(uintptr_t));
}
END_TEST

void add_base_tests(TCase *tests)
{
    tcase_add_test(tests, numbers_survive_a_round_trip);
    tcase_add_test(tests, a_cursor_rejects_text_without_its_end);
    tcase_add_test(tests, a_stack_of_our_own_has_room_above_its_first_frame);
    tcase_add_test(tests, the_hash_is_stable);
    tcase_add_test(tests, a_map_agrees_with_an_array);
    tcase_add_test(tests, sizes_are_read_as_people_type_them);
    tcase_add_test(tests, lists_ignore_stray_separators);
    tcase_add_test(tests, only_a_close_name_is_suggested);
    tcase_add_loop_test(tests, invalid_utf8_is_escaped, 0, 6);
}
