EXAMPLES = examples/hello examples/threads
examples_hello_LDFLAGS = -no-install
examples_hello_LDADD = $(PAPITRACE_LINK)
examples_threads_SOURCES = examples/threads.cpp
examples_threads_CXXFLAGS = -std=c++11 -pthread -Wall
examples_threads_LDFLAGS = -no-install
examples_threads_LDADD = $(PAPITRACE_LINK)

if HAVE_FORTRAN
EXAMPLES += examples/pendulum
examples_pendulum_SOURCES = examples/pendulum.f90
examples_pendulum_LDFLAGS = -no-install
examples_pendulum_LDADD = $(PAPITRACE_LINK)
examples/pendulum.$(OBJEXT): papitrace.mod
endif

if HAVE_MPI
EXAMPLES += examples/stencil
examples_stencil_CFLAGS = $(AM_CFLAGS) $(MPI_CPPFLAGS)
examples_stencil_LDFLAGS = -no-install
examples_stencil_LDADD = $(PAPITRACE_LINK) $(MPI_LIBS)
endif

check_PROGRAMS += $(EXAMPLES)
TESTS += $(EXAMPLES)

# The scenarios build the fractal, the hybrid ones and the project.
nobase_dist_doc_DATA = examples/hello.c examples/threads.cpp examples/pendulum.f90 \
    examples/stencil.c examples/fractal.c examples/hybrid.c examples/hybrid.f90 examples/project/Makefile \
    examples/project/CMakeLists.txt
