CORE = lib/librecord.la lib/libarchive.la lib/libcounters.la lib/libjournal.la lib/libbase.la
PARTS = lib/libadapter_fortran.la lib/libadapter_papi_hl.la lib/libadapter_functions.la \
    lib/libadapter_openmp.la lib/libsymbols.la $(CORE)
noinst_LTLIBRARIES = $(PARTS)

LIBRARY_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fno-plt

lib_libbase_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_libbase_la_SOURCES = \
    lib/base/address_map.c lib/base/address_map.h lib/base/buffer.c lib/base/buffer.h \
    lib/base/clock.c lib/base/clock.h lib/base/compiler.h lib/base/copies.c \
    lib/base/copies.h lib/base/deadline.c lib/base/deadline.h lib/base/descriptors.c \
    lib/base/descriptors.h lib/base/files.c lib/base/files.h lib/base/guard.c lib/base/guard.h \
    lib/base/hash.c lib/base/hash.h lib/base/imports.c lib/base/imports.h \
    lib/base/isolation.c lib/base/isolation.h lib/base/library_copy.c \
    lib/base/library_copy.h lib/base/loader.c lib/base/loader.h lib/base/map.c \
    lib/base/map.h lib/base/mappings.c lib/base/mappings.h lib/base/notice.c lib/base/notice.h \
    lib/base/pages.c lib/base/pages.h lib/base/private_libraries.c lib/base/private_libraries.h \
    lib/base/process.c lib/base/process.h lib/base/rank_list.c lib/base/rank_list.h \
    lib/base/settings.c lib/base/settings.h lib/base/stacks.c lib/base/stacks.h \
    lib/base/team.c lib/base/team.h lib/base/text.c \
    lib/base/text.h lib/base/utf8.c lib/base/utf8.h lib/base/varint.h

lib_libjournal_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_libjournal_la_SOURCES = \
    lib/journal/file.c lib/journal/file.h lib/journal/file_system.c lib/journal/file_system.h \
    lib/journal/format.h lib/journal/journal.c lib/journal/journal.h lib/journal/log_reader.c \
    lib/journal/log_reader.h lib/journal/members.c lib/journal/members.h lib/journal/mirror.c \
    lib/journal/mirror.h lib/journal/room.c lib/journal/room.h lib/journal/snapshot.c \
    lib/journal/snapshot.h lib/journal/stream.c lib/journal/stream.h lib/journal/stream_reader.c \
    lib/journal/stream_reader.h lib/journal/window.c lib/journal/window.h \
    lib/journal/window_copy.c lib/journal/window_copy.h

lib_libcounters_la_CFLAGS = $(LIBRARY_CFLAGS) $(PAPI_CPPFLAGS)
lib_libcounters_la_SOURCES = \
    lib/counters/appio.c lib/counters/appio.h lib/counters/catalog.c lib/counters/catalog.h \
    lib/counters/components.c lib/counters/components.h lib/counters/core_types.c \
    lib/counters/core_types.h lib/counters/counter.h lib/counters/counters.c \
    lib/counters/counters.h lib/counters/encoding.c lib/counters/encoding.h \
    lib/counters/estimate.h lib/counters/event_list.c lib/counters/event_list.h \
    lib/counters/formula.c lib/counters/formula.h lib/counters/generic.c lib/counters/generic.h \
    lib/counters/hardware.c lib/counters/hardware.h lib/counters/libraries.c \
    lib/counters/libraries.h lib/counters/node_reader.c lib/counters/node_reader.h \
    lib/counters/papi_library.c lib/counters/papi_library.h lib/counters/papi_sets.c \
    lib/counters/papi_sets.h lib/counters/perf_descriptor.c lib/counters/perf_descriptor.h \
    lib/counters/perf_names.c lib/counters/perf_names.h lib/counters/presets.c \
    lib/counters/presets.h lib/counters/rdpmc.h lib/counters/resolve.c lib/counters/resolve.h \
    lib/counters/selection.c lib/counters/selection.h lib/counters/software.c \
    lib/counters/software.h lib/counters/usage.c lib/counters/usage.h

lib_libarchive_la_CFLAGS = $(LIBRARY_CFLAGS) $(OTF2_CPPFLAGS)
lib_libarchive_la_SOURCES = \
    lib/archive/anchor.c lib/archive/anchor.h lib/archive/archive.c lib/archive/archive.h \
    lib/archive/clocks.c lib/archive/clocks.h lib/archive/definitions.c lib/archive/definitions.h \
    lib/archive/foresight.c lib/archive/foresight.h lib/archive/folder.c lib/archive/folder.h \
    lib/archive/global_definitions.c lib/archive/global_definitions.h \
    lib/archive/local_definitions.c lib/archive/local_definitions.h lib/archive/losses.c \
    lib/archive/losses.h lib/archive/ownership.c lib/archive/ownership.h \
    lib/archive/process.c lib/archive/process.h lib/archive/process_mpi.c \
    lib/archive/replay.c lib/archive/replay.h lib/archive/replay_mpi.c \
    lib/archive/replay_regions.c lib/archive/replay_regions.h lib/archive/replay_state.h \
    lib/archive/replay_threads.c lib/archive/replay_throttled.c lib/archive/replay_values.c lib/archive/retirement.c lib/archive/roots.c lib/archive/roots.h \
    lib/archive/team_callbacks.c lib/archive/team_callbacks.h lib/archive/teams.c \
    lib/archive/teams.h lib/archive/unify.c lib/archive/used_ids.c lib/archive/used_ids.h lib/archive/unify.h lib/archive/writer.c \
    lib/archive/writer.h

lib_librecord_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_librecord_la_SOURCES = \
    lib/record/annotations.c lib/record/api.c lib/record/api.h lib/record/binding.c \
    lib/record/clock_sync.c lib/record/clock_sync.h lib/record/control.c lib/record/control.h \
    lib/record/exit.c \
    lib/record/filter.c lib/record/filter.h lib/record/filter_file.c lib/record/filter_file.h \
    lib/record/finish.c lib/record/finish.h lib/record/orphans.c lib/record/orphans.h \
    lib/record/output.c lib/record/output.h lib/record/patterns.c lib/record/patterns.h lib/record/record.c lib/record/record.h \
    lib/record/recorder.c lib/record/recorder.h lib/record/regions.c lib/record/regions.h \
    lib/record/samples.c lib/record/samples.h lib/record/session.c lib/record/session.h \
    lib/record/tallies.c lib/record/tallies.h lib/record/thread_names.c lib/record/thread_names.h \
    lib/record/throttle.c lib/record/throttle.h

lib_libsymbols_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_libsymbols_la_SOURCES = \
    lib/symbols/binary.c lib/symbols/binary.h lib/symbols/debug_info.c lib/symbols/debug_info.h \
    lib/symbols/demangle.c lib/symbols/demangle.h lib/symbols/elf_file.c lib/symbols/elf_file.h \
    lib/symbols/machine_code.c lib/symbols/machine_code.h lib/symbols/modules.c \
    lib/symbols/modules.h

lib_libadapter_functions_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_libadapter_functions_la_SOURCES = \
    lib/functions/hooks.c lib/functions/known.c lib/functions/known.h

lib_libadapter_openmp_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_libadapter_openmp_la_SOURCES = \
    lib/openmp/frames.c lib/openmp/frames.h lib/openmp/locks.c lib/openmp/locks.h \
    lib/openmp/ompt.h lib/openmp/places.c lib/openmp/places.h lib/openmp/runtimes.c \
    lib/openmp/runtimes.h lib/openmp/teams.c lib/openmp/teams.h lib/openmp/tool.c \
    lib/openmp/work.c lib/openmp/work.h

lib_libadapter_papi_hl_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_libadapter_papi_hl_la_SOURCES = \
    lib/papi_hl/high_level.c

lib_libadapter_fortran_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_libadapter_fortran_la_SOURCES = \
    lib/fortran/entries.c lib/fortran/strings.c lib/fortran/strings.h

# The module holds only interfaces, so its object file is not needed.
if HAVE_FORTRAN
nodist_include_HEADERS = papitrace.mod
BUILT_SOURCES += papitrace.mod
CLEANFILES += papitrace.mod
papitrace.mod: include/papitrace.f90
	$(AM_V_GEN)$(FC) $(FCFLAGS) -c $(srcdir)/include/papitrace.f90 -o module.o && \
	    rm module.o && touch $@
endif

MPI_GENERATOR = lib/mpi/calls.txt lib/mpi/call_table.py lib/mpi/generate.py
MPI_GENERATED = lib/mpi/call_list.h lib/mpi/wrappers_c.c lib/mpi/wrappers_fortran.c
EXTRA_DIST += lib/exports.map $(MPI_GENERATOR)
MAINTAINERCLEANFILES += $(MPI_GENERATED)

$(MPI_GENERATED): $(MPI_GENERATOR)
	$(AM_V_GEN)$(MKDIR_P) lib/mpi && \
	    $(PYTHON) -B $(srcdir)/lib/mpi/generate.py $(srcdir)/lib/mpi/calls.txt $@ > $@.part && \
	    mv $@.part $@

if HAVE_MPI
PARTS += lib/libadapter_mpi.la
BUILT_SOURCES += $(MPI_GENERATED)
lib_libadapter_mpi_la_CFLAGS = $(LIBRARY_CFLAGS) -fexceptions $(MPI_CPPFLAGS)
lib_libadapter_mpi_la_SOURCES = $(MPI_GENERATED) \
    lib/mpi/arguments.c lib/mpi/arguments.h lib/mpi/call.c lib/mpi/call.h lib/mpi/chain.c lib/mpi/chain.h lib/mpi/collectives.c \
    lib/mpi/collectives.h lib/mpi/comms.c lib/mpi/comms.h lib/mpi/completion.c \
    lib/mpi/completion.h lib/mpi/fortran.c lib/mpi/fortran.h lib/mpi/groups.c lib/mpi/groups.h \
    lib/mpi/hooks.h lib/mpi/io.c lib/mpi/io.h lib/mpi/lifecycle.c lib/mpi/lifecycle.h \
    lib/mpi/linkage.c lib/mpi/linkage.h lib/mpi/messages.c lib/mpi/messages.h lib/mpi/mpi_team.c \
    lib/mpi/mpi_team.h lib/mpi/objects.c lib/mpi/objects.h lib/mpi/requests.c lib/mpi/requests.h \
    lib/mpi/rma.c lib/mpi/rma.h
endif

if ENABLE_SHARED
lib_LTLIBRARIES = lib/libpapitrace.la
PAPITRACE_LINK = lib/libpapitrace.la

# -z now keeps lazy binding out of the measured regions. -z nodelete keeps the code mapped after a
# dlclose, since threads still run our destructor when they end.
lib_libpapitrace_la_SOURCES =
lib_libpapitrace_la_LIBADD = $(PARTS) $(OTF2_LIBS) $(MPI_LIBS)
lib_libpapitrace_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,now -Wl,-z,nodelete \
    -Wl,--version-script=$(srcdir)/lib/exports.map
EXTRA_lib_libpapitrace_la_DEPENDENCIES = lib/exports.map
else
PAPITRACE_LINK = lib/libpapitrace.a $(STATIC_LIBS)
endif

# The static library is one object. So the linker cannot drop the part that writes the trace at
# exit, and our inner names, made local, cannot collide with the program's.
if ENABLE_STATIC
lib_LIBRARIES = lib/libpapitrace.a
lib_libpapitrace_a_SOURCES =
lib_libpapitrace_a_LIBADD = lib/papitrace.o
CLEANFILES += lib/papitrace.o
lib/papitrace.o: $(PARTS)
	$(AM_V_GEN)$(CC) $(PARTIAL_LINK_FLAGS) -r -nostdlib -Wl,--force-group-allocation \
	    -o $@.part -Wl,--whole-archive $(PARTS:lib/%.la=lib/.libs/%.a) -Wl,--no-whole-archive && \
	    $(OBJCOPY) --localize-hidden $@.part && mv $@.part $@
endif
