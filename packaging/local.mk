# How other build systems, shells and module systems find an installation.
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = packaging/made/papitrace.pc packaging/made/papitrace-scorep.pc
cmakedir = $(libdir)/cmake/papitrace
cmake_DATA = packaging/made/papitraceConfig.cmake packaging/made/papitraceConfigVersion.cmake
modulefiledir = $(datadir)/modulefiles/papitrace
modulefile_DATA = packaging/made/$(VERSION)
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = packaging/bash/papitrace

CLEANFILES += $(pkgconfig_DATA) $(cmake_DATA) $(modulefile_DATA)
EXTRA_DIST += packaging/papitrace.pc.in packaging/papitrace-scorep.pc.in \
    packaging/papitraceConfig.cmake.in \
    packaging/papitraceConfigVersion.cmake.in packaging/modulefile.in packaging/spack \
    packaging/abi.xml packaging/abi-suppressions

if ENABLE_SHARED
# The linker would drop the library from a program that only the wrappers or hooks are to trace.
PUBLIC_LIBS = -Wl,-rpath,$${libdir} -Wl,--push-state,--no-as-needed,-lpapitrace,--pop-state \
    -lpapitrace
else
PUBLIC_LIBS = -lpapitrace $(STATIC_LIBS)
endif
# pkg-config drops a folder that is in CPATH, where no Fortran compiler looks. So the module has a
# second home.
if HAVE_FORTRAN
fortrandir = $(libdir)/papitrace
nodist_fortran_DATA = papitrace.mod
FORTRAN_CFLAGS = -I$${libdir}/papitrace
endif
if HAVE_PYTHON
PYTHON_PATH = $(packagedir:/papitrace=)
endif

FILL_IN = $(AM_V_GEN)$(MKDIR_P) packaging/made && \
    below() { [ -z "$$2" ] || realpath -sm --relative-to="$$1" "$$2"; } && sed \
    -e 's|%VERSION%|$(VERSION)|; s|%PREFIX%|$(prefix)|; s|%FORTRAN_CFLAGS%|$(FORTRAN_CFLAGS)|' \
    -e 's|%PUBLIC_LIBS%|$(PUBLIC_LIBS)|; s|%STATIC_LIBS%|$(STATIC_LIBS)|' \
    -e "s|%PREFIX_TO_BINDIR%|$$(below '$(prefix)' '$(bindir)')|" \
    -e "s|%PREFIX_TO_LIBDIR%|$$(below '$(prefix)' '$(libdir)')|" \
    -e "s|%PREFIX_TO_INCLUDEDIR%|$$(below '$(prefix)' '$(includedir)')|" \
    -e "s|%PREFIX_TO_MANDIR%|$$(below '$(prefix)' '$(mandir)')|" \
    -e "s|%PREFIX_TO_PYTHON_PATH%|$$(below '$(prefix)' '$(PYTHON_PATH)')|" \
    -e "s|%MODULEFILEDIR_TO_PREFIX%|$$(below '$(modulefiledir)' '$(prefix)')|" \
    -e "s|%LIBDIR_TO_PREFIX%|$$(below '$(libdir)' '$(prefix)')|" $< > $@

packaging/made/%: packaging/%.in Makefile
	$(FILL_IN)
packaging/made/$(VERSION): packaging/modulefile.in Makefile
	$(FILL_IN)

# A recipe cannot hold the checksum of the tarball that it is in. So this makes a repository for Spack,
# with the tarball and a recipe that has its place and checksum.
SPACK_REPOSITORY = spack/spack_repo/papitrace
SPACK_PACKAGE = $(SPACK_REPOSITORY)/packages/papitrace
CLEANED_FOLDERS += spack
COMMANDS += spack-repo
spack-repo: dist
	$(MKDIR_P) $(SPACK_PACKAGE) && cp $(distdir).tar.gz $(SPACK_PACKAGE)
	printf 'repo:\n  namespace: papitrace\n  api: v2.0\n' > $(SPACK_REPOSITORY)/repo.yaml
	sed "s/%VERSION%/$(VERSION)/; s/%SHA256%/$$(sha256sum < $(distdir).tar.gz | cut -c 1-64)/" \
	    $(srcdir)/packaging/spack/package.py > $(SPACK_PACKAGE)/package.py
	@echo "Next: spack repo add $$PWD/$(SPACK_REPOSITORY) && spack install papitrace"

# The tests compare each build with this record of the interface.
COMMANDS += abi-update
abi-update: all
	abidw --suppressions $(srcdir)/packaging/abi-suppressions --exported-interfaces-only \
	    --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --no-architecture \
	    --short-locs --type-id-style hash --out-file $(srcdir)/packaging/abi.xml \
	    lib/.libs/libpapitrace.so
