PACKAGE_FILES = __init__.py __main__.py _native.pyi _papi.pyi _launch.py _regions.py _tables.py \
    _workers.py config.py coverage.py papi.py profiler.py py.typed
EXTRA_DIST += pyproject.toml python/build_backend.py python/native python/papitrace

# The package is put together in stage/papitrace, from where tests, make install and pip take it.
if HAVE_PYTHON
EXTENSIONS = stage/papitrace/_native$(PYTHON_SUFFIX) stage/papitrace/_papi$(PYTHON_SUFFIX)
EXTENSION_LINK = $(MKDIR_P) stage/papitrace && $(CC) -shared -fPIC -fvisibility=hidden -fno-plt \
    $(AM_CFLAGS) $(CFLAGS) $(CPPFLAGS) -I$(srcdir)/include -isystem $(PYTHON_INCLUDE) $(LDFLAGS) -o $@
NATIVE_FILES = python/native/module.c python/native/profiler.c python/native/native.h

stage/papitrace/_native$(PYTHON_SUFFIX): $(NATIVE_FILES) lib/libpapitrace.la
	$(AM_V_GEN)$(EXTENSION_LINK) $(srcdir)/python/native/module.c \
	    $(srcdir)/python/native/profiler.c -Llib/.libs -lpapitrace \
	    -Wl,-rpath,'$$ORIGIN:$$ORIGIN/../../lib/.libs:$$ORIGIN/../../..:$(libdir)'

stage/papitrace/_papi$(PYTHON_SUFFIX): python/native/papi.c
	$(AM_V_GEN)$(EXTENSION_LINK) $(PAPI_CPPFLAGS) $(srcdir)/python/native/papi.c \
	    -L$(PAPI_LIBDIR) -lpapi -Wl,-rpath,$(PAPI_LIBDIR)

ALL_LOCAL += python-package
INSTALL_LOCAL += install-python-package
UNINSTALLED_FOLDERS += '$(DESTDIR)$(packagedir)'
CLEANED_FOLDERS += stage

COMMANDS += python-package install-python-package
python-package: $(EXTENSIONS)
	@for file in $(PACKAGE_FILES); do \
	    cmp -s $(srcdir)/python/papitrace/$$file stage/papitrace/$$file || \
	    cp -f $(srcdir)/python/papitrace/$$file stage/papitrace; \
	done

install-python-package: python-package
	$(MKDIR_P) '$(DESTDIR)$(packagedir)'
	for file in $(PACKAGE_FILES); do $(INSTALL_DATA) stage/papitrace/$$file '$(DESTDIR)$(packagedir)'; done
	$(INSTALL_PROGRAM) $(EXTENSIONS) '$(DESTDIR)$(packagedir)'
endif
