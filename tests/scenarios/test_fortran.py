"""The Fortran module, the external subroutines, and MPI's three Fortran bindings."""

import re
import shutil

import otf2
import pytest
from harness import BUILD, LIBRARY_DIR, PROGRAMS, SOURCE, TOOL, native, needs_mpi, needs_shared
from harness import output_of
from traces import kind_of

pytestmark = pytest.mark.skipif(not BUILD.fc, reason="there is no Fortran compiler")
SITE = "papitrace::call_site"


def test_the_module_old_code_and_c_share_a_trace(run, compiler):
    program = compiler.build("mixed.f90", "mixed_kernel.c", compiler=f"{BUILD.fc} -I{BUILD.build}")
    outcome = run(program)
    assert [" ".join(line.split()) for line in outcome.lines] == [
        *("0 T", "0", "T no region of that name is open on this thread", "T")
    ]
    assert outcome.trace.shape() == f"outer(step(kernel) old(step) {'x' * 280})"
    step = outcome.trace.region("step")
    assert (step.source_file, step.begin_line_number) == ("mixed.f90", 17)
    assert step.region_role == otf2.RegionRole.LOOP
    assert outcome.trace.facts["Machine name"] == "Orion"
    small, large, solver, cells, residual = outcome.trace.visits("step")[0].events
    assert (small.value, large.value, solver.string) == (-7, 2**40, "cg")
    assert (cells.values, residual.values) == ([12], [0.25])
    assert [event.value for event in outcome.trace.visits("old")[0].events] == [-1, 2**40]


def test_the_module_offers_the_whole_interface():
    header = (SOURCE / "include/papitrace.h").read_text()
    module = (SOURCE / "include/papitrace.f90").read_text()
    functions = re.findall(r"^PAPITRACE_FUNCTION\([^,]+,\s+(\w+)", header, re.M)
    assert sorted(re.findall(r"^  interface (\w+)", module, re.M)) == sorted(functions)
    constant = r"(PAPITRACE_\w+) = (-?\d+)"
    assert re.findall(constant, module) == re.findall(constant, header)


@native
@needs_shared
def test_the_library_needs_no_fortran_runtime():
    needed = output_of("ldd", LIBRARY_DIR / "libpapitrace.so")
    assert "libc.so" in needed and "fort" not in needed


def story(trace):
    """Each rank's calls, with all that their records say apart from times and ids."""
    facts = "sender receiver msg_tag msg_length size_sent size_received bytes_result".split()

    def tell(event):
        names = [
            getattr(event, kind).name for kind in ("communicator", "handle") if hasattr(event, kind)
        ]
        return kind_of(event), names, [getattr(event, fact, None) for fact in facts]

    def marks(visit):
        kept = visit.attributes.keys() - {SITE, "papitrace::polled_ns"}
        return {key: getattr(visit.attributes[key], "name", visit.attributes[key]) for key in kept}

    return [
        [(visit.shape(), marks(visit), [tell(e) for e in visit.events]) for visit in line.visits]
        for line in trace.timelines.values()
    ]


@needs_mpi
@pytest.mark.parametrize("linked", [True, False], ids=["linked", "preloaded"])
@pytest.mark.parametrize("binding", ["MPIF_H", "USE_MPI", "F08"])
def test_mpi_bindings_give_the_same_trace_as_c(run, compiler, binding, linked):
    if not shutil.which(BUILD.mpifc):
        pytest.skip("this MPI has no Fortran compiler")
    in_c = run(compiler.mpi("ring.c"), ranks=3).trace
    assert len(in_c.messages) == 12

    options = {"compiler": f"{BUILD.mpifc} -D{binding} -w -g"}
    if linked:
        command = [compiler.build("ring.F90", **options)]
    else:
        command = [TOOL, "run", compiler.build("ring.F90", libraries=(), **options)]
    outcome = run(*command, ranks=3)
    assert story(outcome.trace) == story(in_c)
    visits = [visit for line in outcome.trace.timelines.values() for visit in line.visits]
    sites = {
        v.attributes[SITE] for v in visits if v.region.region_role != otf2.RegionRole.ARTIFICIAL
    }
    if BUILD.libdw:
        assert {site.rpartition(":")[0] for site in sites} == {f"ring_program\t{PROGRAMS}/ring.F90"}
    assert outcome.warnings == []
