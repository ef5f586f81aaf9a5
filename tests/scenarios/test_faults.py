"""Makes each file operation, mapping and allocation fail in turn, and kills in between."""

import itertools
import re
import shutil

import pytest
from harness import THOROUGH, TOOL, listing, needs_mpi, slow, uninstrumented
from traces import Trace, count_records

pytestmark = uninstrumented
WORK = (
    "begin main rewind r pairs gone 3000 discard r thread { pairs t 1 } pairs a 2 end main say done"
)
SMALL_WINDOWS = {"MAX_SIZE": "120K"}
ADMITS_LOSS = (
    "nothing is recorded|are not traced|(is|are) not recorded|recording (has )?stopped|is ignored"
)


def each_fault(run, command, function, how, stride=1, **options):
    """Yields each outcome, until no call is left to go wrong. The quick tests try a third."""
    for number in itertools.count(1, stride if THOROUGH else 3 * stride):
        shutil.rmtree(run.folder, ignore_errors=True)
        outcome = run(*command, env={"FAULT": f"{function} {number} {how}"}, status=None, **options)
        if "fault" not in outcome.lines:
            assert number > 1
            return
        yield outcome


def assert_whole_or_explained(run, outcome, shapes):
    """Only a message that events are missing excuses a trace from being whole, on every rank."""
    if (run.folder / "journals").exists() or list(run.folder.glob("start-*")):
        run.finish()
    trace = Trace(run.folder, partial=True) if (run.folder / "traces.otf2").exists() else None
    if not any(re.search(ADMITS_LOSS, line) for line in outcome.warnings):
        assert trace and [trace.shape(rank) for rank in range(len(shapes))] == shapes, outcome.said


@pytest.mark.parametrize("how", ["once", pytest.param("always", marks=slow)])
@pytest.mark.parametrize("function", ["pwrite", "mmap", "malloc", "rename"])
def test_failures_never_reach_the_program(run, function, how):
    command = [run.compiler.script("faults.c"), *WORK.split()]
    for outcome in each_fault(run, command, function, how, EVENTS="faults", **SMALL_WINDOWS):
        assert outcome.status == 0 and "done" in outcome.lines
        assert_whole_or_explained(run, outcome, ["main(a a)"])


@needs_mpi
@pytest.mark.parametrize(
    "function", ["pwrite", *(pytest.param(name, marks=slow) for name in ("mmap", "malloc"))]
)
def test_failures_on_one_rank_never_hang_the_others(run, function):
    on_one = '[ ${OMPI_COMM_WORLD_RANK:-$PMI_RANK} = 1 ] || unset FAULT; exec "$@"'
    script = "mpi_init rank 0 { send 1 8 } rank 1 { recv 0 } mpi_finalize say done"
    command = ["sh", "-c", on_one, "sh", run.compiler.script("faults.c", mpi=True), *script.split()]
    for outcome in each_fault(run, command, function, "always", stride=4, ranks=2):
        assert outcome.status == 0 and outcome.lines.count("done") == 2
        shapes = [f"MPI_Init_thread {call} MPI_Finalize" for call in ("MPI_Send", "MPI_Recv")]
        assert_whole_or_explained(run, outcome, shapes)


@pytest.mark.parametrize("function", ["pwrite", "rename", "malloc"])
def test_a_kill_in_the_middle_of_any_step(run, function):
    script = "say 0 pairs a 2500 say 2500 pairs a 2500 say 5000"
    command = [run.compiler.script("faults.c"), *script.split()]
    stride = 5 if function == "malloc" else 1
    for outcome in each_fault(run, command, function, "killed", stride, **SMALL_WINDOWS):
        confirmed = int(outcome.lines[outcome.lines.index("fault") - 1])
        assert len(run.finish("--force").trace.visits("a")) >= confirmed
        assert not list(run.folder.glob("earlier-*"))


FILE_OPERATIONS = ["pread", "rename"]
FILE_OPERATIONS += [pytest.param(name, marks=slow) for name in ("open", "stat", "remove", "stdio")]
ON_DISK = "begin main rewind r pairs gone 3 discard r thread { pairs t 1 } pairs a 2500 end main"


def assert_nothing_is_lost(run):
    """Follows the advice that a user would get, once the errors have passed."""
    run.finish()
    for aside in run.folder.glob("journals-damaged-*"):
        run(TOOL, "finish", aside)
    # A folder whose claim went wrong counts as taken, and the trace is then in one inside it.
    anchors = [*run.folder.glob("traces.otf2"), *run.folder.glob("run-*/traces.otf2")]
    records = count_records(anchors[-1])
    assert [records["LEAVE", name] for name in ("main", "gone", "t", "a")] == [1, 0, 1, 2500]
    assert not list(run.folder.glob("journals-damaged-*"))


@pytest.mark.parametrize("function", [*FILE_OPERATIONS, "mkdir", "pwrite"])
def test_a_file_error_at_the_end_of_a_run_loses_nothing(run, function):
    command = [run.compiler.script("faults.c"), *ON_DISK.split()]
    for outcome in each_fault(run, command, function, "once at-exit", **SMALL_WINDOWS):
        assert outcome.status == 0
        assert_nothing_is_lost(run)


@pytest.mark.parametrize("function", FILE_OPERATIONS)
def test_a_file_error_in_finish_loses_nothing(run, function):
    faults = run.compiler.build("faults.c", flags=("-shared", "-fPIC"), libraries=())
    run.script(ON_DISK, FINISH="later", **SMALL_WINDOWS)
    journals = run.folder.rename(run.directory / "original")
    for number in itertools.count(1):
        shutil.copytree(journals, run.folder)
        env = {"LD_PRELOAD": faults, "FAULT": f"{function} {number} once"}
        outcome = run(TOOL, "finish", run.folder, env=env, status=None)
        assert outcome.status in (0, 1)
        assert_nothing_is_lost(run)
        shutil.rmtree(run.folder)
        if "fault" not in outcome.lines:
            break
    assert number > 1


def test_a_read_error_is_named_and_finish_saves_what_it_can(run):
    command = [run.compiler.script("faults.c"), *ON_DISK.split()]
    for outcome in each_fault(run, command, "pread", "always at-exit", 4, **SMALL_WINDOWS):
        assert "Input/output error" in outcome.warnings[0]
        assert "the journals are kept" in outcome.warnings[-1]

    shutil.rmtree(run.folder)
    run.script(ON_DISK, FINISH="later", **SMALL_WINDOWS)
    stream = run.folder / "journals/0/stream-0"
    hidden = stream.rename(run.directory / "stream")
    (stream / "a name that makes the directory look large").mkdir(parents=True)
    outcome = run.finish()
    assert "Is a directory" in outcome.warnings[0] and len(outcome.trace.visits("t")) == 1
    (aside,) = run.folder.glob("journals-damaged-*")
    assert outcome.warnings[-1].endswith(f"papitrace finish {aside}")
    shutil.rmtree(aside / "0/stream-0")
    hidden.rename(aside / "0/stream-0")
    assert_nothing_is_lost(run)
    assert listing(run.folder) == ["earlier-1", "traces", "traces.def", "traces.otf2"]


def test_finish_can_be_killed_and_run_again(run):
    faults = run.compiler.build("faults.c", flags=("-shared", "-fPIC"), libraries=())
    for number in range(1, 8):
        shutil.rmtree(run.folder, ignore_errors=True)
        run.script("pairs old 1")
        run.script("pairs new 1 crash kill", status=-9)
        env = {"LD_PRELOAD": faults, "FAULT": f"rename {number * 2 - 1} killed"}
        run(TOOL, "finish", run.folder, env=env, status=None)
        assert run.finish().trace.shape() == "new"
        shapes = [Trace(a.parent).shape() for a in run.folder.glob("earlier-*/traces.otf2")]
        assert shapes == ["old"]
