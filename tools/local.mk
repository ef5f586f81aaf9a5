bin_PROGRAMS = tools/papitrace
tools_papitrace_CPPFLAGS = $(AM_CPPFLAGS) $(OTF2_CPPFLAGS) $(PAPI_CPPFLAGS) $(TOOL_PATHS)
tools_papitrace_LDADD = lib/librecord.la lib/libarchive.la lib/libcounters.la lib/libjournal.la lib/libbase.la \
    $(OTF2_LIBS)
tools_papitrace_SOURCES = \
    tools/command.h tools/doctor.c tools/events.c tools/installation.c tools/installation.h \
    tools/main.c tools/run.c

TOOL_PATHS = -DLIBDIR='"$(libdir)"' \
    -DLIBDIR_FROM_BINDIR="\"$$(realpath -sm --relative-to='$(bindir)' '$(libdir)')\""
