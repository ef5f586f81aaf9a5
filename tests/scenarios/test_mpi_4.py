"""MPI 4's additions, which libraries such as PETSc and mpi4py use wherever they find them."""

import re
from pathlib import Path

import pytest
from harness import BUILD, needs_mpi
from mpi_cases import assert_messages_as_delivered, declared_calls, needs_memory, run_case
from traces import Trace, kind_of, rank_of

HAS_MPI_4 = "#define HAVE_MPI_4" in Path(BUILD.build, "config.h").read_text()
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


@pytest.mark.parametrize("case", ["modes", "persistent", "matched_probes", "datatypes"])
def test_messages_with_large_counts(run, large_counts, case):
    outcome = run_case(run, "mpi_messages.c", case, flags=large_counts)
    assert_messages_as_delivered(run, outcome)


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
    for forms in (["LARGE_COUNTS"], ["PERSISTENT"], ["LARGE_COUNTS", "PERSISTENT"]):
        assert traffic(*forms) == plain


@pytest.mark.parametrize("case", ["duplicate", pytest.param("huge", marks=needs_memory)])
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
