LOG_COMPILER = $(SHELL) $(srcdir)/tests/run-one
AM_TESTS_ENVIRONMENT = export TEST_PYTHON='$(TEST_PYTHON)' EMULATOR='$(EMULATOR)';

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
EXTRA_DIST += tests/fixtures

.PHONY: stress
stress: all
	KILLS=1000 SCENARIOS=test_kills TEST_PYTHON='$(TEST_PYTHON)' $(srcdir)/tests/run-scenarios

# These need CC=clang, and CFLAGS with -fsanitize=fuzzer-no-link, as scripts/sanitize gives.
FUZZERS = tests/fuzz/journal tests/fuzz/settings
EXTRA_PROGRAMS += $(FUZZERS)
CLEANFILES += $(FUZZERS)
tests_fuzz_journal_SOURCES = tests/fuzz/fuzz_journal.c
tests_fuzz_journal_LDADD = $(CORE) $(OTF2_LIBS)
tests_fuzz_journal_LDFLAGS = -XCClinker -fsanitize=fuzzer
tests_fuzz_settings_SOURCES = tests/fuzz/fuzz_settings.c
tests_fuzz_settings_LDADD = $(CORE) $(OTF2_LIBS)
tests_fuzz_settings_LDFLAGS = -XCClinker -fsanitize=fuzzer
