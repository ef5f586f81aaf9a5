/* Aids for the tests, which exist only in a build with -DWITH_CHECKS. A release has neither.
 *
 * TEST_POINT names a moment that is too short to hit by chance, such as the one between two stores.
 * A test program that defines papitrace_test_point is called there, and can die or take a signal.
 */
#ifndef PAPITRACE_BASE_CHECKS_H
#define PAPITRACE_BASE_CHECKS_H

#ifdef WITH_CHECKS
#include <assert.h>

__attribute__((weak, visibility("default"))) void papitrace_test_point(const char *name);

#define ASSERT(condition) assert(condition)
#define TEST_POINT(name) (papitrace_test_point ? papitrace_test_point(name) : (void)0)
#else
#define ASSERT(condition) ((void)(0 && (condition)))
#define TEST_POINT(name) ((void)0)
#endif

#endif
