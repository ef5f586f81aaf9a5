"""Legal MPI programs that stray from the usual path."""

import shutil

import pytest
from harness import BUILD, TOOL, needs_mpi, needs_shared, uninstrumented
from mpi_cases import assert_messages_as_delivered, run_case
from traces import Trace

pytestmark = needs_mpi
PROGRAM = "mpi_requests.c"
SHARED_OBJECT = ("-shared", "-fPIC")
needs_fortran = pytest.mark.skipif(
    not BUILD.fc or not shutil.which(BUILD.mpifc), reason="this MPI has no Fortran compiler"
)


def build(run, name, text, compiler=BUILD.mpicc, **options):
    (run.directory / name).write_text(text)
    return run.compiler.build(run.directory / name, compiler=compiler, **options)


def tags(trace, *kinds):
    return sorted(event.msg_tag for _, event in trace.of_kind(*kinds))


@pytest.mark.parametrize("case", ["buffered_restarts", "threads_connect"])
def test_messages(run, case):
    assert_messages_as_delivered(run, run_case(run, PROGRAM, case))


def test_polls_of_ended_requests_fold(run):
    (polls,) = run_case(run, PROGRAM, "ended_polls").trace.visits("MPI failed polls", rank=0)
    calls = ("MPI_Test", "MPI_Testall", "MPI_Request_get_status")
    assert polls.attributes == dict.fromkeys(calls, 1000)


def test_a_failed_call_keeps_what_it_delivered(run):
    trace = Trace(run_case(run, PROGRAM, "partial_failures").folder, partial=True)
    assert (tags(trace, "MpiSend"), tags(trace, "MpiRecv", "MpiIrecv")) == ([0, 1, 2, 3], [0, 2])


@needs_fortran
def test_a_failed_wait_in_fortran_leaves_no_stale_request(run):
    source = """
        include "mpif.h"
        integer :: e, rank, tag, q, a(2), s(MPI_STATUS_SIZE)
        call MPI_Init(e)
        call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
        call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, e)
        do tag = 1, 3
          if (rank == 0) call MPI_Send(a, max(3 - tag, 1), MPI_INTEGER, 1, tag, MPI_COMM_WORLD, e)
          if (rank == 1) call MPI_Irecv(a, 1, MPI_INTEGER, 0, tag, MPI_COMM_WORLD, q, e)
          if (rank == 1) call MPI_Wait(q, s, e)
        end do
        call MPI_Finalize(e)
        end"""
    outcome = run(build(run, "wait.f90", source, f"{BUILD.mpifc} -w"), ranks=2)
    trace = Trace(outcome.folder, partial=True)
    posted = [event.request_id for _, event in trace.of_kind("MpiIrecvRequest")]
    assert [event.request_id for _, event in trace.of_kind("MpiIrecv")] == posted[1:]


@needs_fortran
@needs_shared
@uninstrumented
def test_a_fortran_plugin_that_starts_mpi(run):
    solver = """
        subroutine solve() bind(c)
          use mpi
          integer :: e, total = 1, all(2)
          call MPI_Init(e)
          call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e)
          print "(i0)", total
          call MPI_Allgather(MPI_IN_PLACE, 1, MPI_DATATYPE_NULL, all, 1, MPI_INTEGER, &
                             MPI_COMM_WORLD, e)
          call MPI_Finalize(e)
        end"""
    host = """
        #include <dlfcn.h>
        int main(int argc, char **argv)
        {
            ((void (*)(void))dlsym(dlopen(argv[argc - 1], RTLD_LAZY), "solve"))();
        }"""
    fortran = f"{BUILD.mpifc} -w"
    plugin = build(run, "solver.f90", solver, fortran, flags=SHARED_OBJECT, libraries=())
    outcome = run(TOOL, "run", build(run, "host.c", host, BUILD.cc, libraries=()), plugin, ranks=2)
    assert (outcome.lines, outcome.warnings) == (["2", "2"], [])
    assert outcome.trace.shape() == "MPI_Init MPI_Allreduce MPI_Allgather MPI_Finalize"


@needs_fortran
def test_fortran_that_calls_only_wrapped_routines(run):
    source = "integer :: e; call MPI_Init(e); call MPI_Finalize(e); end"
    program = build(run, "least.f90", source, f"{BUILD.mpifc} -w", flags=("-Wl,--as-needed",))
    assert run(program, ranks=2).trace.shape() == "MPI_Init MPI_Finalize"


def test_a_c_library_with_its_own_lower_case_names(run):
    helper = "#include <mpi.h>\nint mpi_init(void) { return MPI_Init(0, 0); }"
    library = build(run, "helper.c", helper, flags=SHARED_OBJECT, libraries=())
    main = (
        "#include <mpi.h>\nint mpi_init(void); int main() { return mpi_init() || MPI_Finalize(); }"
    )
    program = build(run, "main.c", main, libraries=(library,))
    assert run(TOOL, "run", program, ranks=2).trace.shape() == "MPI_Init MPI_Finalize"


@needs_shared
@pytest.mark.parametrize("name, starts", [("libmpiseq.c", "MPI_Init"), ("stub.c", "mpi_init_")])
def test_a_serial_stand_in_for_mpi(run, name, starts):
    stub = f"int {starts}(int *error) {{ return *error = 0; }}"
    library = build(run, name, stub, "gcc", flags=SHARED_OBJECT, libraries=())
    main = f"int {starts}(int *); int main() {{ int error; {starts}(&error); return error + 7; }}"
    program = build(run, "main.c", main, "gcc", libraries=(library,))
    outcome = run(TOOL, "run", program, status=7)
    outcome.warning("MPI calls are not traced", str(library), "stand-in")


def test_a_pointer_to_a_function_of_another_mpi(run):
    other = "openmpi" if "mpich" in BUILD.mpicc else "mpich"
    if not shutil.which(f"mpicc.{other}"):
        pytest.skip(f"mpicc.{other} is not installed")
    source = """#include <mpi.h>
        int (*volatile wait_for_all)(MPI_Comm) = MPI_Barrier;
        int main() { return MPI_Init(0, 0) || wait_for_all(MPI_COMM_WORLD) || MPI_Finalize(); }"""
    program = build(run, "pointer.c", source, f"mpicc.{other}", libraries=())
    outcome = run(f"mpiexec.{other}", "-n", 2, TOOL, "run", program)
    assert (outcome.warnings, outcome.trace.shape()) == ([], "MPI_Init MPI_Barrier MPI_Finalize")


@uninstrumented
def test_an_error_handler_that_throws(run):
    source = """#include <mpi.h>
        static void raise(MPI_Comm *, int *, ...) { throw 1; }
        __attribute__((noinline)) static void deeper() {
            volatile char frame[4096] = {0};
            MPI_Barrier(frame[0] ? MPI_COMM_SELF : MPI_COMM_WORLD);
        }
        int main() {
            MPI_Errhandler handler;
            MPI_Init(0, 0);
            MPI_Comm_create_errhandler(raise, &handler);
            MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
            try { MPI_Send(0, 0, MPI_INT, 99, 0, MPI_COMM_WORLD); } catch (int) { deeper(); }
            return MPI_Finalize();
        }"""
    flags = ("-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", "-Wl,--no-as-needed", "-lstdc++")
    trace = run(build(run, "throws.cpp", source, flags=flags), ranks=2).trace
    assert trace.shape() == "MPI_Init MPI_Send MPI_Barrier MPI_Finalize"


def test_a_library_that_ends_mpi_in_its_destructor(run):
    ends = "#include <mpi.h>\n__attribute__((destructor)) void stop(void) { MPI_Finalize(); }"
    library = build(run, "ends.c", ends, flags=SHARED_OBJECT, libraries=())
    main = "#include <mpi.h>\nint main() { return MPI_Init(0, 0); }"
    program = build(run, "main.c", main, libraries=("-Wl,--no-as-needed", library))
    outcome = run(TOOL, "run", program, ranks=2)
    assert (outcome.warnings, outcome.trace.shape()) == ([], "MPI_Init MPI_Finalize")
