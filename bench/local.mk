BENCHMARKS = bench/faults bench/file_calls bench/pairs bench/peak bench/threads
bench_threads_LDADD = $(PAPITRACE_LINK)
bench_threads_LDFLAGS = -no-install
bench_faults_LDADD = $(PAPITRACE_LINK)
bench_faults_LDFLAGS = -no-install
bench_pairs_SOURCES = bench/pairs.c bench/timing.h
bench_pairs_CFLAGS = $(AM_CFLAGS) $(PAPI_CPPFLAGS)
bench_pairs_LDADD = $(PAPITRACE_LINK) -L$(PAPI_LIBDIR) -lpapi
bench_pairs_LDFLAGS = -no-install -Wl,-rpath,$(PAPI_LIBDIR)

# Automake would leave an object beside this source, in a folder that is shipped whole.
CLEANFILES += bench/planted
bench/planted: tests/programs/sampled.c tests/programs/sampled.h
	$(AM_V_CCLD)$(COMPILE) $(LDFLAGS) -o $@ $(srcdir)/tests/programs/sampled.c $(LIBS)

check_PROGRAMS += bench/synthesize
bench_synthesize_LDADD = $(CORE)

if HAVE_MPI
BENCHMARKS += bench/messages bench/empty bench/steps
bench_steps_SOURCES = bench/steps.c bench/timing.h
bench_steps_CFLAGS = $(AM_CFLAGS) $(MPI_CPPFLAGS)
bench_steps_LDADD = $(PAPITRACE_LINK) $(MPI_LIBS)
bench_steps_LDFLAGS = -no-install
bench_empty_CFLAGS = $(AM_CFLAGS) $(MPI_CPPFLAGS)
bench_empty_LDADD = $(MPI_LIBS)
bench_messages_SOURCES = bench/messages.c bench/timing.h
bench_messages_CFLAGS = $(AM_CFLAGS) $(MPI_CPPFLAGS)
bench_messages_LDADD = $(PAPITRACE_LINK) $(MPI_LIBS)
bench_messages_LDFLAGS = -no-install
endif

EXTRA_PROGRAMS += $(BENCHMARKS)
CLEANFILES += $(BENCHMARKS) bench/peer-* bench/peers.svg
EXTRA_DIST += bench/hpccinf.txt bench/measure.py bench/python_calls.py bench/run.py \
    bench/always_on.py bench/chart.py bench/file_calls.py bench/peer.c bench/peers.py \
    bench/sampling.py bench/scale.py bench/viewer.py

COMMANDS += bench
bench: all
	@$(MAKE) $(AM_MAKEFLAGS) --no-print-directory $(BENCHMARKS) bench/planted bench/synthesize >&2
	@CC='$(CC)' MPICC='$(MPICC)' MPIEXEC='$(MPIEXEC)' \
	    PAPI_FLAGS='$(PAPI_CPPFLAGS) -L$(PAPI_LIBDIR) -Wl,-rpath,$(PAPI_LIBDIR)' \
	    $(PYTHON) -B $(srcdir)/bench/run.py . $(SECTIONS)
