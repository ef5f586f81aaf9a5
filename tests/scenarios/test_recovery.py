"""papitrace finish: after a death, while the job runs, and with damaged journals."""

import fcntl
import os
import pty
import shlex
import shutil
import struct
import subprocess
import time

import pytest
from harness import (
    ARCHIVE,
    SOURCE,
    TOOL,
    listing,
    native,
    needs_mpi,
    slow,
    uninstrumented,
)
from page_faults import FAULTS
from traces import Trace, count_records

UNFINISHED = {"papitrace::unfinished": 1}


def journal_in(folder):
    (log,) = folder.rglob("log")
    return log.parent


def tiny_pairs(folder):
    return count_records(folder / "traces.otf2")["LEAVE", "tiny"]


@pytest.mark.parametrize(
    "death", ["kill", "_exit", *(pytest.param(how, marks=slow) for how in ("segfault", "abort"))]
)
def test_a_serial_death_loses_nothing(run, death):
    script = f"begin main thread {{ pairs t 2 }} pairs tiny 15000 begin last crash {death}"
    assert run.script(script, EVENTS=FAULTS, status=None).status != 0
    outcome = run.finish()
    assert "rank 0: main > last" in outcome.stdout
    trace = outcome.trace
    assert (len(trace.visits("tiny")), trace.shape(thread=1)) == (15000, "t t")
    assert [trace.visits(name)[0].attributes for name in ("main", "last", "tiny")] == [
        *(UNFINISHED, UNFINISHED, {})
    ]
    assert trace.facts["PAPITRACE::CUT_SHORT"] == "true"
    assert trace.notices == [outcome.warning("cut short")]
    assert listing(run.folder) == ARCHIVE
    assert "already finished" in run.finish().stdout


def test_a_killed_process_keeps_true_times(run):
    died = run.script("begin nap sleep 400 end nap crash kill", status=-9)
    trace = run.finish().trace
    assert 0.399 < trace.seconds(trace.visits("nap")[0]) < died.seconds


@needs_mpi
@pytest.mark.parametrize("death", ["crash kill", "crash segfault", "mpi_abort", "exit 0"])
def test_an_mpi_death_loses_nothing(run, death):
    script = (
        "mpi_init begin solve pairs step 3 rank 0 { send 1 8 } rank 1 { recv 0 } barrier"
        f" rank 1 {{ {death} }} barrier"
    )
    died = run.script(script, ranks=3, EVENTS=FAULTS, status=None)
    if not death.startswith("crash"):
        assert sum(f"papitrace finish {run.folder}" in line for line in died.said) == 1
    run.finish()
    trace = Trace(run.folder, partial=True)
    assert (len(trace.visits("step")), len(trace.match_messages())) == (9, 1)
    assert not trace.complete


@needs_mpi
@pytest.mark.parametrize("how", [{}, {"ranks": 3}], ids=["on all cores", "under mpiexec"])
def test_a_deadlock_is_seen_at_a_glance(run, how):
    script = "mpi_init begin solve say ready rank 3 { recv 0 } barrier"
    job = run.start_script(script, ranks=4, ready=4)
    run.wait_until_seen("ranks 0-2: solve > MPI_Barrier", "rank 3: solve > MPI_Recv from 0")
    run.kill(job)
    outcome = run.finish(**how)
    assert outcome.lines[:3] == [
        "Last seen:",
        "  ranks 0-2: solve > MPI_Barrier",
        "  rank 3: solve > MPI_Recv from 0",
    ]
    assert outcome.trace.shape(3) == "MPI_Init_thread solve(MPI_Recv)"
    assert len(outcome.warnings) == 1


@needs_mpi
def test_a_hang_is_not_blamed_on_the_peer_of_an_earlier_call(run):
    exchange = "rank 1 { send 0 8 } rank 0 { recv 1 }"
    run.start_script(
        f"mpi_init {exchange} say ready rank 2 {{ await never }} barrier", ranks=3, ready=3
    )
    run.wait_until_seen("ranks 0-1: MPI_Barrier", "rank 2: outside any region")


def test_a_live_job_is_refused_but_gives_snapshots(run):
    job = run.start_script("begin main pairs a 2 say ready await go pairs b 1 end main")
    assert "--snapshot" in run.finish(status=1).stderr
    run.finish("--snapshot", "-o", "copy")
    assert listing(run.directory / "copy") == ARCHIVE
    assert Trace(run.directory / "copy").shape() == "main(a a)"
    (run.directory / "go").touch()
    assert run.wait(job).trace.shape() == "main(a a b)"


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
def test_a_snapshot_shows_how_long_a_job_has_hung(run, clock):
    before = time.monotonic()
    run.start_script("begin stuck say ready await go", CLOCK=clock)
    stuck_since = time.monotonic()
    run.wait_until_seen("rank 0: stuck")
    shortest = time.monotonic() - stuck_since
    run.finish("--snapshot", "-o", "copy")
    longest = time.monotonic() - before
    trace = Trace(run.directory / "copy")
    assert shortest < trace.seconds(trace.visits("stuck")[0]) < longest


@pytest.mark.parametrize("part", ["traces.otf2", "journals/"])
def test_the_command_for_later_can_be_pasted_and_a_part_stands_for_the_folder(run, part):
    folder = run.directory / "it's mine"
    (advice,) = run.script("pairs a 1", OUTPUT=folder, FINISH="later").said
    assert shlex.split(advice.split("run: ")[1]) == ["papitrace", "finish", str(folder)]
    run(TOOL, "finish", f"{folder}/{part}")
    assert Trace(folder).shape() == "a"
    assert "reading ./it's mine/traces.otf2" in run(TOOL, "report", ".").stderr


def test_snapshots_of_a_busy_thread_are_sound(run):
    busy = "pairs tiny 1 say ready repeat 3000 { pairs tiny 300 sleep 1 }"
    job = run.start_script(f"pairs a 1 spawn {{ {busy} }} await go exit 0")
    for _ in range(5):
        assert len(run.finish("--snapshot", "-o", "copy").warnings) == 1
    counts = [tiny_pairs(run.directory / "copy" / name) for name in ("earlier-1", ".")]
    assert 0 < counts[0] <= counts[1]
    (run.directory / "go").touch()
    assert run.wait(job).warnings == []


@pytest.mark.parametrize("locks_work", [True, False])
def test_a_live_job_is_refused_from_another_host(run, other_host, locks_work):
    job = run.start_script(
        "pairs a 1 say ready await go", JOURNAL_DIR="local", SYNC_INTERVAL="200ms"
    )
    if not locks_work:
        log = journal_in(run.folder) / "log"
        shutil.copy(log, log.with_name("unlocked"))
        log.with_name("unlocked").rename(log)
    assert "still running" in run(*other_host, TOOL, "finish", run.folder, status=1).stderr
    assert run(*other_host, TOOL, "finish", "--force", run.folder).trace.shape() == "a"
    run.kill(job)


def damage_block(journal):
    with open(journal / "stream-0", "r+b") as stream:
        stream.seek(300000)
        stream.write(b"damage")


@pytest.mark.parametrize(
    "damage, lost_blocks, message",
    [
        (damage_block, 1, "KiB of its journal is damaged"),
        (lambda j: os.truncate(j / "stream-0", 600000), 1, "damaged or missing"),
        (lambda j: (j / "stream-0").unlink(), 3, "damaged or missing"),
        (lambda j: (j / "window-0").unlink(), 0.1, "last events are missing"),
        (lambda j: os.truncate(j / "window-0", 1000), 0.1, "damaged or missing"),
    ],
)
def test_damage_costs_only_its_own_part(run, damage, lost_blocks, message):
    pairs_in_block = 32230
    run.script("begin main thread { pairs t 2 } pairs tiny 100000 end main", FINISH="later")
    damage(journal_in(run.folder))
    outcome = run.finish()
    assert "rank 0, thread 0" in outcome.warnings[0] and message in outcome.warnings[0]
    assert 100000 - tiny_pairs(run.folder) == pytest.approx(lost_blocks * pairs_in_block, abs=1500)
    records = count_records(run.folder / "traces.otf2")
    assert [records[kind, name] for kind in ("ENTER", "LEAVE") for name in ("main", "t")] == [
        1,
        2,
    ] * 2
    assert list(run.folder.glob("journals-damaged-*/0/log"))
    assert "already finished" in run.finish().stdout


def test_a_lost_log_costs_names_but_no_events(run):
    run.script("begin main pairs a 2 end main", FINISH="later")
    (journal_in(run.folder) / "log").unlink()
    outcome = run.finish()
    assert "rank 0: the journal's log is damaged" in outcome.stderr
    assert len(outcome.trace.timeline().visits) == 3


@needs_mpi
def test_a_missing_rank_is_named(run):
    run.script("mpi_init pairs a 1 mpi_finalize", ranks=4, FINISH="later")
    for rank in "03":
        shutil.rmtree(run.folder / "journals" / rank)
    outcome = run.finish()
    outcome.warning("ranks 0, 3: the journal is missing")
    assert [len(outcome.trace.visits("a", rank)) for rank in range(4)] == [0, 1, 1, 0]


def test_a_newer_journal_is_refused_and_kept(run):
    run.script("pairs a 1", FINISH="later")
    with open(journal_in(run.folder) / "log", "r+b") as log:
        log.seek(8)
        log.write(struct.pack("<Ii", 99, ~99))
    assert "version 99" in run.finish(status=1).stderr
    assert listing(run.folder) == ["journals"]


@pytest.mark.parametrize("fixture", sorted((SOURCE / "tests/fixtures").glob("journal-v*")))
def test_every_format_version_still_opens(run, fixture):
    """Each holds the journals of two runs, and the listings of their traces."""
    shutil.copytree(fixture, run.folder, copy_function=shutil.copyfile)
    subprocess.run(["chmod", "-R", "u+w", run.folder], check=True)
    run.finish()
    for name in ("killed", "ring"):
        trace = Trace(run.folder / name)
        events = subprocess.run(["otf2-print", trace.anchor], capture_output=True, text=True).stdout
        kept = [line.split()[:3] for line in (fixture / f"{name}.txt").read_text().splitlines()]
        assert [line.split()[:3] for line in events.splitlines()[5:] if line[0] != " "] == kept
    if (fixture / "values.txt").exists():
        samples = Trace(run.folder / "killed").of_kind("Metric")
        values = [" ".join(map(str, event.values)) for _, event in samples]
        assert values == (fixture / "values.txt").read_text().splitlines()


@needs_mpi
def test_finish_later_records_up_to_exit(run):
    script = "begin main mpi_init barrier mpi_finalize pairs late 1 end main"
    outcome = run.script(script, ranks=2, FINISH="Later", ARCHIVE_NAME="mine")
    outcome.warning(f"papitrace finish {run.folder}")
    assert listing(run.folder) == ["journals"]
    assert run.finish(ARCHIVE_NAME="other").warnings == []
    trace = Trace(run.folder, name="mine")
    assert trace.shape(1) == "main(MPI_Init_thread MPI_Barrier MPI_Finalize late)"
    assert trace.complete and trace.facts["PAPITRACE::CUT_SHORT"] == "false"


def test_several_folders_with_nested_runs(run):
    run.script("pairs old 1")
    run.script("pairs a 1 fork { pairs child 1 crash kill } crash kill", status=-9)
    run.script("pairs b 1 crash kill", status=-9)
    run.script("pairs c 1", OUTPUT="other/deep", FINISH="later")
    run.finish("other")
    shapes = {Trace(anchor.parent).shape() for anchor in run.directory.rglob("traces.otf2")}
    assert shapes == {"old", "a", "b", "c", "child"}
    assert Trace(run.folder).shape() == "a"


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ([], 2, "name the folder"),
        (["absent"], 1, "cannot read"),
        (["."], 1, "holds no journals"),
        (["--snapshot", "."], 2, "needs -o"),
        (["-j", "0", "."], 2, "positive number"),
    ],
)
def test_mistakes_are_explained(run, arguments, status, message):
    assert message in run(TOOL, "finish", *arguments, status=status).stderr


def test_two_finishes_do_not_meet(run):
    run.script("pairs a 1", FINISH="later")
    with open(run.folder / "journals/finishing", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another papitrace finish" in run.finish(status=1).stderr
    assert run.finish().trace.shape() == "a"


def test_long_work_is_announced(run):
    outcome = run.script("pairs tiny 4500000")
    assert "MiB of journals" in outcome.said[0] and "papitrace finish" in outcome.said[0]
    shutil.rmtree(run.folder)


@native
@uninstrumented
def test_long_work_shows_progress_on_a_terminal(run):
    clock = run.compiler.build("hurried_clock.c", flags=("-shared", "-fPIC"), libraries=())
    run.script("pairs tiny 100000", FINISH="later")
    terminal, screen = pty.openpty()
    run.finish(env={"LD_PRELOAD": clock}, preexec_fn=lambda: os.dup2(screen, 2))
    os.close(screen)
    assert b"\rEncoding: " in os.read(terminal, 4096)


@needs_mpi
def test_a_recovered_trace_is_still_synchronised(run, on_own_host):
    ring = "rank 0 { send 1 8 recv 1 } rank 1 { recv 0 send 0 8 }"
    script = run.script_command(f"mpi_init repeat 20 {{ {ring} }} barrier crash kill")
    died = run(*on_own_host, *script, ranks=2, CLOCK="monotonic", status=None)
    trace = run.finish("--force").trace
    assert len(trace.messages) == 40
    assert trace.clock.trace_length < died.seconds * trace.clock.timer_resolution
    error = trace.facts["PAPITRACE::CLOCK_ERROR_NS"]
    assert any(f"to within {error} ns" in notice for notice in trace.notices)


def test_a_relative_folder_in_a_deleted_directory_is_a_clear_error(run):
    script = 'mkdir gone && cd gone && rmdir ../gone && exec "$@" finish trace'
    outcome = run("sh", "-c", script, "sh", TOOL, status=1)
    outcome.warning("cannot read trace (No such file")
