"""papitrace status on jobs that hang, run, have died or are finished."""

import json
import os

import pytest
from harness import TOOL, needs_mpi, wait_until
from profiles import report_of

WORLD = "on MPI_COMM_WORLD"

# Each case has the kinds of its causes, and parts of the lines that explain it.
HANGS = {
    "cycle": (
        ["cycle"],
        "0 waits for 1, 1 for 2, 2 for 0. That is a deadlock.",
        "  ranks 0-2: solve > MPI_Recv, ",
        '    rank 2 waits for a receive from rank 0 with tag 7 on "reversed"',
        f"    rank 3 waits for a collective {WORLD}; ranks 0-2 have not arrived",
    ),
    "wrong_tag": (
        ["tag", "cycle"],
        f"rank 0 waits for tag 7 {WORLD}, but the only message that rank 2 has",
        "for it there has tag 8.",
        f"    rank 0 waits for a receive from rank 1 with tag 7 {WORLD}; it has been sent",
        f"    ranks 1-3 wait for a collective {WORLD}; rank 0 has not arrived",
    ),
    "wrong_comm": (
        ["communicator", "cycle"],
        f'rank 0 waits for a message {WORLD}, but rank 1 has sent it on "reversed"',
        "  ranks 1-3: MPI_Finalize, ",
    ),
    "collectives": (
        ["collectives"],
        'on different communicators: ranks 0-1 are in MPI_Barrier on "reversed"; ',
        f"ranks 2-3 are in MPI_Allreduce {WORLD}.",
    ),
    "two_faults": (["cycle", "collectives"], 'rank 3 is in MPI_Barrier on "reversed".'),
    "skipped_collective": (
        ["collectives"],
        f"different collectives: rank 0 is in MPI_Finalize {WORLD}; ranks 1-3 are in MPI_Barrier",
    ),
    "computing": (
        ["computing"],
        "still computing, in <slow>",
        "with ranks 0-1, 3 waiting for it.",
        f"    ranks 0-1, 3 wait for a collective {WORLD}; rank 2 has not arrived",
    ),
    "polling": (
        ["cycle", "cycle"],
        "2 waits for 3, 3 for 2",
        "  ranks 0-3: polling with MPI_Test, ",
        *(
            f"rank 3 waits for a receive from rank 2 with {tag}"
            for tag in ("tag 10", "tag 11", "any tag")
        ),
    ),
    "sends": (["cycle", "cycle"], f"    rank 0 waits for a send to rank 1 with tag 3 {WORLD}"),
    "many_requests": (["cycle", "cycle"], "    and 388 more"),
    "way_out": ([], "    and 1 more", "    ranks 1-3 wait for a receive from rank 0"),
    "wrong_tag_long_ago": (
        ["tag", "cycle"],
        "the only message that rank 1 has for it there has tag 8",
    ),
}


def status_of(run):
    outcome = run(TOOL, "status", "--format", "json", run.folder, status=None)
    return json.loads(outcome.stdout) if outcome.status == 0 else {"causes": [], "lines": []}


def explains(text, parts):
    return all(part in text for part in parts)


def hang(run, case, **options):
    job = run.start(run.compiler.mpi("mpi_hangs.c", "mpi_cases.c"), case, ranks=4, **options)
    kinds, *parts = HANGS[case]

    def is_explained():
        status = status_of(run)
        found = [cause["kind"] for cause in status["causes"]]
        return found == kinds and explains("\n".join(status["lines"]), parts)

    wait_until(is_explained, pause=0.1)
    return job


@needs_mpi
@pytest.mark.parametrize("case", HANGS)
def test_a_hang_is_explained_while_it_lasts_and_ever_after(run, case):
    job = hang(run, case, MODE="profile" if "long_ago" in case else None)
    parts = HANGS[case][1:]
    live = run(TOOL, "status", run.folder).stdout
    assert "on 4 ranks has been running for" in live and "Top regions so far" in live
    assert explains(live, parts) and "\033" not in live
    run.kill(job)

    wait_until(lambda: status_of(run)["state"] == "died")
    dead = status_of(run)
    assert explains("\n".join(dead["lines"]), parts)
    assert [cause["kind"] for cause in dead["causes"]] == HANGS[case][0]
    assert "papitrace finish" in run(TOOL, "status", run.folder).lines[0]
    run.finish("--jobs", 3)
    assert status_of(run)["lines"] == report_of(run)["status"] == dead["lines"]
    report = run(TOOL, "report", run.folder).stdout
    assert report.startswith("The job did not run to its end") and "\033" not in report
    assert explains(report.split("\n\n")[0], parts)


@needs_mpi
def test_scripts_get_peers_tags_and_missing_members(run):
    hang(run, "wrong_tag")
    status = status_of(run)
    first, second = status["threads"][:2]
    assert (status["state"], status["ranks"], first["call"]) == ("running", 4, "MPI_Waitall")
    assert [(w["peer"], w["tag"], w["met"]) for w in first["waits"]] == [
        (1, 7, True),
        (2, 7, False),
    ]
    assert status["collectives"][second["waits"][0]["collective"]] == {"missing": [0]}
    assert first["seconds"] >= 0.25 and "MPI_Barrier" in [r["name"] for r in status["regions"]]


@needs_mpi
def test_a_rank_that_has_died_is_named(run):
    outlives = ["sh", "-c", '"$@"; exec sleep 1000', "sh"]
    command = run.script_command("mpi_init barrier begin solve rank 1 { crash kill } barrier")
    run.start(*outlives, *command, ranks=2)
    cause = "Rank 0 waits for rank 1, which has died."
    wait_until(lambda: cause in status_of(run)["lines"] or status_of(run).get("state") == "died")
    status = status_of(run)
    if status["state"] == "died":
        pytest.skip("this launcher ends the job as soon as a rank is gone")
    assert "  rank 1: solve, where it died" in status["lines"]


@needs_mpi
def test_a_busy_job_is_never_called_deadlocked(run):
    program = run.compiler.mpi("mpi_traffic.c")
    run.start(program, 1, 10**9, -1, ranks=2, MODE="profile")
    wait_until(lambda: "work" in [region["name"] for region in status_of(run).get("regions", [])])
    for _ in range(30):
        status = status_of(run)
        assert status["ranks"] == 2 and {cause["kind"] for cause in status["causes"]} <= {
            "computing"
        }


def files_of(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


def test_neither_status_nor_finish_touches_a_live_job(run):
    job = run.start_script("begin solve pairs a 3 say ready await go end solve")
    before = files_of(run.folder)
    status = status_of(run)
    assert [thread["place"] for thread in status["threads"]] == ["solve"]
    assert {r["name"]: r["calls"] for r in status["regions"]} == {"solve": 1, "a": 3}
    assert "still running" in run.finish(status=1).stderr
    assert files_of(run.folder) == before
    (run.directory / "go").touch()
    assert run.wait(job).trace.shape() == "solve(a a a)"
    assert status_of(run)["state"] == "finished" and report_of(run)["status"] == []


def test_watching_ends_with_the_job(run):
    job = run.start_script("begin solve say ready await go end solve")
    watcher = run.start(TOOL, "status", "--watch", run.folder)
    assert b"has been running" in os.read(watcher.stdout.fileno(), 65536)
    (run.directory / "go").touch()
    run.wait(job)
    assert "has ended" in run.wait(watcher).stdout


@pytest.mark.parametrize("folder, message", [("nowhere", "No such file"), (".", "holds no trace")])
def test_a_folder_without_a_run(run, folder, message):
    assert message in run(TOOL, "status", folder, status=1).stderr
