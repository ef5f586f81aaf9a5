"""What a job asks of a shared file system, and how other hosts tell that it is alive."""

import fcntl
import re
import shutil

import pytest
from harness import TOOL, native, needs_mpi, needs_program, uninstrumented, wait_until
from profiles import TIGHT, calls_of, report_of

pytestmark = [native, uninstrumented]
LOCAL = {"JOURNAL_DIR": "local", "SYNC_INTERVAL": "100ms"}
CHANGES_NAMES = r"O_CREAT|^(rename|unlink|mkdir|rmdir|link|symlink|creat)"


def calls_in(path):
    return [re.sub(r"^\d+ +", "", line) for line in path.read_text().splitlines()]


def clock_points(run):
    return sum(path.stat().st_size for path in run.folder.rglob("log"))


def wait_for_rounds(run, count):
    """Each round of the helper thread adds to the log."""
    for _ in range(count):
        before = clock_points(run)
        wait_until(lambda: clock_points(run) > before)


@needs_program("strace")
def test_after_start_up_nothing_is_created_renamed_or_deleted(run):
    busy = "await busy pairs a 300000 write_file /dev/null 0"
    script = (
        f"pairs a 1 spawn {{ pairs a 1 say ready {busy} say ready await go }} {busy} say ready "
    )
    strace = ["strace", "-f", "-y", "-o", "calls", "-e", "trace=%file,%desc"]
    job = run.start(*strace, *run.script_command(script + "await go join"), **LOCAL, **TIGHT)
    assert job.stdout.readline() == "ready\n"
    wait_for_rounds(run, 2)
    started = len(calls_in(run.directory / "calls"))
    (run.directory / "busy").touch()
    assert [job.stdout.readline() for _ in range(2)] == ["ready\n"] * 2
    wait_for_rounds(run, 3)
    idle_from = len(calls_in(run.directory / "calls"))
    wait_for_rounds(run, 3)
    calls = calls_in(run.directory / "calls")
    (run.directory / "go").touch()
    run.wait(job)

    shared = [call for call in calls[started:] if str(run.folder) in call]
    assert any(call.startswith("pwrite") and "window-copies" in call for call in shared)
    assert [call for call in shared if re.search(CHANGES_NAMES, call)] == []
    assert [call for call in shared if re.match("(new)?fstat", call)] == []
    assert all("AT_STATX_DONT_SYNC" in call for call in shared if call.startswith("statx"))
    when_idle = [call for call in calls[idle_from:] if str(run.folder) in call]
    assert when_idle and all("/log>" in call or call.startswith("utimens") for call in when_idle)
    assert calls_of(report_of(run)) == {"a": 600002}


@needs_mpi
@needs_program("strace")
def test_no_rank_renames_across_directories(run):
    strace = ["strace", "-ff", "-o", "calls", "-e", "trace=rename,renameat,renameat2"]
    command = run.script_command("pairs a 1 mpi_init pairs b 1 mpi_finalize")
    run(*strace, *command, ranks=2, FINISH="later", **LOCAL)
    lines = [line for path in run.directory.glob("calls.*") for line in calls_in(path)]
    moves = [re.findall(r'"(.*?)/[^/"]*"', line) for line in lines if str(run.folder) in line]
    assert len(moves) == 2 and all(old == new for old, new in moves)
    assert [path.name for path in run.folder.iterdir()] == ["journals"]
    assert run.finish().trace.shape(1) == "a MPI_Init_thread b MPI_Finalize"


def test_a_torn_copy_leaves_the_one_before(run):
    job = run.start_script("pairs a 1 say ready await go pairs b 1 say ready await never", **LOCAL)
    wait_for_rounds(run, 2)
    (run.directory / "go").touch()
    assert job.stdout.readline() == "ready\n"
    wait_for_rounds(run, 2)
    run.kill(job)
    shutil.rmtree(run.directory / "local")
    assert run(TOOL, "finish", "-o", "whole", run.folder) and "b" in calls_of(
        report_of(run, folder="whole")
    )

    (path,) = run.folder.rglob("window-copies")
    copies = bytearray(path.read_bytes())
    slots = [match.start() for match in re.finditer(b"PAPITWIN", copies)]
    newest = max(slots, key=lambda slot: int.from_bytes(copies[slot + 80 : slot + 88], "little"))
    copies[newest + 1180] ^= 1
    path.write_bytes(copies)
    assert run.finish().trace.shape() == "a"


@pytest.mark.parametrize(
    "text, is_valid", [("2 min", True), ("0.5", True), ("0", False), ("often", False)]
)
def test_the_interval_is_a_time(run, text, is_valid):
    warnings = run.script("pairs a 1", SYNC_INTERVAL=text).warnings
    assert ["such as 30s" in line for line in warnings] == ([] if is_valid else [True])


def test_a_job_that_died_on_another_host_is_watched_and_then_finished(run, other_host):
    run.script("pairs a 1 crash kill", status=-9, **LOCAL)
    assert run(*other_host, TOOL, "finish", run.folder).trace.shape() == "a"


def test_finish_keeps_out_while_the_job_writes_its_archive(run):
    run.script("pairs a 1", FINISH="later")
    with open(run.folder / "journals/finishing", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "the job is writing its trace" in run.finish(status=1).stderr
    assert run.finish().trace.shape() == "a"
