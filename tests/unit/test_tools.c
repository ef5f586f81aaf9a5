/* The command's containers, beyond what fits in their memory, and its words for people. */
#include "suites.h"

#include "analysis/sorter.h"
#include "analysis/tape.h"
#include "base/hash.h"
#include "common/heap.h"
#include "common/terminal.h"

enum {
    MANY = 100 * 1000
};

static uint64_t scrambled(uint64_t number)
{
    return hash_mix(hash_mix(7, number), 0);
}

/* Channels that rise, channels that fall, and no order at all. */
START_TEST(the_sorter_gives_every_record_once_and_in_order)
{
    struct sorter sorter = {0};
    uint64_t sum = 0;
    for (uint64_t i = 0; i < MANY; i++) {
        const uint64_t turns[] = {i, ~i, scrambled(i) % 1000};
        *sorter_add(&sorter) = (struct occurrence){.key = {i % 3, scrambled(i) % 400, turns[_i]},
                                                   .amount = scrambled(i)};
        sum += scrambled(i);
    }
    struct occurrence last = {0};
    uint64_t disorder = 0;
    for (const struct occurrence *next; (next = sorter_peek(&sorter)); sorter_take(&sorter)) {
        size_t word = 0;
        while (word + 1 < SORT_KEY_WORDS && next->key[word] == last.key[word])
            word++;
        disorder += next->key[word] < last.key[word];
        sum -= next->amount;
        last = *next;
    }
    ck_assert_uint_eq(disorder, 0);
    ck_assert_uint_eq(sum, 0);
    sorter_release(&sorter);
}
END_TEST

START_TEST(a_tape_is_read_in_any_order)
{
    struct tape tape = {0};
    uint64_t wrong = 0;
    for (uint64_t i = 0; i < MANY; i++) {
        TAPE_ADD(&tape, uint64_t) = scrambled(i);
        uint64_t earlier = scrambled(i) % (i + 1);
        wrong += TAPE_AT(&tape, uint64_t, earlier) != scrambled(earlier);
    }
    ck_assert_uint_eq(wrong, 0);
    tape_release(&tape);
}
END_TEST

START_TEST(a_heap_gives_the_largest_key_first)
{
    struct buffer heap = {0};
    for (uint64_t i = 0; i < 100; i++)
        heap_push(&heap, (struct heap_item){i * 37 % 100 / 2, i * 37 % 2});
    for (uint64_t i = 0; i < 100; i++, heap_pop(&heap)) {
        ck_assert_uint_eq(heap_top(&heap)->key, 49 - i / 2);
        ck_assert_uint_eq(heap_top(&heap)->value, i % 2);
    }
    ck_assert_ptr_null(heap_top(&heap));
    buffer_release(&heap);
}
END_TEST

static const char *const names[][2] = {
    {"solve(fast)", "solve(fast)"},
    {"a region with a long name, written by hand (part 2)",
     "a region with a long name, written by hand (part 2)"},
    {"LAMMPS_NS::Pair::ev_tally(int, int, double, double) const", "LAMMPS_NS::Pair::ev_tally"},
    {"void gmx::run<std::vector<int>, (Kind)1>(std::function<void (int)>)", "gmx::run<>"},
    {"(anonymous namespace)::Grid<double, 3>::operator()(int, int) (grid.cpp)",
     "Grid<>::operator() (grid.cpp)"},
    {"std::ostream& operator<<(std::ostream&, Matrix<double> const&)", "std::ostream& operator<<"},
    {"!$omp for @lulesh.cc:282 in InitStress(Domain&, double*, int)",
     "!$omp for @lulesh.cc:282 in InitStress"},
    {"a name that was cut short in its parameters(int, std::map<",
     "a name that was cut short in its parameters(int, std::map<"}};

START_TEST(long_names_lose_their_types)
{
    ck_assert_str_eq(short_name(names[_i][0]), names[_i][1]);
}
END_TEST

START_TEST(large_counts_have_three_digits)
{
    ck_assert_str_eq(text_of_count(999999).text, "999999");
    ck_assert_str_eq(text_of_count(1200000000).text, "1.2 G");
    ck_assert_str_eq(text_of_count(999600000).text, "1 G");
    ck_assert_str_eq(text_of_count(-4567000).text, "-4.57 M");
    ck_assert_str_eq(text_of_count(0.25).text, "0.25");
}
END_TEST

void add_tools_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_sorter_gives_every_record_once_and_in_order, 0, 3);
    tcase_add_test(tests, a_tape_is_read_in_any_order);
    tcase_add_test(tests, a_heap_gives_the_largest_key_first);
    tcase_add_loop_test(tests, long_names_lose_their_types, 0, COUNT_OF(names));
    tcase_add_test(tests, large_counts_have_three_digits);
}
