bin_PROGRAMS = tools/papitrace
tools_papitrace_CPPFLAGS = $(AM_CPPFLAGS) -iquote $(srcdir)/tools $(OTF2_CPPFLAGS) \
    $(PAPI_CPPFLAGS) $(TOOL_PATHS)
tools_papitrace_LDADD = $(CORE) $(OTF2_LIBS) -lm
tools_papitrace_SOURCES = tools/main.c

tools_papitrace_SOURCES += \
    tools/common/command.c tools/common/command.h tools/common/csv.c tools/common/csv.h \
    tools/common/heap.c tools/common/heap.h tools/common/helpers.c tools/common/helpers.h \
    tools/common/installation.c tools/common/installation.h tools/common/json.c \
    tools/common/json.h tools/common/probe.c tools/common/probe.h tools/common/support.c \
    tools/common/support.h tools/common/terminal.c tools/common/terminal.h \
    tools/common/output_file.c tools/common/output_file.h tools/common/progress.c \
    tools/common/progress.h

tools_papitrace_SOURCES += \
    tools/analysis/history.c tools/analysis/history.h tools/analysis/analysis.c \
    tools/analysis/analysis.h tools/analysis/anchors.c tools/analysis/anchors.h \
    tools/analysis/call_sites.c tools/analysis/call_sites.h tools/analysis/causes.c \
    tools/analysis/causes.h tools/analysis/communication.c tools/analysis/communication.h \
    tools/analysis/course.c tools/analysis/course.h tools/analysis/critical_path.c \
    tools/analysis/critical_path.h tools/analysis/crowding.c tools/analysis/crowding.h \
    tools/analysis/ends.c tools/analysis/ends.h tools/analysis/file_events.c \
    tools/analysis/file_events.h tools/analysis/file_usage.c tools/analysis/file_usage.h \
    tools/analysis/folding.c tools/analysis/folding.h \
    tools/analysis/hot_functions.c tools/analysis/hot_functions.h tools/analysis/matcher.c \
    tools/analysis/matcher.h tools/analysis/partial.c tools/analysis/partial.h \
    tools/analysis/pass.c tools/analysis/pass.h tools/analysis/profile_file.c \
    tools/analysis/profile_file.h tools/analysis/readers.c tools/analysis/readers.h \
    tools/analysis/samples.c tools/analysis/samples.h tools/analysis/scratch.c \
    tools/analysis/scratch.h tools/analysis/selection.c tools/analysis/selection.h \
    tools/analysis/sorter.c tools/analysis/sorter.h tools/analysis/stages.c tools/analysis/tape.c \
    tools/analysis/tape.h tools/analysis/teams.c tools/analysis/teams.h tools/analysis/totals.c \
    tools/analysis/totals.h tools/analysis/trace.c tools/analysis/trace.h \
    tools/analysis/trace_definitions.c tools/analysis/trace_definitions.h \
    tools/analysis/trace_file.c tools/analysis/trace_file.h tools/analysis/transfers.c \
    tools/analysis/transfers.h tools/analysis/waits.c tools/analysis/waits.h \
    tools/analysis/walk.c tools/analysis/walk.h

tools_papitrace_SOURCES += \
    tools/commands/diff.c tools/commands/events.c tools/commands/list.c tools/commands/run.c

tools_papitrace_SOURCES += \
    tools/commands/doctor/counting.c tools/commands/doctor/counting.h \
    tools/commands/doctor/doctor.c tools/commands/doctor/verdict.c \
    tools/commands/doctor/verdict.h tools/commands/doctor/verify.c tools/commands/doctor/verify.h

tools_papitrace_SOURCES += \
    tools/commands/export/export.c tools/commands/export/folded.c tools/commands/export/formats.h \
    tools/commands/export/papi_hl.c tools/commands/export/perfetto.c \
    tools/commands/export/tables.c

tools_papitrace_SOURCES += \
    tools/commands/finish/encode.c tools/commands/finish/encode.h tools/commands/finish/finish.c \
    tools/commands/finish/places.c tools/commands/finish/places.h tools/commands/finish/runs.c \
    tools/commands/finish/runs.h tools/commands/finish/liveness.c tools/commands/finish/liveness.h

tools_papitrace_SOURCES += \
    tools/commands/report/as_data.c tools/commands/report/as_filter.c \
    tools/commands/report/as_text.c tools/commands/report/call_sites.c \
    tools/commands/report/call_sites.h tools/commands/report/coverage.c \
    tools/commands/report/coverage.h tools/commands/report/delays.c \
    tools/commands/report/delays.h tools/commands/report/dependencies.c \
    tools/commands/report/dependencies.h tools/commands/report/derived.c \
    tools/commands/report/derived.h tools/commands/report/files.c tools/commands/report/files.h \
    tools/commands/report/findings.c tools/commands/report/findings.h \
    tools/commands/report/formats.h tools/commands/report/functions.c \
    tools/commands/report/functions.h tools/commands/report/instrumented.c \
    tools/commands/report/instrumented.h tools/commands/report/iterations.c \
    tools/commands/report/iterations.h tools/commands/report/overhead.c \
    tools/commands/report/overhead.h tools/commands/report/report.c \
    tools/commands/report/summary.c tools/commands/report/summary.h \
    tools/commands/report/whole_run.c tools/commands/report/whole_run.h \
    tools/commands/report/wording.c tools/commands/report/wording.h

tools_papitrace_SOURCES += \
    tools/commands/scaling/page.c tools/commands/scaling/page.h tools/commands/scaling/scaling.c \
    tools/commands/scaling/study.c tools/commands/scaling/study.h

tools_papitrace_SOURCES += \
    tools/commands/status/formats.c tools/commands/status/formats.h tools/commands/status/look.c \
    tools/commands/status/look.h tools/commands/status/status.c

tools_papitrace_SOURCES += \
    tools/commands/view/collect.c tools/commands/view/collect.h tools/commands/view/excerpt.c \
    tools/commands/view/excerpt.h tools/commands/view/index.c tools/commands/view/index.h \
    tools/commands/view/page.c tools/commands/view/page.h tools/commands/view/serve.c \
    tools/commands/view/serve.h tools/commands/view/view.c

include tools/commands/view/page/local.mk

TOOL_PATHS = -DPAGE_DIRECTORY='"$(srcdir)/tools/commands/view/page"' -DLIBDIR='"$(libdir)"' \
    -DLIBDIR_FROM_BINDIR="\"$$(realpath -sm --relative-to='$(bindir)' '$(libdir)')\""

tools_papitrace_SOURCES += lib/adapters/mpi_entry/catalog.c
