# Builds the adapter for one MPI, as a module that links none. lib/local.mk runs this once for each
# MPICC, from the top of the build tree, and gives it the variables that are not set here.
WORK = lib/adapters/modules/$(subst /,_,$(MPICC))
-include $(WORK)/facts
STEM = $(FOLDER)/$(MPI_NAME)
COMPILE_MODULE = $(COMPILE) -fPIC -fvisibility=hidden -fno-plt -fexceptions $(MPI_CPPFLAGS) $(MPI_FEATURES)
OBJECTS = $(patsubst lib/adapters/mpi/%.c,$(WORK)/%.o,$(filter %.c,$(SOURCES)))
VPATH = $(srcdir)

$(STEM).facts: $(WORK)/facts $(STEM).so $(STEM)-crew.so lib/adapters/mpi_entry/stamp.h
	@{ cat $<; sed 's/.*"\(.*\)"/STAMP=\1/' lib/adapters/mpi_entry/stamp.h; } >$@

$(WORK)/facts: $(srcdir)/lib/adapters/mpi/probe
	@mkdir -p $(WORK)
	@$< '$(MPICC)' >$@.part || { echo "$(MPICC) does not give a working MPI 3" >&2; exit 1; }
	@mv $@.part $@

$(WORK)/%.o: lib/adapters/mpi/%.c $(WORK)/facts
	@$(COMPILE_MODULE) -include $(srcdir)/lib/adapters/mpi_entry/inner_names.h -MMD -MP -c $< -o $@

# The first link, which is thrown away, proves that inner.def lists all that the module needs.
$(STEM).so: $(OBJECTS)
	@echo "  ADAPTER  $(MPI_NAME)"
	@mkdir -p $(FOLDER)
	@$(LINK) $^ -Llib/.libs -lpapitrace $(MPI_LIBS) -Wl,--no-undefined,--allow-shlib-undefined -o $@.part
	@$(LINK) $^ -Llib/.libs -lpapitrace -Wl,-z,now -o $@.part && mv $@.part $@

$(STEM)-crew.so: $(WORK)/crew_module.o $(WORK)/mpi_crew.o
	@mkdir -p $(FOLDER)
	@$(LINK) $^ -o $@

-include $(wildcard $(WORK)/*.d)
