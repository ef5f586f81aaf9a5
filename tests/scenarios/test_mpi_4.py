"""MPI 4's additions, which libraries such as PETSc and mpi4py use wherever they find them."""

import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, needs_mpi
from mpi_cases import assert_messages_as_delivered, declared_calls, needs_memory, run_case
from traces import Trace, kind_of, rank_of

HAS_MPI_4, HAS_LARGE_COUNTS = (
    f"#define HAVE_MPI_{part} " in Path(BUILD.build, "config.h").read_text()
    for part in ("4", "LARGE_COUNTS")
)
needs_large_counts = pytest.mark.skipif(not HAS_LARGE_COUNTS, reason="this MPI has no MPI_Send_c")
pytestmark = [needs_mpi, pytest.mark.skipif(not HAS_MPI_4, reason="this MPI is older than MPI 4")]
PROGRAM = "mpi_4.c"
# MPICH 4.0's default fails in a persistent scatter, also untraced.
SOUND_SCATTER = {"MPIR_CVAR_ISCATTER_INTRA_ALGORITHM": "tsp_tree"}
COMMUNICATING = r"(?i)\w*(send|recv)|r?(put|get|get_accumulate|accumulate)_c|file_i?(read|write)"


@pytest.fixture(scope="module")
def large_counts(tmp_path_factory):
    """Flags that turn a program's calls into their large-count forms."""
    names = [name for name in declared_calls() if name.endswith("_c")]
    names = [name for name in names if re.match(f"{COMMUNICATING}|win_(create|allocate)", name)]
    header = tmp_path_factory.mktemp("large") / "large.h"
    renamings = "".join(f"#define MPI_{name[:-2]} MPI_{name}\n" for name in names)
    header.write_text("#include <mpi.h>\n" + renamings)
    return ("-include", str(header))


@needs_large_counts
@pytest.mark.parametrize("case", ["modes", "persistent", "matched_probes", "datatypes"])
def test_messages_with_large_counts(run, large_counts, case):
    outcome = run_case(run, "mpi_messages.c", case, flags=large_counts)
    assert_messages_as_delivered(run, outcome)


@needs_large_counts
@pytest.mark.parametrize("case", ["one_sided", "files"])
def test_transfers_with_large_counts(run, large_counts, case):
    def transfers(name, flags=()):
        run.folder = run.directory / name
        (run.directory / "shared.dat").unlink(missing_ok=True)
        events = run_case(run, "mpi_rma_io.c", case, flags=flags).trace.timeline(0).events
        sizes = [(kind_of(e), *(v for k, v in vars(e).items() if "bytes" in k)) for e in events]
        return [size for size in sizes if len(size) > 1]

    assert transfers("large", large_counts) == transfers("plain") != []


@pytest.mark.parametrize("case", ["separate", "in_place", "neighbors"])
def test_collectives_in_every_form(run, case):
    def traffic(*forms):
        run.folder = run.directory / "-".join(["trace", *forms])
        flags = tuple(f"-D{form}" for form in forms)
        outcome = run_case(run, "mpi_collectives.c", case, ranks=4, flags=flags, env=SOUND_SCATTER)
        assert outcome.warnings == [] and outcome.trace.complete
        ends = outcome.trace.of_kind("MpiCollectiveEnd", "NonBlockingCollectiveComplete")
        ends = sorted(ends, key=lambda end: rank_of(end[0]))
        return [(e.collective_op, e.root, e.size_sent, e.size_received) for _, e in ends]

    plain = traffic()
    assert plain
    assert traffic("PERSISTENT") == plain
    if HAS_LARGE_COUNTS:
        assert traffic("LARGE_COUNTS") == traffic("LARGE_COUNTS", "PERSISTENT") == plain


@pytest.mark.parametrize(
    "case", ["duplicate", pytest.param("huge", marks=[needs_memory, needs_large_counts])]
)
def test_messages(run, case):
    assert_messages_as_delivered(run, run_case(run, PROGRAM, case))


@pytest.mark.parametrize("case, call", [("exchange", "Isendrecv"), ("partitions", "Psend_init")])
def test_what_is_not_recorded_is_said(run, case, call):
    outcome = run_case(run, PROGRAM, case)
    outcome.warning("regions without messages")
    trace = Trace(outcome.folder, partial=True)
    assert len(trace.visits(f"MPI_{call}", rank=0)) == 1
    assert not trace.complete


def test_a_program_with_only_sessions_is_told_why_it_has_no_messages(run):
    source = run.directory / "sessions.c"
    source.write_text(
        """#include <mpi.h>
        int main(void)
        {
            MPI_Session own;
            MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &own);
            return MPI_Session_finalize(&own);
        }"""
    )
    run(run.compiler.mpi(source), ranks=2).warning("only MPI sessions")


@pytest.mark.skipif(not shutil.which(BUILD.mpifc), reason="this MPI has no Fortran compiler")
@pytest.mark.parametrize("module, handle", [("mpi", "integer"), ("mpi_f08", "type(MPI_Request)")])
def test_persistent_collectives_from_fortran(run, module, handle):
    source = run.directory / "persistent.f90"
    source.write_text(
        f"""use {module}
        {handle} :: q(2)
        integer :: e, a(3)
        call MPI_Init(e)
        call MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, q(1), e)
        call MPI_Bcast_init(a, 3, MPI_INTEGER, 1, MPI_COMM_WORLD, MPI_INFO_NULL, q(2), e)
        call MPI_Startall(2, q, e)
        call MPI_Waitall(2, q, MPI_STATUSES_IGNORE, e)
        call MPI_Finalize(e)
        end"""
    )
    trace = run(run.compiler.build(source, compiler=f"{BUILD.mpifc} -w"), ranks=2).trace
    (wait,) = trace.visits("MPI_Waitall", rank=0)
    assert [event.size_received for event in wait.events] == [0, 12]
