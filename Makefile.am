# One Makefile builds everything; each folder lists its own targets in a local.mk.
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include config.h -I$(srcdir)/include -iquote lib -iquote $(srcdir)/lib
# The padding is for every object: with -flto, GCC drops all assembler options if any two differ.
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS) $(JUMP_PADDING_CFLAGS)
AM_LIBTOOLFLAGS = --tag=disable-static
ARFLAGS = cr

include_HEADERS = include/papitrace.h include/papitrace.hpp include/papitrace_binding.h \
    include/papitrace.f90
dist_doc_DATA = README.md CONTRIBUTING.md LICENSE

BUILT_SOURCES =
CLEANFILES =
MAINTAINERCLEANFILES =
EXTRA_DIST = scripts
EXTRA_PROGRAMS =
check_PROGRAMS =
TESTS =
COMMANDS =
ALL_LOCAL =
INSTALL_LOCAL =
UNINSTALLED_FOLDERS =
CLEANED_FOLDERS =

include lib/local.mk
include tools/local.mk
include lib/adapters/annotations.mk
include lib/adapters/io/local.mk
include python/local.mk
include examples/local.mk
include tests/local.mk
include bench/local.mk
include packaging/local.mk
include doc/local.mk

.PHONY: $(COMMANDS)
all-local: $(ALL_LOCAL)
install-exec-local: $(INSTALL_LOCAL)
uninstall-local:
	rm -rf $(UNINSTALLED_FOLDERS)
clean-local:
	rm -rf $(CLEANED_FOLDERS)

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
