CORE = lib/libcore.la
PARTS = lib/libapi.la lib/libadapters.la $(CORE)
noinst_LTLIBRARIES = $(PARTS) $(SHARED_PARTS) $(STATIC_PARTS)

LIBRARY_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fno-plt

lib_libcore_la_CFLAGS = $(LIBRARY_CFLAGS) $(PAPI_CPPFLAGS) $(OTF2_CPPFLAGS)
lib_libcore_la_SOURCES = \
    lib/base/address_map.c lib/base/address_map.h lib/base/buffer.c lib/base/buffer.h \
    lib/base/checks.h lib/base/clock.c lib/base/clock.h lib/base/compiler.h lib/base/environment.c lib/base/environment.h \
    lib/base/files.c \
    lib/base/files.h lib/base/fortran_string.c lib/base/fortran_string.h lib/base/hash.c \
    lib/base/hash.h lib/base/machine.c lib/base/machine.h lib/base/map.c lib/base/map.h \
    lib/base/pages.c lib/base/pages.h lib/base/process.c lib/base/process.h lib/base/text.c \
    lib/base/text.h lib/base/utf8.c lib/base/utf8.h lib/base/varint.h

lib_libcore_la_SOURCES += \
    lib/host/copies.c lib/host/copies.h lib/host/deadline.c lib/host/deadline.h \
    lib/host/descriptors.c lib/host/descriptors.h lib/host/floating_point.h lib/host/guard.c \
    lib/host/guard.h lib/host/handlers.c lib/host/handlers.h lib/host/imports.c lib/host/imports.h \
    lib/host/library_copy.c lib/host/library_copy.h lib/host/loader.c lib/host/loader.h \
    lib/host/mappings.c lib/host/mappings.h lib/host/private_libraries.c \
    lib/host/private_libraries.h lib/host/program_notes.c lib/host/program_notes.h \
    lib/host/stacks.c lib/host/stacks.h

lib_libcore_la_SOURCES += \
    lib/job/batch.c lib/job/batch.h lib/job/crew.c lib/job/crew.h lib/job/followed.c \
    lib/job/followed.h lib/job/launch.c \
    lib/job/launch.h lib/job/notice.c lib/job/notice.h lib/job/rank_list.c lib/job/rank_list.h \
    lib/job/settings.c lib/job/settings.h

lib_libcore_la_SOURCES += \
    lib/journal/block.h lib/journal/entry.h \
    lib/journal/file.c lib/journal/file.h lib/journal/file_system.c \
    lib/journal/file_system.h lib/journal/format.h lib/journal/journal.c lib/journal/journal.h \
    lib/journal/log.c lib/journal/log.h lib/journal/log_reader.c lib/journal/log_reader.h \
    lib/journal/members.c lib/journal/members.h lib/journal/mirror.c lib/journal/mirror.h \
    lib/journal/paradigms.h lib/journal/records.c lib/journal/records.def lib/journal/records.h \
    lib/journal/samples.c lib/journal/samples.h \
    lib/journal/ring.h lib/journal/room.c lib/journal/room.h lib/journal/sink.c lib/journal/sink.h \
    lib/journal/snapshot.c lib/journal/snapshot.h lib/journal/stream.c lib/journal/stream.h \
    lib/journal/stream_reader.c lib/journal/stream_reader.h lib/journal/window.c \
    lib/journal/window.h lib/journal/window_copy.c lib/journal/window_copy.h

lib_libcore_la_SOURCES += \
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

lib_libcore_la_SOURCES += \
    lib/folder/folder.c lib/folder/folder.h lib/folder/marks.h lib/folder/output.c \
    lib/folder/output.h lib/folder/ownership.c lib/folder/ownership.h

lib_libcore_la_SOURCES += \
    lib/replay/blocks.c lib/replay/blocks.h lib/replay/checkpoint.h lib/replay/constructs.c \
    lib/replay/constructs.h lib/replay/consumer.h lib/replay/edits.h lib/replay/foresight.c \
    lib/replay/foresight.h lib/replay/gap.c lib/replay/gap.h lib/replay/lookup.c \
    lib/replay/lookup.h lib/replay/nesting.c lib/replay/nesting.h lib/replay/process_log.c \
    lib/replay/process_log.h lib/replay/replay.c lib/replay/replay.h lib/replay/saved_state.c \
    lib/replay/saved_state.h lib/replay/state.h lib/replay/teams.c lib/replay/teams.h

lib_libcore_la_SOURCES += \
    lib/otf2/anchor.c lib/otf2/anchor.h lib/otf2/archive.c lib/otf2/archive.h lib/otf2/clocks.c \
    lib/otf2/clocks.h lib/otf2/common_gap.c lib/otf2/common_gap.h lib/otf2/crew_callbacks.c \
    lib/otf2/crew_callbacks.h lib/otf2/definitions.c lib/otf2/definitions.h \
    lib/otf2/event_writer.c lib/otf2/event_writer.h lib/otf2/file_modes.h \
    lib/otf2/global_definitions.c \
    lib/otf2/global_definitions.h lib/otf2/job.h \
    lib/otf2/local_definitions.c lib/otf2/local_definitions.h \
    lib/otf2/location.c lib/otf2/location.h lib/otf2/losses.c lib/otf2/losses.h lib/otf2/plan.c \
    lib/otf2/plan.h lib/otf2/process.c lib/otf2/process.h lib/otf2/profile_writer.c \
    lib/otf2/profile_writer.h lib/otf2/retirement.c lib/otf2/roots.c lib/otf2/roots.h \
    lib/otf2/unify.c lib/otf2/unify.h lib/otf2/used_ids.c lib/otf2/used_ids.h lib/otf2/writer.c \
    lib/otf2/writer.h lib/otf2/code_names.c lib/otf2/code_names.h lib/otf2/contexts.c \
    lib/otf2/contexts.h lib/otf2/samples.c lib/otf2/samples.h

lib_libcore_la_SOURCES += \
    lib/profile/file_totals.c lib/profile/file_totals.h \
    lib/profile/fold.c lib/profile/fold.h lib/profile/format.h lib/profile/ledger.c \
    lib/profile/keyed_ledger.c lib/profile/keyed_ledger.h \
    lib/profile/ledger.h lib/profile/saved_fold.c lib/profile/saved_fold.h lib/profile/section.c \
    lib/profile/section.h lib/profile/sequences.c lib/profile/sequences.h lib/profile/shape.c \
    lib/profile/shape.h lib/profile/traffic.c lib/profile/traffic.h lib/profile/whole.c \
    lib/profile/whole.h

lib_libcore_la_SOURCES += \
    lib/pairing/channels.c lib/pairing/channels.h lib/pairing/claims.c lib/pairing/claims.h \
    lib/pairing/exchanges.c lib/pairing/exchanges.h

lib_libcore_la_SOURCES += \
    lib/status/causes.c lib/status/causes.h lib/status/diagnosis.c lib/status/diagnosis.h \
    lib/status/survey.c lib/status/survey.h lib/status/wording.c lib/status/wording.h

lib_libcore_la_SOURCES += \
    lib/record/adapter.c lib/record/adapter.h lib/record/clock_sync.c lib/record/clock_sync.h \
    lib/record/counter_definitions.c lib/record/counter_definitions.h lib/record/destination.c \
    lib/record/destination.h lib/record/digest.c lib/record/digest.h lib/record/epoch.c \
    lib/record/epoch.h lib/record/exit.c lib/record/facts.c lib/record/facts.h lib/record/filter.c \
    lib/record/filter.h lib/record/filter_file.c lib/record/filter_file.h lib/record/finish.c \
    lib/record/finish.h lib/record/idle_streams.c lib/record/idle_streams.h lib/record/orphans.c \
    lib/record/orphans.h lib/record/patterns.c lib/record/patterns.h lib/record/polls.c \
    lib/record/polls.h lib/record/readings.c lib/record/readings.h lib/record/record.c \
    lib/record/record.h lib/record/recorder.c lib/record/recorder.h lib/record/recorder_state.h \
    lib/record/regions.c lib/record/regions.h lib/record/registry.c lib/record/registry.h \
    lib/record/sampling.c lib/record/sampling.h \
    lib/record/session.c lib/record/session.h lib/record/thread_names.c lib/record/thread_names.h

lib_libcore_la_SOURCES += \
    lib/sampler/account.c lib/sampler/account.h lib/sampler/images.c lib/sampler/images.h \
    lib/sampler/open_regions.c lib/sampler/open_regions.h lib/sampler/ring.c lib/sampler/ring.h \
    lib/sampler/sampler.c lib/sampler/sampler.h lib/sampler/threads.c lib/sampler/threads.h \
    lib/sampler/tree.c lib/sampler/tree.h lib/sampler/unwinder.c lib/sampler/unwinder.h

lib_libcore_la_SOURCES += \
    lib/symbols/code_address.h lib/symbols/libdw.c lib/symbols/libdw.h \
    lib/symbols/binary.c lib/symbols/binary.h lib/symbols/debug_info.c lib/symbols/debug_info.h \
    lib/symbols/demangle.c lib/symbols/demangle.h lib/symbols/elf_file.c lib/symbols/elf_file.h \
    lib/symbols/machine_code.c lib/symbols/machine_code.h lib/symbols/modules.c \
    lib/symbols/modules.h

lib_libapi_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_libapi_la_SOURCES = \
    lib/api/annotations.c lib/api/binding.c lib/api/control.c lib/api/regions.c lib/api/regions.h \
    lib/api/rewind.c

lib_libadapters_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_libadapters_la_SOURCES = \
    lib/adapters/fortran/entries.c lib/adapters/functions/hooks.c lib/adapters/functions/known.c \
    lib/adapters/functions/known.h lib/adapters/functions/throttle.c \
    lib/adapters/functions/throttle.h lib/adapters/openmp/frames.c lib/adapters/openmp/frames.h \
    lib/adapters/openmp/locks.c lib/adapters/openmp/locks.h lib/adapters/openmp/ompt.h \
    lib/adapters/openmp/places.c lib/adapters/openmp/places.h lib/adapters/openmp/runtimes.c \
    lib/adapters/openmp/runtimes.h lib/adapters/openmp/teams.c lib/adapters/openmp/teams.h \
    lib/adapters/openmp/tool.c lib/adapters/openmp/work.c lib/adapters/openmp/work.h \
    lib/adapters/papi_hl/high_level.c

# The module holds only interfaces, so its object file is not needed.
if HAVE_FORTRAN
nodist_include_HEADERS = papitrace.mod
BUILT_SOURCES += papitrace.mod
CLEANFILES += papitrace.mod
papitrace.mod: include/papitrace.f90
	$(AM_V_GEN)$(FC) $(FCFLAGS) -c $(srcdir)/include/papitrace.f90 -o module.o && \
	    rm module.o && touch $@
endif

MPI_GENERATOR = lib/adapters/mpi/calls.txt lib/adapters/mpi/call_table.py \
    lib/adapters/mpi/generate.py
MPI_WRAPPERS = lib/adapters/mpi/call_list.h lib/adapters/mpi/wrappers_c.c \
    lib/adapters/mpi/wrappers_fortran.c
MPI_GENERATED = $(MPI_WRAPPERS) lib/adapters/mpi_entry/stubs.c
EXTRA_DIST += lib/exports.map $(MPI_GENERATOR) lib/adapters/mpi/adapter.mk \
    lib/adapters/mpi/crew_module.c lib/adapters/mpi/probe
MAINTAINERCLEANFILES += $(MPI_GENERATED)

$(MPI_GENERATED): $(MPI_GENERATOR)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(PYTHON) -B $(srcdir)/lib/adapters/mpi/generate.py \
	    $(srcdir)/lib/adapters/mpi/calls.txt $@ > $@.part && mv $@.part $@

# A module inlines the library's headers, so it fits only a build whose headers have the same sum.
STAMP = lib/adapters/mpi_entry/stamp.h
STAMPED = $(filter %.h %.def,$(lib_libcore_la_SOURCES) $(MPI_ENTRY_SOURCES))
BUILT_SOURCES += $(STAMP)
CLEANFILES += $(STAMP)
$(STAMP): $(STAMPED)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	    echo "#define BUILD_STAMP \"$$(cat $^ | cksum | tr ' ' -)\"" > $@

MPI_ADAPTER_SOURCES = $(MPI_WRAPPERS) \
    lib/adapters/mpi/arguments.c lib/adapters/mpi/arguments.h lib/adapters/mpi/awaiting.c \
    lib/adapters/mpi/awaiting.h lib/adapters/mpi/call.c \
    lib/adapters/mpi/call.h lib/adapters/mpi/chain.c lib/adapters/mpi/chain.h \
    lib/adapters/mpi/collectives.c lib/adapters/mpi/collectives.h lib/adapters/mpi/comms.c \
    lib/adapters/mpi/spinning.h \
    lib/adapters/mpi/comms.h lib/adapters/mpi/completion.c lib/adapters/mpi/completion.h \
    lib/adapters/mpi/fortran.c lib/adapters/mpi/fortran.h lib/adapters/mpi/groups.c \
    lib/adapters/mpi/groups.h lib/adapters/mpi/hooks.h lib/adapters/mpi/io.c \
    lib/adapters/mpi/io.h lib/adapters/mpi/lifecycle.c lib/adapters/mpi/lifecycle.h \
    lib/adapters/mpi/messages.c lib/adapters/mpi/messages.h lib/adapters/mpi/mpi_crew.c \
    lib/adapters/mpi/mpi_crew.h lib/adapters/mpi/objects.c lib/adapters/mpi/objects.h \
    lib/adapters/mpi/requests.c lib/adapters/mpi/requests.h lib/adapters/mpi/rma.c \
    lib/adapters/mpi/rma.h

MPI_ENTRY_SOURCES = \
    lib/adapters/mpi_entry/call_sites.c lib/adapters/mpi_entry/call_sites.h \
    lib/adapters/mpi_entry/family.h lib/adapters/mpi_entry/inner.def \
    lib/adapters/mpi_entry/inner_names.h lib/adapters/mpi_entry/loaded.c \
    lib/adapters/mpi_entry/loaded.h lib/adapters/mpi_entry/progress.c \
    lib/adapters/mpi_entry/progress.h

# The shared library has stubs, which load an adapter. The static one holds the adapter for MPICC.
if HAVE_MPI
BUILT_SOURCES += $(MPI_GENERATED)
PARTS += lib/libmpi_entry.la
lib_libmpi_entry_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_libmpi_entry_la_SOURCES = $(MPI_ENTRY_SOURCES)

if ENABLE_SHARED
SHARED_PARTS = lib/libmpi_stubs.la
lib_libmpi_stubs_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_libmpi_stubs_la_SOURCES = lib/adapters/mpi_entry/stubs.c \
    lib/adapters/mpi_entry/binder.c lib/adapters/mpi_entry/binder.h \
    lib/adapters/mpi_entry/catalog.c lib/adapters/mpi_entry/catalog.h

adapterdir = $(libdir)/papitrace/mpi
BUILT_ADAPTERS = lib/.libs/papitrace/mpi
ALL_LOCAL += mpi-adapters
INSTALL_LOCAL += install-mpi-adapters
UNINSTALLED_FOLDERS += '$(DESTDIR)$(adapterdir)'
CLEANED_FOLDERS += lib/adapters/modules

COMMANDS += mpi-adapters install-mpi-adapters
mpi-adapters: lib/libpapitrace.la $(MPI_WRAPPERS) $(STAMP)
	@for wrapper in $(MPI_ADAPTERS); do \
	    [ ! -d "$$wrapper" ] || wrapper=$$wrapper/bin/mpicc; \
	    CC='$(CC) $(CPPFLAGS)' LDFLAGS='$(LDFLAGS)' OBJDUMP='$(OBJDUMP)' $(MAKE) -s --no-print-directory \
	        -f $(srcdir)/lib/adapters/mpi/adapter.mk MPICC="$$wrapper" srcdir='$(srcdir)' \
	        FOLDER=$(BUILT_ADAPTERS) SOURCES='$(MPI_ADAPTER_SOURCES)' \
	        COMPILE='$(CC) -I. $(AM_CPPFLAGS) $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS)' \
	        LINK='$(CC) -shared $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS)' || exit; \
	done

install-mpi-adapters: mpi-adapters
	$(MKDIR_P) '$(DESTDIR)$(adapterdir)'
	$(INSTALL_PROGRAM) $(BUILT_ADAPTERS)/*.so '$(DESTDIR)$(adapterdir)'
	$(INSTALL_DATA) $(BUILT_ADAPTERS)/*.facts '$(DESTDIR)$(adapterdir)'
endif

if ENABLE_STATIC
STATIC_PARTS = lib/libmpi_static.la
lib_libmpi_static_la_CFLAGS = $(LIBRARY_CFLAGS) -fexceptions $(MPI_CPPFLAGS) $(MPI_FEATURES)
lib_libmpi_static_la_SOURCES = $(MPI_ADAPTER_SOURCES) lib/adapters/mpi/static_link.c
endif
endif

if ENABLE_SHARED
lib_LTLIBRARIES = lib/libpapitrace.la
PAPITRACE_LINK = lib/libpapitrace.la

# -z now keeps lazy binding out of the measured regions. -z nodelete keeps the code mapped after a
# dlclose, since threads still run our destructor when they end.
lib_libpapitrace_la_SOURCES = lib/adapters/mpi_entry/inner.c
lib_libpapitrace_la_CFLAGS = $(LIBRARY_CFLAGS)
lib_libpapitrace_la_LIBADD = $(PARTS) $(SHARED_PARTS) $(OTF2_LIBS)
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
lib/papitrace.o: $(PARTS) $(STATIC_PARTS)
	$(AM_V_GEN)$(CC) $(PARTIAL_LINK_FLAGS) -r -nostdlib -Wl,--force-group-allocation \
	    -o $@.part -Wl,--whole-archive $(^:lib/%.la=lib/.libs/%.a) -Wl,--no-whole-archive && \
	    $(OBJCOPY) --localize-hidden $@.part && mv $@.part $@
endif
