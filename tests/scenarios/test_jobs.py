"""The names and facts of runs in batch jobs, and finding them again. See also test_slurm.py."""

import json
import os
import re
import shutil
import signal

import pytest
from harness import BUILD, TOOL, listing, native, needs_mpi, needs_program, output_of, wait_until
from traces import Trace

JOB = {"SLURM_JOB_ID": 6, "SLURM_JOB_NAME": "job"}


def announced(outcome):
    return re.search(r"trace written to (\S+)/traces.otf2", outcome.stderr)[1]


def report(run, folder):
    return json.loads(run(TOOL, "report", "--format=json", folder).stdout)


def runs_in(run, *folders):
    return json.loads(run(TOOL, "list", "--format=json", *folders).stdout)


@pytest.mark.parametrize(
    "env, name",
    [
        ({"SLURM_JOB_ID": 8, "SLURM_ARRAY_JOB_ID": 6, "SLURM_ARRAY_TASK_ID": 0}, "6_0"),
        ({"PBS_JOBID": "12[3].server"}, "12[3].server"),
        ({"LSB_JOBID": 12, "LSB_JOBINDEX": 3}, "12_3"),
        ({"LSB_JOBID": 12, "LSB_JOBINDEX": 0}, "12"),
        ({"FLUX_JOB_ID": "ƒ2Ab"}, "ƒ2Ab"),
        ({"JOB_ID": "../12", "SGE_TASK_ID": "undefined"}, ".._12"),
    ],
)
def test_a_job_has_the_name_that_its_user_knows(run, env, name):
    run.script("pairs a 1", OUTPUT="%j", env=env)
    assert listing(run.directory) == [name]
    assert report(run, name)["run"]["job"] == name


@pytest.mark.parametrize(
    "runs",
    [
        {".": {"SLURM_STEP_ID": 1}, "step-2": {"SLURM_STEP_ID": 2}, "step-5": {"SLURM_STEP_ID": 5}},
        {".": {}, "run-2": {}, "attempt-2-run-3": {"SLURM_RESTART_COUNT": 1}},
        {
            ".": {"SLURM_STEP_ID": 0},
            "attempt-2-step-0": {"SLURM_STEP_ID": 0, "SLURM_RESTART_COUNT": 1},
        },
        {name: {"SLURM_STEP_ID": 0} for name in (".", "step-0")},
    ],
)
def test_an_announced_path_stays_true(run, runs):
    for number, (name, env) in enumerate(runs.items()):
        outcome = run.script(f"pairs r{number} 1", OUTPUT="%j", env={**JOB, **env})
        assert announced(outcome) == str(run.directory / "6" / name)
    for number, name in enumerate(runs):
        assert Trace(run.directory / "6" / name).shape() == f"r{number}"
    assert f"the first of {len(runs)} runs" in run(TOOL, "report", "6").stderr


@needs_mpi
def test_launches_in_a_job_do_not_mix(run):
    env = {"PBS_JOBID": "12.server"}
    run.script("pairs a 1", ranks=2, OUTPUT="%j", env=env)
    run.script("pairs b 1", ranks=3, OUTPUT="%j", env=env)
    run.script("pairs c 1 mpi_init mpi_finalize", ranks=2, OUTPUT="%j", env=env)
    folder = run.directory / "12.server"
    found = {str(p.parent.relative_to(folder)): Trace(p.parent) for p in folder.rglob("*.otf2")}
    expected = {f"rank-{rank}": "a" for rank in range(2)}
    expected.update({f"run-2/rank-{rank}": "b" for rank in range(3)}, **{"run-3": "c"})
    assert {name: trace.shape()[0] for name, trace in found.items()} == expected


def test_a_folder_without_a_trace_gives_its_newest_and_says_so(run):
    run.script("pairs a 1 crash kill", status=-signal.SIGKILL)
    run.script("pairs b 1")
    outcome = run(TOOL, "report", "trace")
    assert " b\n" in outcome.stdout
    assert "reading trace/run-1/traces.otf2, the newest trace of 2 runs" in outcome.said[0]
    assert "papitrace finish trace" in outcome.said[1]

    for name, date in (("9", 2000), ("10", 1000)):
        run.script("pairs a 1", OUTPUT=f"all/{name}")
        os.utime(run.directory / f"all/{name}/traces.otf2", (date, date))
    run(TOOL, "report", "all").warning("reading all/9/traces.otf2", "papitrace list all")


def test_list_shows_every_run_and_changes_nothing(run):
    run.script("begin a sleep 20 end a", OUTPUT="all/done", env=JOB)
    run.script("pairs a 1 crash kill", status=-signal.SIGKILL, OUTPUT="all/killed")
    run(TOOL, "finish", "all/killed")
    run.script("pairs a 1 crash kill", status=-signal.SIGKILL, OUTPUT="all/deep/dead", env=JOB)
    run.script("pairs a 1", OUTPUT="all/later", FINISH="later")
    run.script("pairs a 1", OUTPUT="all/broken\x1b")
    (run.directory / "all/broken\x1b/traces.def").write_bytes(b"")
    run.start_script("pairs a 1 say ready await go", OUTPUT="all/live")
    before = sorted(run.directory.rglob("*"))

    rows = runs_in(run, "all/")
    assert [(row["path"], row["state"], row["job"]) for row in rows] == [
        ("all/broken\x1b", "damaged", ""),
        ("all/done", "finished", "6"),
        ("all/killed", "cut short", ""),
        ("all/deep/dead", "died", "6"),
        ("all/later", "unwritten", ""),
        ("all/live", "running", ""),
    ]
    assert {(row["program"], row["ranks"]) for row in rows[1:]} == {("script", 1)}
    files = [path for path in (run.directory / "all/done").rglob("*") if path.is_file()]
    assert rows[1]["bytes"] == sum(path.stat().st_size for path in files)
    assert rows[1]["seconds"] >= 0.02

    text = run(TOOL, "list")
    assert text.stderr == "" and "\x1b" not in text.stdout and "papitrace finish" in text.lines[-1]
    assert re.fullmatch(
        r"script +6 +1  \d{4}-\d\d-\d\d \d\d:\d\d .* finished +./all/done", text.lines[2]
    )
    assert sorted(run.directory.rglob("*")) == before


def test_list_explains_an_empty_or_missing_folder(run):
    assert run(TOOL, "list").lines == ["No runs were found"]
    run(TOOL, "list", "nowhere", status=1).warning("cannot read nowhere")


@native
@needs_program("readelf")
def test_the_archive_has_the_circumstances(run):
    program = run.compiler.script(flags=("-Wl,--build-id",))
    cpu = max(os.sched_getaffinity(0))
    env = {**JOB, "SLURM_STEP_ID": 3, "SLURM_RESTART_COUNT": 1}
    run(program, "pairs", "a", 1, env=env, preexec_fn=lambda: os.sched_setaffinity(0, {cpu}))
    facts = report(run, run.folder)["run"]
    assert (facts["job"], facts["nodes"]) == ("6.3 attempt 2", [os.uname().nodename])
    assert f"Build ID: {facts['build_id']}\n" in output_of("readelf", "--notes", program)
    assert BUILD.cpu != "x86_64" or f": {facts['cpu_model']}\n" in output_of("cat", "/proc/cpuinfo")
    properties = Trace(run.folder).definitions.location_properties
    assert {p.name: p.value for p in properties}["papitrace::cpus"] == str(cpu)


def bind_to_one_cpu():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def crowding(run, script, **options):
    run.script(script, preexec_fn=bind_to_one_cpu, **options)
    return [line for line in report(run, run.folder)["findings"] if "share a core" in line]


@native
def test_threads_crowd_a_core_only_while_they_live_together(run):
    assert crowding(run, "repeat 4 { thread { begin t sleep 5 end t } }") == []
    both = " ".join(f"spawn {{ begin t write_file {name} 0 await never }}" for name in "ab")
    run.start_script(f"{both} await a await b say ready await never", preexec_fn=bind_to_one_cpu)

    # The warning weighs lifetimes, so it comes once the two have shared most of the run.
    def is_reported():
        shutil.rmtree(run.directory / "glimpse", ignore_errors=True)
        run.finish("--snapshot", "-o", "glimpse")
        return any("about 2 of them" in line for line in report(run, "glimpse")["findings"])

    wait_until(is_reported)


@needs_mpi
def test_ranks_that_share_a_core_are_reported(run):
    (line,) = crowding(run, "mpi_init repeat 20 { barrier } mpi_finalize", ranks=3)
    assert "ran on 1 core" in line


@native
@pytest.mark.parametrize(
    "number, words", [(signal.SIGTERM, "time limit"), (signal.SIGINT, "interrupted")]
)
def test_finish_says_what_stopped_it(run, number, words):
    run(f"{BUILD.build}/bench/synthesize", run.folder, 100)
    # Its output is a full pipe, so it cannot end before the signal has come.
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    while True:
        try:
            os.write(writer, b"x")
        except BlockingIOError:
            break
    os.set_blocking(writer, True)

    def prepare():
        os.dup2(writer, 1)
        signal.signal(number, signal.SIG_DFL)

    child = run.start(TOOL, "finish", "-j", 3, run.folder, preexec_fn=prepare)
    children = f"/proc/{child.pid}/task/{child.pid}/children"
    wait_until(lambda: len(output_of("cat", children).split()) == 2)
    for worker in output_of("cat", children).split():
        wait_until(lambda: ignores(worker, number))
        os.kill(int(worker), number)
    child.send_signal(number)
    run.wait(child, status=-number).warning(words, "Nothing is lost")
    os.close(reader)
    os.close(writer)
    run.finish()
    assert (run.folder / "traces.otf2").exists()


def ignores(pid, number):
    mask = re.search(r"SigIgn:\s+(\w+)", output_of("cat", f"/proc/{pid}/status"))[1]
    return int(mask, 16) >> (number - 1) & 1
