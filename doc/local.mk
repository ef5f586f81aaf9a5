manualdir = $(docdir)/doc
dist_manual_DATA = doc/archive.md doc/counters.md doc/install.md doc/journal.md doc/regions.md \
    doc/settings.md doc/mpi.md doc/fortran.md doc/recovery.md doc/analysis.md \
    doc/functions.md doc/openmp.md doc/python.md doc/performance.md doc/view.png
dist_man_MANS = doc/papitrace.1
