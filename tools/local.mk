bin_PROGRAMS = tools/papitrace
tools_papitrace_CPPFLAGS = $(AM_CPPFLAGS) $(OTF2_CPPFLAGS) $(PAPI_CPPFLAGS) $(MPI_CPPFLAGS) $(TOOL_PATHS)
tools_papitrace_LDADD = lib/librecord.la lib/libarchive.la lib/libcounters.la lib/libjournal.la lib/libbase.la \
    $(OTF2_LIBS) $(MPI_LIBS)
tools_papitrace_SOURCES = \
    tools/command.h tools/doctor.c tools/events.c tools/installation.c tools/installation.h \
    tools/main.c tools/run.c tools/support.c tools/support.h

tools_papitrace_SOURCES += \
    tools/finish/crew.c tools/finish/crew.h tools/finish/encode.c tools/finish/encode.h \
    tools/finish/finish.c tools/finish/places.c tools/finish/places.h tools/finish/runs.c \
    tools/finish/runs.h

TOOL_PATHS = -DLIBDIR='"$(libdir)"' \
    -DLIBDIR_FROM_BINDIR="\"$$(realpath -sm --relative-to='$(bindir)' '$(libdir)')\""

if HAVE_MPI
tools_papitrace_SOURCES += lib/mpi/mpi_team.c
endif
