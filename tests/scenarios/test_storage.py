"""Node-local windows, full disks, limits and shared folders."""

import itertools
import resource
import shutil
import stat

import pytest
from harness import ARCHIVE, TOOL, listing, native, needs_mpi, uninstrumented, wait_until
from profiles import GAP_NOTICE, calls_of, report_of
from traces import Trace, count_records


def mounted(kind, options, then):
    """Runs the rest of the command with a fresh file system on ./disk, and then `then`."""
    script = f'mkdir disk && mount -t {kind} -o {options} none disk && {{ "$@"; {then}; }}'
    return ["unshare", "-m", "sh", "-c", script, "sh"]


@native
@uninstrumented
def test_local_windows_are_tidied_away(run):
    outcome = run.script("pairs a 2 thread { pairs b 1 } fork { pairs c 1 }", JOURNAL_DIR="local/x")
    assert (outcome.warnings, outcome.trace.shape()) == ([], "a a")
    assert listing(run.directory / "local/x") == []


def is_copied(run):
    """A window's header says how far its thread has come, and what that waits for."""
    copies = b"".join(path.read_bytes() for path in run.folder.glob("journals/*/window-copies"))
    windows = [path.read_bytes() for path in run.directory.glob("local/*/window-0")]
    return len(windows) == 2 and all(window[:72] in copies for window in windows)


@needs_mpi
def test_a_hung_job_survives_the_loss_of_its_local_storage(run):
    script = "mpi_init begin solve pairs tiny 40000 say ready rank 1 { recv 0 } barrier"
    job = run.start_script(script, ranks=2, ready=2, JOURNAL_DIR="local", SYNC_INTERVAL="200ms")
    run.wait_until_seen("rank 0: solve > MPI_Barrier", "rank 1: solve > MPI_Recv from 0")
    wait_until(lambda: is_copied(run))
    run.kill(job)
    shutil.rmtree(run.directory / "local")
    outcome = run.finish()
    assert "rank 1: solve > MPI_Recv from 0" in outcome.stdout
    assert "ranks 0-1: the node-local windows are out of reach" in outcome.stderr
    assert count_records(run.folder / "traces.otf2")["LEAVE", "tiny"] == 80000


def test_local_windows_that_survive_are_used(run):
    run.script("pairs a 2 crash kill", JOURNAL_DIR="local", status=-9)
    assert run.finish().trace.shape() == "a a"
    assert listing(run.directory / "local") == []


@uninstrumented
def test_the_helper_does_not_keep_the_process_alive(run):
    assert run.script("pairs a 1 end_thread", JOURNAL_DIR="local").trace.shape() == "a"


@native
def test_an_unsuitable_file_system_gets_local_windows_by_default(run, can_mount):
    (run.directory / "tmp").mkdir()
    prefix = mounted("ramfs", "rw", f"ls tmp/*; {TOOL} finish disk -o trace")
    command = run.script_command("pairs a 2 crash kill")
    outcome = run(*prefix, *command, OUTPUT="disk", env={"TMPDIR": "tmp"})
    assert (outcome.lines[0], outcome.trace.shape()) == ("window-0", "a a")


def assert_whole_but_for_a_gap(run, outcome, cause):
    outcome.warning(GAP_NOTICE, cause)
    assert 0 < count_records(outcome.folder / "traces.otf2")["LEAVE", "tiny"] < 1000000
    assert calls_of(report_of(run)) == {"main": 1, "tiny": 1000000}
    assert outcome.trace.notices == outcome.warnings


FLOOD = "begin main pairs tiny 1000000 end main"


@pytest.mark.parametrize("events", ["none", "faults,task-clock"])
def test_the_budget_bounds_the_timeline(run, events):
    outcome = run.script(f"{FLOOD} say done", MAX_SIZE="200 KiB", EVENTS=events)
    assert outcome.lines == ["done"]
    assert_whole_but_for_a_gap(run, outcome, "PAPITRACE_MAX_SIZE")


def limit_file_size(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_file_size_limit(run):
    outcome = run.script(f"{FLOOD} show_signals", preexec_fn=limit_file_size(500000))
    assert outcome.lines == run.script("show_signals", ENABLE="off").lines
    assert_whole_but_for_a_gap(run, outcome, "ulimit -f")


@pytest.mark.parametrize("size", [0, 100, 5000, 17000])
@uninstrumented
def test_a_limit_too_small_for_any_trace(run, size):
    outcome = run.script(f"{FLOOD} say done", preexec_fn=limit_file_size(size))
    assert outcome.lines == ["done"] and outcome.warnings


def test_a_full_disk_leaves_room_for_the_archive_and_the_program(run, can_mount):
    prefix = mounted("tmpfs", "size=2m", "cp -r disk/trace .")
    command = run.script_command(f"{FLOOD} write_file disk/results 400")
    outcome = run(*prefix, *command, OUTPUT="disk/trace")
    assert outcome.lines == []
    assert_whole_but_for_a_gap(run, outcome, "disk is nearly full")


@native
@pytest.mark.parametrize("pairs", [20000, 1000000], ids=["in the last write", "in mid-run"])
def test_an_archive_that_does_not_fit_can_be_written_elsewhere(run, can_mount, pairs):
    prefix = mounted("tmpfs", "size=80m", f"ls disk/trace; {TOOL} finish -o trace disk/trace")
    command = run.script_command(f"pairs tiny {pairs} write_file disk/results 90000")
    outcome = run(*prefix, *command, OUTPUT="disk/trace")
    assert "could not be written" in outcome.said[0] and "papitrace finish" in outcome.said[1]
    assert outcome.lines[:2] == ["write_file 1", "journals"]
    assert count_records(run.folder / "traces.otf2")["LEAVE", "tiny"] == pairs


@needs_mpi
@pytest.mark.parametrize("rank", [0, 2])
@pytest.mark.parametrize("setting", ["ENABLE=off", "OUTPUT=/proc/nowhere"])
def test_trouble_on_one_rank_never_hangs_the_job(run, rank, setting):
    on_one = f"[ ${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}} != {rank} ] "
    on_one += f'|| export PAPITRACE_{setting}; exec "$@"'
    command = run.script_command("mpi_init pairs a 1 barrier mpi_finalize say done")
    outcome = run("sh", "-c", on_one, "sh", *command, ranks=3)
    assert outcome.lines == ["done"] * 3
    if (rank, setting) == (0, "OUTPUT=/proc/nowhere"):
        assert "PAPITRACE_OUTPUT" in outcome.warnings[0] and listing(run.directory) == []
    else:
        assert any("only 2 of 3 ranks" in line for line in outcome.warnings)
        assert len(Trace(run.folder, partial=True).visits("a")) == 2
        check = (TOOL, "diff", "--fail-above", "1", run.folder, run.folder)
        assert run(*check, status=None).status == (setting != "ENABLE=off")


@needs_mpi
def test_tracing_off_on_all_ranks(run):
    outcome = run.script("mpi_init barrier mpi_finalize", ranks=2, ENABLE="off")
    assert (outcome.stderr, listing(run.directory)) == ("", [])


@needs_mpi
def test_jobs_that_share_a_folder_stay_separate(run):
    first = run.start_script("mpi_init pairs a 1 say ready await go mpi_finalize", ranks=2, ready=2)
    run.script("mpi_init pairs b 1 mpi_finalize", ranks=3)
    (run.directory / "go").touch()
    assert len(run.wait(first).trace.visits("a")) == 2
    assert len(Trace(run.folder / "run-1").visits("b")) == 3
    assert listing(run.folder) == ["run-1", *ARCHIVE]


def test_journals_are_private(run):
    run.script("pairs a 100000", FINISH="later")
    assert {stat.S_IMODE(path.stat().st_mode) & 0o77 for path in run.folder.rglob("*")} == {0}


@pytest.mark.parametrize("name", ["journals", "traces", "traces.otf2", "children", "rank-1"])
def test_no_link_in_the_folder_is_followed(run, name):
    target = run.directory / "target"
    target.mkdir()
    run.folder.mkdir()
    for planted in (name, "run-1", "earlier-1"):
        (run.folder / planted).symlink_to(target)
    env = {"PMI_RANK": "1", "PMI_SIZE": "2"} if name == "rank-1" else {}
    run.script("pairs a 1 fork { pairs b 1 }", env=env)
    assert listing(target) == []
    anchors = [path for path in run.folder.rglob("traces.otf2") if not path.is_symlink()]
    assert sorted(Trace(anchor.parent).shape() for anchor in anchors) == ["a", "b"]


@native
def test_a_job_that_clears_its_folder_is_told(run):
    outcome = run.script("pairs a 1 shell 'rm -r trace; mkdir trace' pairs b 1 finalize")
    assert outcome.lines == ["finalize -7"] and listing(run.folder) == []
    assert "no trace is written" in outcome.said[-1] and "deleted or moved" in outcome.said[-1]


@needs_mpi
def test_a_rank_whose_journal_is_deleted_is_told(run):
    script = "mpi_init barrier rank 0 { shell 'rm -r trace/journals/1' } barrier mpi_finalize"
    assert "some ranks have no events" in run.script(script, ranks=2).warnings[-1]
    assert "MPI_Barrier" in Trace(run.folder, partial=True).shape()


@native
def test_local_windows_that_are_deleted_are_missed(run):
    outcome = run.script("pairs a 1 shell 'rm -r local' pairs b 1", JOURNAL_DIR="local")
    assert "newest events are missing" in outcome.warnings[0]
    assert outcome.warnings[0] in outcome.trace.notices


@native
@uninstrumented
def test_a_failed_write_stops_the_recording_and_counts_what_is_missing(run):
    script = "begin main pairs tiny 100000 thread { pairs tiny 5000 } end main"
    command = [run.compiler.script("faults.c"), *script.split()]
    for number in itertools.count(1):
        shutil.rmtree(run.folder, ignore_errors=True)
        outcome = run(*command, env={"FAULT": f"pwrite {number} once"}, MAX_SIZE="1M")
        if (run.folder / "traces.otf2").exists():
            recorded = count_records(run.folder / "traces.otf2")["ENTER", "tiny"]
            if recorded > 10000:
                break
    assert "recording stopped early: could not write" in outcome.warnings[0]
    assert int(outcome.warnings[-1].split()[0]) + recorded == 105000
    assert outcome.trace.visits("main")[0].attributes == {"papitrace::unfinished": 1}


@native
@uninstrumented
@pytest.mark.parametrize("when", ["now", "later"])
def test_files_that_nfs_cannot_delete_yet_do_not_keep_the_folder_claimed(run, when):
    nfs = run.compiler.build("nfs_deletion.c", flags=("-shared", "-fPIC"), libraries=())
    script = "spawn { pairs a 300000 write_file spilled 0 await never } await spilled"
    run.script(script, FINISH=when, env={"LD_PRELOAD": nfs})
    if when == "later":
        run.finish(env={"LD_PRELOAD": nfs})
    assert list(run.folder.rglob(".nfs*"))
    assert run.script("pairs second 1").trace.shape() == "second"
