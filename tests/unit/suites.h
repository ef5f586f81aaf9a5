#ifndef SUITES_H
#define SUITES_H

#include <check.h>

#undef fail /* Check's obsolete macro has the name of a function in tools/ */

void add_base_tests(TCase *tests);
void add_journal_tests(TCase *tests);
void add_counter_tests(TCase *tests);
void add_record_tests(TCase *tests);
void add_replay_tests(TCase *tests);
void add_tools_tests(TCase *tests);
void add_archive_tests(TCase *tests);

#endif
