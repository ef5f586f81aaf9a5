"""Jobs of many ranks: real ones, and made-up journals of more than this machine can run."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from harness import BUILD, TOOL, listing, needs_mpi, needs_program, slow, uninstrumented
from traces import Trace


@needs_mpi
@uninstrumented
@slow
def test_64_ranks(run):
    if "mpich" in BUILD.mpicc:
        pytest.skip("MPICH's ranks spin while they wait, so 64 of them take minutes on two cores")
    script = "mpi_init begin work rank 63 { pairs rare 1 } barrier end work mpi_finalize"
    outcome = run.script(script, ranks=64, EVENTS="page-faults")
    assert outcome.warnings == []
    for rank in range(64):
        rare = "rare " if rank == 63 else ""
        assert f" work({rare}MPI_Barrier) " in outcome.trace.shape(rank)
    assert len(listing(run.folder / "traces")) == 2 * 64


def test_1000_processes_with_their_own_communicators(run):
    run(Path(BUILD.build) / "bench/synthesize", run.folder, 1000)
    run.finish()
    report = json.loads(run(TOOL, "report", "--format=json", run.folder).stdout)
    calls = {region["name"]: region["calls"] for region in report["regions"]}
    assert calls == {"compute": 10_000, "MPI_Sendrecv": 10_000, "MPI_Allreduce": 30_000}
    assert (report["messages"], report["bytes"]) == (10_000, 80_000)

    definitions = run("otf2-print", "-G", run.folder / "traces.otf2").stdout
    sizes = re.findall(r"^GROUP .* Type: COMM_GROUP, .* (\d+) Members", definitions, re.M)
    assert Counter(map(int, sizes)) == {1000: 1, 100: 10, 10: 100, 2: 500}
    assert len(re.findall(r"^COMM ", definitions, re.M)) == 611


@needs_mpi
@uninstrumented
@needs_program("strace")
def test_ranks_leave_the_shared_folder_to_the_first(run):
    run.folder.mkdir()
    watch = 'exec strace -e trace=%file -o calls-${OMPI_COMM_WORLD_RANK:-$PMI_RANK} "$@"'
    run("sh", "-c", watch, "sh", *run.script_command("mpi_init barrier mpi_finalize"), ranks=3)
    assert Trace(run.folder).shape(2) == "MPI_Init_thread MPI_Barrier MPI_Finalize"

    own = re.compile(r"/(rank-2|journals/2|journals/building/traces/2|\.discarded-\w+/2)\b")
    calls = re.findall(
        rf'^(\w+)\([^"]*"{run.folder}([^"]*)"', (run.directory / "calls-2").read_text(), re.M
    )
    assert len([path for _, path in calls if not own.match(path)]) == 1, "is the folder there?"
    assert len([call for call, _ in calls if call.startswith("statfs")]) == 1


def test_a_threads_mapping_holds_only_its_own_names(run):
    trace = run(run.compiler.build("short_threads.c"), 30).trace
    assert max(path.stat().st_size for path in run.folder.glob("traces/*.def")) < 1000
    shapes = [[visit.name for visit in line.visits] for line in trace.timelines.values()]
    assert [s for s in shapes if s] == [[f"task {t} {i}" for i in range(100)] for t in range(30)]


def test_empty_windows_do_not_count_as_a_large_journal(run):
    outcome = run(run.compiler.build("short_threads.c"), 600, "together")
    assert outcome.warnings == [] and len(list(run.folder.glob("traces/*.evt"))) == 601
