# The module that stands in for the C library's file calls. It is no part of the library, so that
# only a program under papitrace run has them replaced.
if ENABLE_SHARED
noinst_LTLIBRARIES += lib/libio.la
lib_libio_la_CFLAGS = $(LIBRARY_CFLAGS) -include $(srcdir)/lib/adapters/mpi_entry/inner_names.h
lib_libio_la_SOURCES = \
    lib/adapters/io/calls.c lib/adapters/io/calls.h lib/adapters/io/descriptors.c \
    lib/adapters/io/descriptors.h lib/adapters/io/events.c lib/adapters/io/events.h \
    lib/adapters/io/handles.c lib/adapters/io/handles.h lib/adapters/io/posix.c \
    lib/adapters/io/runs.c lib/adapters/io/runs.h lib/adapters/io/stand_in.c \
    lib/adapters/io/stand_in.h lib/adapters/io/stdio_files.c lib/adapters/io/stdio_reading.c \
    lib/adapters/io/stdio_writing.c lib/adapters/io/streams.h

IO_MODULE = lib/.libs/papitrace/libpapitrace-io.so
ALL_LOCAL += $(IO_MODULE)
INSTALL_LOCAL += install-io-module
UNINSTALLED_FOLDERS += '$(DESTDIR)$(libdir)/papitrace/libpapitrace-io.so'
COMMANDS += install-io-module

# Lazy binding would take more than a small stack has.
$(IO_MODULE): lib/libio.la lib/libpapitrace.la
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) -shared $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) \
	    -Wl,--whole-archive lib/.libs/libio.a -Wl,--no-whole-archive -Llib/.libs -lpapitrace \
	    $(LIBS) -Wl,-z,now,-Bsymbolic-functions -Wl,-rpath,'$$ORIGIN/..' -o $@.part && mv $@.part $@

install-io-module: $(IO_MODULE)
	$(MKDIR_P) '$(DESTDIR)$(libdir)/papitrace'
	$(INSTALL_PROGRAM) $(IO_MODULE) '$(DESTDIR)$(libdir)/papitrace'
endif
