#include "suites.h"

int main(void)
{
    Suite *suite = suite_create("papitrace");
    TCase *tests = tcase_create("units");
    tcase_set_timeout(tests, 120);
    add_base_tests(tests);
    add_journal_tests(tests);
    add_counter_tests(tests);
    add_record_tests(tests);
    add_replay_tests(tests);
    add_tools_tests(tests);
    add_archive_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed > 0;
}
