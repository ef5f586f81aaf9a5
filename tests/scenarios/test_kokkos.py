"""Programs that use Kokkos: Debian's, or the installation that KOKKOS_ROOT names."""

import os
from pathlib import Path

import otf2
import pytest
from harness import BUILD, TOOL, native, needs_mpi, uninstrumented

ROOT = os.environ.get("KOKKOS_ROOT")
HEADERS = Path(ROOT, "include") if ROOT else Path("/usr/include/trilinos")
LIBRARIES = (f"-L{ROOT}/lib", f"-Wl,-rpath,{ROOT}/lib", "-lkokkoscore")
LIBRARIES = LIBRARIES if ROOT else ("-ltrilinos_kokkoscore",)
SOLVE = ["fill", "physics::Scale", "physics::Scale/physics::Twice", "sum", "2D scan"]
ONE_THREAD = {"OMP_NUM_THREADS": 1, "OMP_PROC_BIND": "false"}

pytestmark = [
    native,
    uninstrumented,
    pytest.mark.skipif(
        not (HEADERS / "Kokkos_Core.hpp").exists(),
        reason="this needs libtrilinos-kokkos-dev, or another Kokkos in KOKKOS_ROOT",
    ),
]


def build(compiler):
    """One build serves all tests, as Kokkos takes seconds to compile."""
    has_openmp = "\n#define KOKKOS_ENABLE_OPENMP" in (HEADERS / "KokkosCore_config.h").read_text()
    flags = ("-O0", "-g0", "-std=c++20" if ROOT else "-std=c++17", f"-isystem{HEADERS}")
    flags += ("-fopenmp",) * has_openmp + ("-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX")
    options = {"flags": flags, "libraries": (*LIBRARIES, "-lstdc++", "-lm")}
    return (compiler.mpi if BUILD.mpicc else compiler.build)("kokkos.cpp", **options)


def traced(run, case, **options):
    program = build(run.compiler)
    return run(TOOL, "run", "--kokkos", program, case, env=ONE_THREAD, IO="off", **options)


def test_kernels_regions_and_copies(run):
    outcome = traced(run, "kernels")
    assert (outcome.lines, outcome.warnings) == (["9900"], [])
    (solve,) = outcome.trace.visits("solve")
    kernels = [v for v in solve.children if v.region.region_role == otf2.RegionRole.LOOP]
    assert [kernel.name for kernel in kernels] == SOLVE
    (copy,) = outcome.trace.visits("Kokkos::deep_copy Host to Host")
    source, target, size = copy.events
    assert (source.string, target.string, size.value) == ("x", "y", 800)


def test_a_section_overlaps_a_region_and_a_stray_pop_is_named(run):
    outcome = traced(run, "overlap")
    assert "region(section) section(event)" in outcome.trace.shape()
    outcome.warning("popRegion is ignored")


def test_fences_are_those_of_the_program(run):
    outcome = traced(run, "fence")
    if outcome.lines != ["fenced"]:
        pytest.skip("this Kokkos is too old to report fences")
    assert outcome.trace.visits("wait")
    assert "Tool Fence" not in traced(run, "kernels").trace.shape()


def test_a_kernel_can_be_filtered(run):
    trace = traced(run, "kernels", EXCLUDE="physics::*,*deep_copy*").trace
    assert [name for name in SOLVE if trace.visits(name)] == ["fill", "sum", "2D scan"]
    assert not trace.of_kind("ParameterInt", "ParameterString")


def test_another_tool_keeps_its_place(run):
    show = ("sh", "-c", "echo $KOKKOS_TOOLS_LIBS,$KOKKOS_PROFILE_LIBRARY")
    outcome = run(TOOL, "run", "--kokkos", *show, env={"KOKKOS_TOOLS_LIBS": "theirs.so"})
    assert outcome.lines == ["theirs.so,"]
    assert "--kokkos is declined" in outcome.stderr and "theirs.so" in outcome.stderr
    assert run(TOOL, "run", *show).lines == [","]


@needs_mpi
def test_kokkos_may_end_after_mpi(run):
    outcome = traced(run, "with_mpi", ranks=2)
    assert (outcome.lines, outcome.warnings) == (["9900"] * 2, [])
    assert [len(outcome.trace.visits("sum", rank)) for rank in (0, 1)] == [1, 1]
