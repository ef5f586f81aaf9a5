bin_PROGRAMS = tools/papitrace
tools_papitrace_CPPFLAGS = $(AM_CPPFLAGS) $(OTF2_CPPFLAGS) $(PAPI_CPPFLAGS) $(MPI_CPPFLAGS) $(TOOL_PATHS)
tools_papitrace_LDADD = lib/libsymbols.la $(CORE) $(OTF2_LIBS) $(MPI_LIBS) -lm
tools_papitrace_SOURCES = \
    tools/command.h tools/diff.c tools/events.c tools/installation.c tools/installation.h \
    tools/json.c tools/json.h tools/main.c tools/probe.c tools/probe.h tools/run.c \
    tools/support.c tools/support.h

tools_papitrace_SOURCES += \
    tools/doctor/counting.c tools/doctor/counting.h tools/doctor/doctor.c tools/doctor/verdict.c \
    tools/doctor/verdict.h tools/doctor/verify.c tools/doctor/verify.h

tools_papitrace_SOURCES += \
    tools/finish/crew.c tools/finish/crew.h tools/finish/encode.c tools/finish/encode.h \
    tools/finish/finish.c tools/finish/places.c tools/finish/places.h tools/finish/runs.c \
    tools/finish/runs.h

tools_papitrace_SOURCES += \
    tools/analysis/analysis.c tools/analysis/analysis.h tools/analysis/communication.c \
    tools/analysis/communication.h tools/analysis/selection.c tools/analysis/selection.h \
    tools/analysis/sorter.c tools/analysis/sorter.h tools/analysis/trace.c \
    tools/analysis/trace.h tools/analysis/trace_definitions.c tools/analysis/trace_definitions.h \
    tools/analysis/walk.c tools/analysis/walk.h

tools_papitrace_SOURCES += \
    tools/report/as_data.c tools/report/as_filter.c tools/report/as_text.c \
    tools/report/coverage.c tools/report/coverage.h tools/report/derived.c \
    tools/report/derived.h tools/report/findings.c \
    tools/report/findings.h tools/report/formats.h tools/report/instrumented.c \
    tools/report/instrumented.h tools/report/report.c

tools_papitrace_SOURCES += \
    tools/export/export.c tools/export/formats.h tools/export/papi_hl.c tools/export/perfetto.c

tools_papitrace_SOURCES += \
    tools/view/timeline.c tools/view/timeline.h tools/view/view.c

PAGE_FILES = tools/view/page.html tools/view/page.css tools/view/page.js tools/view/timeline.js
EXTRA_DIST += $(PAGE_FILES)
tools/view/papitrace-view.$(OBJEXT): $(PAGE_FILES)

TOOL_PATHS = -DPAGE_DIRECTORY='"$(srcdir)/tools/view"' -DLIBDIR='"$(libdir)"' \
    -DLIBDIR_FROM_BINDIR="\"$$(realpath -sm --relative-to='$(bindir)' '$(libdir)')\""

if HAVE_MPI
tools_papitrace_SOURCES += lib/mpi/mpi_team.c
endif
