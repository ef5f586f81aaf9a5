lib_libcore_la_SOURCES += lib/record/own_cost.c lib/record/own_cost.h


lib_libadapters_la_SOURCES += lib/adapters/fortran/scorep.c \
    lib/adapters/functions/counting_cost.c lib/adapters/functions/counting_cost.h \
    lib/adapters/kokkos/labels.c lib/adapters/kokkos/labels.h lib/adapters/kokkos/tool.c \
    lib/adapters/nvtx/injection.c lib/adapters/nvtx/interface.h lib/adapters/nvtx/names.c \
    lib/adapters/nvtx/names.h lib/adapters/nvtx/ranges.c lib/adapters/nvtx/ranges.h

# They lie in a folder of ours, so that they never hide those of a real Score-P.
scorepincludedir = $(includedir)/papitrace/scorep
scorepinclude_HEADERS = include/scorep/SCOREP_User.h include/scorep/SCOREP_User.inc
