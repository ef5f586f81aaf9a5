LOG_COMPILER = $(SHELL) $(srcdir)/tests/run-one
AM_TESTS_ENVIRONMENT = export TEST_PYTHON='$(TEST_PYTHON)' EMULATOR='$(EMULATOR)';

# The core once more, with its assertions and test points.
CHECKED_CFLAGS = $(AM_CFLAGS) -DWITH_CHECKS $(PAPI_CPPFLAGS) $(OTF2_CPPFLAGS)
check_LTLIBRARIES = tests/libchecked.la
tests_libchecked_la_CFLAGS = $(CHECKED_CFLAGS) -fvisibility=hidden
tests_libchecked_la_SOURCES = $(lib_libcore_la_SOURCES) $(lib_libapi_la_SOURCES)

check_PROGRAMS += tests/test_points
tests_test_points_SOURCES = tests/points/test_points.c
tests_test_points_LDADD = tests/libchecked.la $(OTF2_LIBS)

if HAVE_CHECK
check_PROGRAMS += tests/units
TESTS += tests/units
tests_units_CFLAGS = $(CHECKED_CFLAGS) -iquote $(srcdir)/tools $(CHECK_CFLAGS) -Wno-conversion \
    -Wno-sign-conversion
tests_units_LDADD = tests/libchecked.la $(OTF2_LIBS) $(CHECK_LIBS) -lm
tests_units_SOURCES = \
    tests/unit/main.c tests/unit/suites.h tests/unit/test_archive.c tests/unit/test_base.c \
    tests/unit/test_counters.c tests/unit/test_journal.c \
    tests/unit/test_record.c tests/unit/test_replay.c tests/unit/test_tools.c \
    tests/unit/transcript.c tests/unit/transcript.h tools/analysis/scratch.c \
    tools/analysis/sorter.c tools/analysis/tape.c tools/common/heap.c tools/common/progress.c \
    tools/common/support.c tools/common/terminal.c
endif

TESTS += tests/run-scenarios
# These folders are shipped whole, so make must build nothing inside them.
EXTRA_DIST += tests/run-one tests/run-scenarios tests/programs tests/scenarios
EXTRA_DIST += tests/fixtures

COMMANDS += stress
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

# Each run takes a new seed, unless SEED repeats one.
FUZZ_SECONDS = 30
COMMANDS += fuzz
fuzz: $(FUZZERS)
	@seed=$${SEED:-$$(od -An -N3 -tu4 /dev/urandom | tr -d ' ')}; \
	echo "To repeat this run: make fuzz SEED=$$seed"; \
	for fuzzer in $(FUZZERS); do \
	    $$fuzzer -seed=$$seed -max_total_time=$(FUZZ_SECONDS) || \
	        { echo "$$fuzzer failed with SEED=$$seed"; exit 1; }; \
	done
