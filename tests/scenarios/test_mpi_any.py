"""One library for every MPI: it never chooses the program's, and binds the adapter that fits."""

import re
import shutil
from pathlib import Path

import pytest
from harness import (
    BUILD,
    LIBRARY_DIR,
    LINK,
    TOOL,
    listing,
    needs_mpi,
    needs_shared,
    needs_static,
    output_of,
    uninstrumented,
)
from mpis import MPIS, each_mpi, of_wrapper
from traces import Trace

pytestmark = [needs_mpi, needs_shared, uninstrumented]
ADAPTERS = LIBRARY_DIR / "papitrace/mpi"
SHARED_OBJECT = ("-shared", "-fPIC")
SOLVER = """#include <mpi.h>
    #include <stdio.h>
    int solve(void) {
        char version[MPI_MAX_LIBRARY_VERSION_STRING];
        int size, length;
        MPI_Init(0, 0);
        MPI_Comm_size(MPI_COMM_WORLD, &size);
        MPI_Get_library_version(version, &length);
        MPI_Barrier(MPI_COMM_WORLD);
        printf("%d %.14s\\n", size, version);
        return MPI_Finalize();
    }"""


def source(run, name, text):
    (run.directory / name).write_text(text)
    return run.directory / name


def transfers(trace):
    return sorted(message.size for message in trace.messages)


@pytest.fixture
def copy(run):
    """An installation whose adapters a test may take away."""
    prefix = run.directory / "copy"
    shutil.copytree(ADAPTERS, prefix / "lib/.libs/papitrace/mpi")
    shutil.copy(LIBRARY_DIR / "libpapitrace.so.0", prefix / "lib/.libs")
    (prefix / "tools").mkdir()
    return Path(shutil.copy(TOOL, prefix / "tools"))


def adapters_of(tool):
    return tool.parents[1] / "lib/.libs/papitrace/mpi"


def test_nothing_links_an_mpi():
    for file in [TOOL, LIBRARY_DIR / "libpapitrace.so", *ADAPTERS.glob("*.so")]:
        assert "libmpi" not in output_of("readelf", "--dynamic", file)


def test_a_serial_program_loads_no_mpi(run):
    text = """#include <papitrace.h>
        #include <stdlib.h>
        int main() { PAPITRACE_SCOPE("a"); return system("cat /proc/$PPID/maps"); }"""
    outcome = run(run.compiler.build(source(run, "serial.c", text)))
    assert "libpapitrace" in outcome.stdout and not re.search("libmpi|/mpi/", outcome.stdout)


@each_mpi
@pytest.mark.parametrize("linked", [True, False], ids=["linked", "preloaded"])
@pytest.mark.parametrize("name, flags", [("ring.c", ""), ("ring.F90", "-DMPIF_H -w")])
def test_the_same_source_gives_the_same_trace(run, compiler, mpi, linked, name, flags):
    expected = MPIS[0].run(run, MPIS[0].build(compiler, "ring.c"), ranks=3).trace
    if name != "ring.c":
        flags += " -fallow-argument-mismatch"
    program = mpi.build(compiler, name, flags, libraries=tuple(LINK) if linked else ())
    outcome = mpi.run(run, *([] if linked else [TOOL, "run"]), program, ranks=3)
    assert outcome.warnings == [] and outcome.trace.complete
    assert transfers(outcome.trace) == transfers(expected) != []
    assert outcome.trace.shape(rank=1) == expected.shape(rank=1)


@each_mpi
@pytest.mark.parametrize("how", ["needed", "plugin"])
def test_a_program_keeps_the_mpi_that_its_library_brings(run, compiler, mpi, how):
    library = mpi.build(compiler, source(run, "solver.c", SOLVER), "-shared -fPIC", libraries=())
    main = "int solve(void); int main() { return solve(); }"
    if how == "plugin":
        main = f"""#include <dlfcn.h>
            int main() {{ return ((int (*)())dlsym(dlopen("{library}", RTLD_NOW), "solve"))(); }}"""
    needs = (library, "-Wl,--allow-shlib-undefined") if how == "needed" else ("-ldl",)
    program = compiler.build(source(run, "main.c", main), libraries=needs)
    untraced = mpi.run(run, program).lines
    # The libraries of some MPIs read files as they are loaded.
    traced = mpi.run(run, TOOL, "run", program, IO="off")
    assert traced.lines == untraced and untraced[0].startswith("2 ")
    assert (traced.warnings, traced.trace.shape()) == ([], "MPI_Init MPI_Barrier MPI_Finalize")
    assert untraced[0][2:7] in run(TOOL, "report", run.folder).lines[2]


@each_mpi
def test_a_program_whose_linker_dropped_its_mpi(run, compiler, mpi):
    if mpi.env:
        pytest.skip("papitrace knows no library of an MPI that it has no adapter for")
    text = "#include <mpi.h>\nint main() { return MPI_Init(0, 0) || MPI_Finalize(); }"
    program = mpi.build(compiler, source(run, "least.c", text), "-Wl,--as-needed")
    assert "libmpi" not in output_of("readelf", "--dynamic", program)
    assert len(mpi.run(run, program).trace.timelines) == 2


@each_mpi
def test_a_weak_symbol_still_tells_what_the_mpi_has(run, compiler, mpi):
    text = """#include <stdio.h>
        int MPI_Init(void *, void *), MPI_Finalize(void), MPI_Initialized(int *);
        __attribute__((weak)) int MPI_Send_c(), MPI_Barrier_init(), MPI_Send();
        int main() {
            MPI_Initialized(&(int){0});
            MPI_Init(0, 0);
            printf("%d %d %d\\n", !!MPI_Send_c, !!MPI_Barrier_init, !!MPI_Send);
            return MPI_Finalize();
        }"""
    program = mpi.build(compiler, source(run, "weak.c", text), "-fPIC", libraries=())
    assert mpi.run(run, TOOL, "run", program).lines == mpi.run(run, program).lines


@each_mpi
def test_finish_under_each_launcher(run, compiler, mpi):
    mpi.run(run, mpi.build(compiler, "ring.c"), ranks=3, FINISH="later")
    outcome = mpi.run(run, TOOL, "finish", run.folder)
    assert len(outcome.lines) == 1 and len(outcome.trace.timelines) == 3


@each_mpi
@pytest.mark.parametrize("name, flags", [("ring.c", ""), ("ring.F90", "-DMPIF_H -w")])
def test_without_an_adapter_calls_go_straight_through(run, compiler, copy, mpi, name, flags):
    shutil.rmtree(adapters_of(copy))
    flags += " -fallow-argument-mismatch" * (name != "ring.c")
    program = mpi.build(compiler, name, flags, libraries=())
    # A rank that happens to use 0.1 s of CPU time would write a trace of its samples.
    outcome = mpi.run(run, copy, "run", program, SAMPLE="off")
    outcome.warning("no adapter", "libmpi", "install-mpi-adapters")
    assert (run.directory / "ring.dat").exists() and not run.folder.exists()
    (run.directory / "ring.dat").unlink()
    strict = mpi.run(run, copy, "run", program, STRICT="on", status=None)
    assert strict.status != 0 and "no adapter" in strict.stderr
    assert not (run.directory / "ring.dat").exists()


def test_finish_needs_no_adapter(run, copy):
    shutil.rmtree(adapters_of(copy))
    run.script("mpi_init mpi_finalize", ranks=2, FINISH="later")
    assert len(run(copy, "finish", run.folder, ranks=2).trace.timelines) == 2


@each_mpi
def test_one_rank_without_an_adapter_hangs_no_other(run, compiler, copy, mpi):
    shutil.rmtree(adapters_of(copy))
    choose = '[ ${OMPI_COMM_WORLD_RANK:-$PMI_RANK} = 1 ] && shift || set "$1" "$3"; exec $1 run $2'
    program = mpi.build(compiler, "ring.c", libraries=())
    outcome = mpi.run(
        run, "sh", "-c", choose, "sh", TOOL, copy, program, ranks=3, IO="off", SAMPLE="off"
    )
    assert sum("no adapter" in line for line in outcome.said) == 1
    assert Trace(run.folder / "rank-2").shape() == "MPI_Init"


def test_an_adapter_of_another_build_is_not_loaded(run, compiler, copy):
    for facts in adapters_of(copy).glob("*.facts"):
        facts.write_text(facts.read_text().replace("STAMP=", "STAMP=1"))
    outcome = run(copy, "run", compiler.mpi("ring.c", libraries=()), ranks=2, SAMPLE="off")
    outcome.warning("no adapter", "from another build")
    assert "adapter" not in run(copy, "--version").stdout
    assert "from another build" in run(copy, "doctor", status=None).stdout


@each_mpi
def test_a_call_that_is_newer_than_the_adapter_is_named(run, compiler, copy, mpi):
    text = """#include <mpi.h>
        int main() {
            MPI_Request request;
            MPI_Init(0, 0);
        #if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
            MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &request);
            MPI_Request_free(&request);
        #endif
            return MPI_Finalize();
        }"""
    program = mpi.build(compiler, source(run, "newer.c", text), libraries=())
    if "MPI_Barrier_init" not in output_of("nm", program):
        pytest.skip("this MPI has no call of MPI 4")
    for facts in adapters_of(copy).glob("*.facts"):
        if "HAVE_MPI_4" in facts.read_text():
            facts.unlink()
    outcome = mpi.run(run, copy, "run", program)
    if "no adapter" in outcome.stderr:
        pytest.skip("this needs an adapter for an MPI 3 of the same family")
    outcome.warning("MPI_Barrier_init", "older MPI")
    assert not outcome.trace.complete


def test_the_commands_list_the_adapters(run):
    names = sorted(path.stem for path in ADAPTERS.glob("*.facts"))
    assert len(names) >= len(BUILD.mpi_adapters.split())
    assert sorted(run(TOOL, "--version").lines[1:]) == [f"MPI adapter: {name}" for name in names]
    doctor = run(TOOL, "doctor", status=None).stdout
    assert all(f"adapter {name}, built against /" in doctor for name in names)


@needs_static
def test_the_static_library_refuses_another_mpi_with_a_message(run, compiler):
    other = shutil.which("mpicc.openmpi" if "mpich" in BUILD.mpicc else "mpicc.mpich")
    if not other:
        pytest.skip("this needs Debian's Open MPI and MPICH")
    link = ("-Wl,--no-as-needed", f"{BUILD.build}/lib/libpapitrace.a", *BUILD.static_libs.split())
    program = of_wrapper(other).build(compiler, "ring.c", libraries=link)
    run(program, status=1).warning("libpapitrace.a", "another MPI", "shared libpapitrace")
    assert listing(run.directory) == []


def test_every_wrapper_has_a_stub():
    def functions(file):
        table = output_of("nm", "--dynamic", "--defined-only", file)
        return set(re.findall(r"(?i) (mpi_\w+)$", table, re.M))

    stubs = functions(LIBRARY_DIR / "libpapitrace.so")
    for facts in ADAPTERS.glob("*.facts"):
        assert {"MPI_Send", "mpi_init_"} <= functions(facts.with_suffix(".so")) <= stubs
