BENCHMARKS = bench/pairs
bench_pairs_SOURCES = bench/pairs.c bench/timing.h
bench_pairs_CFLAGS = $(AM_CFLAGS) $(PAPI_CPPFLAGS)
bench_pairs_LDADD = lib/libpapitrace.la -L$(PAPI_LIBDIR) -lpapi
bench_pairs_LDFLAGS = -no-install

EXTRA_PROGRAMS += $(BENCHMARKS)
CLEANFILES += $(BENCHMARKS)
EXTRA_DIST += bench/measure.py bench/run.py

.PHONY: bench
bench: all
	@$(MAKE) $(AM_MAKEFLAGS) --no-print-directory $(BENCHMARKS) >&2
	@$(PYTHON) -B $(srcdir)/bench/run.py . $(SECTIONS)
