"""status and finish come at the worst moments of a job that is alive."""

import itertools
import json
import os
import shutil
import time

import pytest
from harness import ARCHIVE, TOOL, listing, native, needs_mpi, slow, uninstrumented
from traces import Trace

pytestmark = [native, uninstrumented]


def each_pause(run, script, function, ranks=None):
    """Yields while every process is held in one call, and then checks that no harm was done."""
    program = run.compiler.script("faults.c", mpi=bool(ranks))
    go = run.directory / "go"
    for number in itertools.count(1):
        shutil.rmtree(run.folder, ignore_errors=True)
        go.unlink(missing_ok=True)
        fault = {"FAULT": f"{function} {number} paused"}
        job = run.start(program, *script.split(), env=fault, ranks=ranks)
        is_paused = all(job.stdout.readline() == "fault\n" for _ in range(ranks or 1))
        if is_paused:
            yield
        go.touch()
        outcome = run.wait(job)
        assert outcome.warnings == [] and listing(run.folder) == ARCHIVE
        assert len(outcome.trace.visits("a")) == 2 * (ranks or 1)
        if not is_paused:
            assert number > 1
            return


def look_and_finish(run):
    listed = run(TOOL, "list", "--format", "json", run.folder, status=None).stdout
    assert "died" not in [row["state"] for row in json.loads(listed or "[]")]
    assert "has died" not in run(TOOL, "status", run.folder, status=None).stdout
    assert "Trace written" not in run.finish(status=None).stdout


@slow
@pytest.mark.parametrize("function", ["mkdir", "open", "pwrite", "rename", "remove"])
def test_a_process_is_spared_from_its_first_step_to_its_last(run, function):
    for _ in each_pause(run, "pairs a 2", function):
        look_and_finish(run)


def test_a_process_is_spared_before_its_log_names_it(run):
    looks = 0
    for _ in each_pause(run, "pairs a 2", "open"):
        if [path for path in run.folder.glob("start-*") if not listing(path)]:
            look_and_finish(run)
            looks += 1
    assert looks > 0


def test_one_that_died_there_is_finished_once_it_cannot_be_starting(run):
    program = run.compiler.script("faults.c")
    run(program, "pairs", "a", 1, env={"FAULT": "pwrite 1 killed"}, status=-9)
    assert "is just starting" in run.finish(status=1).stderr
    (staging,) = run.folder.glob("start-*")
    os.utime(staging, (0, time.time() - 3600))
    assert run.finish().trace.visits("a") == []


@slow
@needs_mpi
def test_ranks_are_spared_while_they_move_into_the_jobs_folder(run):
    for _ in each_pause(run, "mpi_init pairs a 2 mpi_finalize", "link", ranks=2):
        look_and_finish(run)


@pytest.mark.parametrize("launch", [{}, {"PMI_RANK": 0, "PMI_SIZE": 2}], ids=["alone", "launched"])
def test_a_job_that_ends_while_finish_looks_keeps_its_trace(run, launch):
    faults = run.compiler.build("faults.c", flags=("-shared", "-fPIC"), libraries=())
    folder = run.folder / "rank-0" if launch else run.folder
    for number in range(1, 6):
        shutil.rmtree(run.folder, ignore_errors=True)
        job = run.start_script("pairs a 2 say ready await end", env=launch)
        pause = {"LD_PRELOAD": faults, "FAULT": f"open {number} paused"}
        finish = run.start(TOOL, "finish", run.folder, env=pause)
        assert finish.stdout.readline() == "fault\n"
        (run.directory / "end").touch()
        run.wait(job)
        (run.directory / "go").touch()
        assert "cannot" not in run.wait(finish, status=None).stderr
        assert listing(folder) == ARCHIVE and Trace(folder).shape() == "a a"
        for name in ("end", "go"):
            (run.directory / name).unlink()
