#ifndef SUITES_H
#define SUITES_H

#include <check.h>

void add_base_tests(TCase *tests);
void add_journal_tests(TCase *tests);
void add_counter_tests(TCase *tests);
void add_archive_tests(TCase *tests);

#endif
