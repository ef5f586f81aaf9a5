manualdir = $(docdir)/doc
dist_manual_DATA = doc/archive.md doc/counters.md doc/install.md doc/journal.md doc/regions.md \
    doc/settings.md doc/mpi.md doc/fortran.md doc/recovery.md doc/analysis.md \
    doc/functions.md doc/openmp.md doc/python.md doc/performance.md doc/internals.md \
    doc/administration.md doc/budget.md doc/profile.md doc/sampling.md doc/status.md \
    doc/annotations.md doc/batch.md doc/concurrency.md doc/io.md doc/waits.md \
    doc/limits.md doc/migrating.md doc/troubleshooting.md doc/tutorial.md \
    doc/view.md doc/view.png doc/peers.svg
dist_man_MANS = doc/papitrace.1 doc/papitrace.3

# Each function in the page's NAME section gets a link to it.
MAN_LINKS = $$(sed -n '/^.SH NAME/,/^.SH LIBRARY/p' $(srcdir)/doc/papitrace.3 | \
    grep -o 'papitrace_[a-z_]*')
install-data-hook:
	for name in $(MAN_LINKS); do ln -sf papitrace.3 '$(DESTDIR)$(man3dir)'/$$name.3; done
uninstall-hook:
	for name in $(MAN_LINKS); do rm -f '$(DESTDIR)$(man3dir)'/$$name.3; done

check_PROGRAMS += doc/record_table
COMMANDS += update-record-table
update-record-table: doc/record_table
	doc/record_table >doc/record-table.part && echo >>doc/record-table.part && \
	    sed -i -e '/^| Kind | Record |/,/^$$/{/^$$/r doc/record-table.part' -e 'd}' $(srcdir)/doc/journal.md
	rm doc/record-table.part
