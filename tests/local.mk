LOG_COMPILER = $(SHELL) $(srcdir)/tests/run-one
AM_TESTS_ENVIRONMENT = export TEST_PYTHON='$(TEST_PYTHON)';

if HAVE_CHECK
check_PROGRAMS += tests/units
TESTS += tests/units
tests_units_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS) -Wno-conversion
tests_units_LDADD = lib/libarchive.la lib/libcounters.la lib/libjournal.la lib/libbase.la \
    $(OTF2_LIBS) $(CHECK_LIBS)
tests_units_SOURCES = \
    tests/unit/main.c tests/unit/suites.h tests/unit/test_archive.c tests/unit/test_base.c \
    tests/unit/test_counters.c tests/unit/test_journal.c

endif

TESTS += tests/run-scenarios
EXTRA_DIST += tests/run-one tests/run-scenarios tests/programs tests/scenarios
