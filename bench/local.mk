BENCHMARKS = bench/pairs bench/peak
bench_pairs_SOURCES = bench/pairs.c bench/timing.h
bench_pairs_CFLAGS = $(AM_CFLAGS) $(PAPI_CPPFLAGS)
bench_pairs_LDADD = lib/libpapitrace.la -L$(PAPI_LIBDIR) -lpapi
bench_pairs_LDFLAGS = -no-install

if HAVE_MPI
BENCHMARKS += bench/messages
bench_messages_SOURCES = bench/messages.c bench/timing.h
bench_messages_CFLAGS = $(AM_CFLAGS) $(MPI_CPPFLAGS)
bench_messages_LDADD = lib/libpapitrace.la $(MPI_LIBS)
bench_messages_LDFLAGS = -no-install
endif

EXTRA_PROGRAMS += $(BENCHMARKS)
CLEANFILES += $(BENCHMARKS)
EXTRA_DIST += bench/hpccinf.txt bench/measure.py bench/python_calls.py bench/run.py

.PHONY: bench
bench: all
	@$(MAKE) $(AM_MAKEFLAGS) --no-print-directory $(BENCHMARKS) >&2
	@MPIEXEC='$(MPIEXEC)' $(PYTHON) -B $(srcdir)/bench/run.py . $(SECTIONS)
