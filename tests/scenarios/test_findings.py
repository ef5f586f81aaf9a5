"""What the report says to fix, and how its text reads."""

import json

import otf2
import pytest
from harness import TOOL, needs_mpi
from profiles import report_of
from pytest import approx
from synthetic import ranks_of

SIGNATURE = "void solver::Grid<double, std::allocator<double> >::relax<3>(int, double const*) const"


def write_steps(folder, lengths, start_up=0):
    """Each region takes a rank its own ticks, and ends in a barrier. None is unmarked work."""
    with ranks_of(folder, len(next(iter(lengths.values())))) as ranks:
        for rank in ranks:
            rank.work("MPI_Init", 0, start_up)
        now = start_up
        for name, ticks in lengths.items():
            for rank, own in zip(ranks, ticks):
                if name:
                    rank.work(name, now, now + own)
                rank.collective("Barrier", now + own, now + max(ticks))
            now += max(ticks)


def details_of(report):
    return [(d["kind"], d["where"], d["ranks"], d["seconds"]) for d in report["finding_details"]]


def test_at_most_five_and_the_largest_saving_first(run):
    write_steps(run.folder, {f"part {n}": (100, 100 + 100 * n) for n in (4, 9, 3, 7, 5, 8, 6)})
    report = report_of(run)
    assert details_of(report) == [("imbalance", f"part {n}", [1], n / 20) for n in range(9, 4, -1)]
    assert report["findings"][0] == (
        "Load imbalance in part 9: rank 1 spends 1.00 s there, 1.8 times the mean. Rank 0 waits "
        "900 ms for the last to arrive in MPI_Barrier. Give rank 1 less of this work. That could "
        "save up to 450 ms, 9% of the run."
    )
    assert f"\n1. {report['findings'][0]}\n" in run(TOOL, "report", run.folder).stdout


def test_a_finding_has_its_source_line(run):
    with ranks_of(run.folder, 2) as ranks:
        solve = ranks[0].definitions.region("solve", source_file="src/grid.c", begin_line_number=33)
        for rank, end in zip(ranks, (100, 900)):
            rank.events.enter(0, solve)
            rank.events.leave(end, solve)
            rank.collective("Barrier", end, 900)
    report = report_of(run)
    assert report["findings"][0].startswith("Load imbalance in solve (grid.c:33): rank 1")
    assert [(d["file"], d["line"]) for d in report["finding_details"]] == [("src/grid.c", 33)]


def test_ranks_with_different_work_of_one_length_are_no_problem(run):
    with ranks_of(run.folder, 2) as ranks:
        for rank, name in zip(ranks, ("ocean", "air")):
            rank.work("MPI_Init", 0, 3000)
            rank.work(name, 3000, 4000)
            rank.collective("Barrier", 4000, 4001)
    report = report_of(run)
    assert (report["findings"], details_of(report)) == (["In this run nothing stands out."], [])
    text = run(TOOL, "report", run.folder).stdout
    assert "nothing stands out" in text and "MPI_Init" not in text
    assert "Start-up and shut-down of MPI take 3.00 s, 75% of the run." in text


def test_a_start_that_really_dominates(run):
    write_steps(run.folder, {"work": (1000, 1000)}, start_up=9000)
    assert details_of(report_of(run)) == [("start_up", "MPI_Init", [], 9)]
    assert "90.0%" in run(TOOL, "report", run.folder).stdout


def test_work_outside_regions_is_a_row_and_a_cause(run):
    write_steps(run.folder, {"work": (100, 100, 100), None: (300, 900, 300)})
    report = report_of(run)
    assert details_of(report) == [("collective", "MPI_Barrier", [1], approx(0.4))]
    assert report["findings"][0].startswith("Ranks 0, 2 wait 1.20 s")
    assert (report["outside_regions"]["seconds"], report["outside_regions"]["share"]) == (1.5, 0.5)
    first_row = run(TOOL, "report", run.folder).stdout.split("Regions\n")[1].splitlines()[1]
    assert "50.0%" in first_row and first_row.endswith("(outside regions)")


def test_an_imbalance_that_no_call_waits_for(run):
    with ranks_of(run.folder, 2) as ranks:
        for rank, end in zip(ranks, (200, 1000)):
            rank.work("solve", 0, end)
            rank.work("MPI_Finalize", end, 1001)
    assert details_of(report_of(run)) == [("imbalance", "solve", [1], 0.4)]


def test_transfers_and_their_bandwidth(run):
    with ranks_of(run.folder, 2) as (sender, receiver):
        for start, size in ((0, 1000), (500, 3000)):
            sender.send(start + 100, 1, size=size)
            receiver.receive(start, start + 500, 0, size=size)
        pair = sender.comm_of("pair", [1, 0])
        for rank, start in ((sender, 1000), (receiver, 1050)):
            rank.collective("Allreduce", start, 1100, comm=pair, size=400)
    report = report_of(run)
    keys = ("call", "communicator", "count", "min_bytes", "max_bytes", "bytes_per_second")
    assert [tuple(row[key] for key in keys) for row in report["bandwidth"]] == [
        ("MPI_Send", "world", 2, 1000, 3000, 5000),
        ("MPI_Allreduce", "pair", 2, 400, 400, 8000),
    ]
    assert details_of(report)[0][:3] == ("communication", "MPI_Recv", [1])


@pytest.mark.parametrize("columns", [80, 120])
def test_text_fits_the_terminal(run, columns):
    write_steps(run.folder, {SIGNATURE: (100, 900), "é" * 200: (100, 100)})
    for command in (
        ["report"],
        ["report", "--region", "solver::Grid<>::relax<>"],
        ["diff", "trace"],
    ):
        lines = run(TOOL, *command, "trace", env={"COLUMNS": columns}).lines
        assert max(map(len, lines)) <= columns
        assert any(line.endswith(" solver::Grid<>::relax<>") for line in lines)
    assert SIGNATURE in run(TOOL, "report", "--full-names", "trace", env={"COLUMNS": 80}).stdout
    assert SIGNATURE in [region["name"] for region in report_of(run)["regions"]]


def test_a_region_in_depth(run):
    with ranks_of(run.folder, 2) as ranks:
        iteration = ranks[0].definitions.parameter(
            "iteration", parameter_type=otf2.ParameterType.INT64
        )
        for number, rank in enumerate(ranks):
            for step in range(50):
                with rank.visit("step", 1000 * step, 1000 * step + 900) as events:
                    events.parameter_int(1000 * step, iteration, step)
                    rank.work("solve", 1000 * step, 1000 * step + 2 * step + number + 1)
    solve = report_of(run, "--region", "solve", "--top", "2")["region"]
    keys = ("visits", "min_seconds", "median_seconds", "p95_seconds", "max_seconds")
    assert [solve[key] for key in keys] == [100, 0.001, 0.05, 0.095, 0.1]
    assert [
        (v["seconds"], v["start_seconds"], v["rank"], v["parameters"]) for v in solve["slowest"]
    ] == [
        (0.1, 49, 1, {"iteration": 49}),
        (0.099, 49, 0, {"iteration": 49}),
    ]
    assert solve["drift"] == approx(95.5 / 5.5 - 1) and len(solve["over_time"]) == 10
    assert "iteration=49" in run(TOOL, "report", "--region=solve", run.folder).stdout
    cut = report_of(run, "--region", "step", "--from", "0.5", "--to", "2.5")["region"]
    assert (cut["visits"], cut["min_seconds"]) == (2, 0.9)
    assert 'mean "solve"' in run(TOOL, "report", "--region=slove", run.folder, status=2).stderr


def test_diff_sees_a_slowdown_outside_regions_and_ignores_a_small_region(run):
    write_steps(run.directory / "a", {"small": (1,), None: (200,)}, start_up=235)
    write_steps(run.directory / "b", {"small": (1,), None: (2000,)}, start_up=235)
    write_steps(run.directory / "c", {"small": (3,), None: (200,)}, start_up=900)
    failed = run(TOOL, "diff", "--fail-above", "10", "a", "b", status=1).stdout
    assert "(run time)  <- regression" in failed and "(outside regions)  <- regression" in failed
    run(TOOL, "diff", "--fail-above", "10", "a", "c")


@needs_mpi
def test_several_readers_give_one_result(run):
    script = "mpi_init rank 2 { pairs own 3 } write_file data 9 metric m s 2 repeat 20000 {"
    script += " rank 0 { send 2 3 } rank 2 { recv 0 } } barrier mpi_finalize"
    run(TOOL, "run", run.compiler.script(mpi=True), *script.split(), ranks=3, EVENTS="task-clock")
    alone, *others = (run(TOOL, "report", "--format=json", "-j", n, run.folder) for n in "123")
    assert [other.stdout for other in others] == [alone.stdout] * 2
    assert json.loads(alone.stdout)["messages"] == 20000


def test_shares_count_the_threads_that_are_there(run):
    with ranks_of(run.folder, 1) as (main,):
        main.work("main", 0, 10000)
        (process,) = main.definitions.location_groups
        for number in range(40):
            main.thread(f"thread {number}", process).work(
                "brief", number // 2 * 500, number // 2 * 500 + 500
            )
    for options in ((), ("--from", "9.6")):
        report = report_of(run, *options)
        assert report["threads"] == 3
        assert [region["share"] for region in report["regions"]] == approx([2 / 3, 1 / 3])


@needs_mpi
def test_a_wait_for_a_rank_that_died_is_no_transfer(run):
    job = run.start_script(
        "mpi_init say ready rank 0 { await end crash kill } barrier", ranks=2, ready=2
    )
    run.wait_until_seen("rank 1: MPI_Barrier")
    (run.directory / "end").touch()
    run.wait(job, status=None)
    run.finish()
    assert "communication" not in [kind for kind, *_ in details_of(report_of(run))]
