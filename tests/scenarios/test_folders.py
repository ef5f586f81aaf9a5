"""Where a trace goes, and that nothing is overwritten."""

import re
import signal
import socket

from harness import ARCHIVE, TOOL, listing, needs_mpi, wait_until
from traces import Trace


def test_the_last_line_says_where_the_trace_is(run):
    outcome = run.script("pairs a 1", OUTPUT="deep/er/trace/")
    (line,) = outcome.said
    assert f"{run.directory}/deep/er/trace/traces.otf2" in line
    assert listing(run.directory / "deep/er/trace") == ARCHIVE


def test_the_default_folder_is_always_new(run):
    for name in "abc":
        run.script(f"pairs {name} 1", OUTPUT=None)
    folders = listing(run.directory)
    assert all(re.fullmatch(r"papitrace-script-\d{8}-\d{6}(-\d)?", name) for name in folders)
    assert [Trace(run.directory / name).shape() for name in folders] == ["a", "b", "c"]


def test_placeholders(run):
    env = {"SLURM_JOB_ID": "77", "CASE": "big"}
    child = run.start(*run.script_command("pairs a 1"), OUTPUT="%j-%h-%p-%q{CASE}-%%", env=env)
    assert run.wait(child).warnings == []
    assert listing(run.directory) == [f"77-{socket.gethostname()}-{child.pid}-big-%"]


def test_chdir_does_not_move_the_trace(run):
    outcome = run.script("begin a chdir / pairs b 100000 end a", OUTPUT="trace")
    assert (outcome.warnings, listing(run.folder)) == ([], ARCHIVE)


def test_earlier_traces_move_aside_and_other_files_stay(run):
    run.folder.mkdir()
    (run.folder / "notes.txt").write_text("mine")
    for name in "abc":
        run.script(f"pairs {name} 1")
    assert listing(run.folder) == ["earlier-1", "earlier-2", "notes.txt", *ARCHIVE]
    shapes = [Trace(run.folder / name).shape() for name in ("earlier-1", "earlier-2", ".")]
    assert shapes == ["a", "b", "c"]


def test_another_tools_trace_is_not_touched(run):
    run.folder.mkdir()
    (run.folder / "traces.otf2").write_text("not ours")
    run.script("pairs a 1")
    assert (run.folder / "traces.otf2").read_text() == "not ours"
    assert Trace(run.folder / "run-1").shape() == "a"


def test_a_crashed_run_keeps_its_folder(run):
    run.script("pairs a 1 raise 9", status=-signal.SIGKILL)
    (journal,) = listing(run.folder)
    run.script("pairs b 1")
    assert listing(run.folder) == ["run-1", journal]
    assert Trace(run.folder / "run-1").shape() == "b"


def test_a_live_run_keeps_its_folder(run):
    first = run.start_script("pairs a 1 say ready await go")
    run.script("pairs b 1")
    (run.directory / "go").touch()
    assert run.wait(first).trace.shape() == "a"
    assert Trace(run.folder / "run-1").shape() == "b"


def test_simultaneous_runs_all_keep_their_traces(run):
    children = [run.start(*run.script_command(f"pairs r{i} 1")) for i in range(8)]
    for child in children:
        run.wait(child)
    shapes = [Trace(anchor.parent).shape() for anchor in run.folder.rglob("traces.otf2")]
    assert sorted(shapes) == [f"r{i}" for i in range(8)]


def test_an_unwritable_folder_leaves_the_program_running(run):
    (run.directory / "file").touch()
    outcome = run.script("begin a pairs b 5 end a say done", OUTPUT="file/trace")
    outcome.warning("file/trace", "Not a directory", "PAPITRACE_OUTPUT")
    assert outcome.lines == ["done"]


@needs_mpi
def test_launched_processes_without_mpi_each_get_a_folder(run):
    outcome = run.script("pairs a 1", ranks=3, OUTPUT=None, EVENTS="NO_SUCH_EVENT")
    (folder,) = run.directory.iterdir()
    assert listing(folder) == ["rank-0", "rank-1", "rank-2"]
    assert [Trace(rank).shape() for rank in folder.iterdir()] == ["a"] * 3
    assert sum("NO_SUCH_EVENT" in line for line in outcome.said) == 1
    assert len(outcome.said) == 2


@needs_mpi
def test_rank_zero_names_the_folder_for_all(run):
    run.script("pairs early 1 mpi_init mpi_finalize", ranks=3, OUTPUT="trace-%p")
    (folder,) = run.directory.iterdir()
    assert listing(folder) == ARCHIVE
    assert len(Trace(folder).visits("early")) == 3


@needs_mpi
def test_an_mpi_job_moves_an_earlier_trace_aside(run):
    run.script("pairs a 1")
    outcome = run.script("mpi_init mpi_finalize", ranks=2)
    assert listing(run.folder) == ["earlier-1", *ARCHIVE]
    assert len(outcome.trace.timelines) == 2


def test_a_page_moves_with_its_trace(run):
    run.script("pairs a 1")
    run(TOOL, "view", run.folder)
    run.script("pairs b 1")
    assert "traces.html" in listing(run.folder / "earlier-1")
    assert "traces.html" not in listing(run.folder)
    (run.folder / "traces.html").write_text("not ours")
    run.script("pairs c 1")
    assert (run.folder / "traces.html").read_text() == "not ours"


def test_children_move_with_their_parent(run):
    def file_times_have_moved_on():
        """They tell the runs apart, and advance only with the kernel's tick."""
        now = run.directory / "now"
        now.touch()
        later = now.stat().st_mtime_ns > (run.folder / "traces.otf2").stat().st_mtime_ns
        now.unlink()
        return later

    for name in "ab":
        run.script(f"pairs {name} 1 fork {{ pairs child_of_{name} 1 }}")
        wait_until(file_times_have_moved_on)
    for folder, name in (("earlier-1", "a"), (".", "b")):
        (child,) = (run.folder / folder / "children").iterdir()
        assert Trace(child).shape() == f"child_of_{name}"


def test_a_child_may_choose_the_folder_of_its_next_trace(run):
    run.script("pairs a 1 fork { pairs b 1 finalize set output own init pairs c 1 }")
    assert Trace(run.directory / "own").shape() == "c"


def test_finish_leaves_the_users_namesakes_alone(run):
    mine = ["journals/2024/log", "journals/notes", ".discarded-drafts/a", "b/journals/1/paper"]
    for name in mine:
        (run.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (run.folder / name).write_text("mine")
    run.script("pairs a 1 crash kill", status=-signal.SIGKILL)
    run.script("pairs b 1 crash kill", status=-signal.SIGKILL, OUTPUT=run.folder / "journals/7")
    run.finish()
    assert [Trace(run.folder / name).shape() for name in ("run-1", "journals/7")] == ["a", "b"]
    assert [(run.folder / name).read_text() for name in mine] == ["mine"] * len(mine)
    assert listing(run.folder / "b") == ["journals"]


@needs_mpi
def test_a_file_that_the_job_puts_among_the_journals_stays(run):
    outcome = run.script("mpi_init write_file trace/journals/mine 1 mpi_finalize", ranks=2)
    assert (outcome.warnings, listing(run.folder / "journals")) == ([], ["mine"])
    assert "unfinished" not in run(TOOL, "report", run.folder).stderr


@needs_mpi
def test_a_file_with_the_archives_name_is_not_replaced(run):
    outcome = run.script("mpi_init write_file trace/traces.def 1 mpi_finalize", ranks=2)
    assert "papitrace finish" in outcome.warnings[-1]
    assert run.finish().trace.shape() == "MPI_Init_thread MPI_Finalize"
    assert (run.folder / "earlier-1/traces.def").read_bytes() == bytes(1024)
