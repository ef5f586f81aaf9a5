"""MPI calls that share their time with threads, the program's callbacks and other tools."""

import json

import pytest
from harness import NOT_SHARED, SHARED, TOOL, needs_mpi, uninstrumented
from traces import kind_of

pytestmark = [needs_mpi, uninstrumented]
SCRIPT = "mpi_init rank 0 { send 1 8 } rank 1 { recv 0 } mpi_finalize"


@pytest.fixture
def nested(run):
    flags = ("-g", "-finstrument-functions")
    return run(run.compiler.mpi("mpi_nesting.c", flags=flags), ranks=2).trace


def test_a_collective_begins_with_its_call_whatever_runs_inside(nested):
    visits = nested.visits("MPI_Allreduce")
    assert len(visits) == 4 and any(visit.children for visit in visits)
    for visit in visits:
        times = [(kind_of(event), event.time) for event in visit.events]
        assert times == [("MpiCollectiveBegin", visit.start), ("MpiCollectiveEnd", visit.end)]


def test_collectives_pair_up_in_each_processs_order(run, nested):
    waited = 0
    for name in ("MPI_Barrier", "MPI_Allreduce"):
        for first, second in zip(nested.visits(name, 0), nested.visits(name, 1)):
            early, late = sorted((first, second), key=lambda visit: visit.start)
            waited += min(late.start, early.end) - early.start
    report = json.loads(run(TOOL, "report", "--format=json", run.folder).stdout)
    ticks_per_second = nested.definitions.clock_properties.timer_resolution
    assert report["wait_seconds"]["collective"] == pytest.approx(waited / ticks_per_second)


@pytest.fixture
def other_tool(run):
    if not SHARED:
        pytest.skip(NOT_SHARED)
    return run.compiler.mpi("other_mpi_tool.c", flags=("-shared", "-fPIC"), libraries=())


def test_another_tool_and_papitrace_both_see_just_the_programs_calls(run, other_tool):
    command = ["env", f"LD_PRELOAD={other_tool}", TOOL, "run", *run.script_command(SCRIPT)]
    outcome = run(*command, ranks=2)
    outcome.warning("also pass through", str(other_tool))
    assert sorted(outcome.lines) == ["tool saw 0 sends", "tool saw 1 sends", *["tool starts"] * 2]
    assert len(outcome.trace.messages) == 1


def test_a_tool_that_comes_first_is_named(run, other_tool):
    command = ["env", f"LD_PRELOAD={other_tool}", *run.script_command(SCRIPT)]
    run(*command, ranks=2).warning(f"{other_tool} takes them first", "papitrace run")
