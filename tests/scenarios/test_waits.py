"""Waits, their causes and the critical path, on traces whose right answer is known."""

from collections import Counter

import otf2
import pytest
from harness import TOOL, needs_mpi, slow
from profiles import TIGHT, report_of, table_of
from pytest import approx
from random_jobs import Job
from synthetic import ranks_of


def ms(seconds):
    return round(1000 * float(seconds))


def patterns_of(report):
    return {key: ms(value) for key, value in report["wait_seconds_by_pattern"].items() if value}


def causes_of(report):
    return {
        (c["path"], c["rank"]): (ms(c["direct_seconds"]), ms(c["indirect_seconds"]))
        for c in report["root_causes"]
    }


def path_of(report):
    return {part["name"]: ms(part["seconds"]) for part in report["critical_path"]}


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(s, marks=slow) for s in range(6, 100))])
def test_random_jobs_agree_with_a_model(run, seed):
    waits, path = Job(seed, run.folder, 60).solve()
    found = Counter()
    for row in table_of(run, "waits"):
        end = ms(row["start_seconds"]) + ms(row["seconds"])
        key = (int(row["rank"]), row["region"], row["pattern"], end, int(row["for_rank"]))
        found[key] += ms(row["seconds"])
    assert found == waits and waits

    report = report_of(run)
    assert path_of(report) == path
    assert sum(report["wait_seconds"].values()) == approx(sum(waits.values()) / 1000)
    assert sum(c["seconds"] for c in report["root_causes"]) == approx(sum(waits.values()) / 1000)
    assert report_of(run, "--jobs", "4") == report

    part = report_of(run, "--from", "0.1", "--to", "0.3", "--ranks", "1")
    assert sum(path_of(part).values()) == ms(part["seconds"])
    assert sum(c["seconds"] for c in part["root_causes"]) == approx(
        sum(part["wait_seconds"].values())
    )


def test_a_chain_of_waits_is_charged_to_the_work_that_began_it(run):
    with ranks_of(run.folder, 3) as (first, second, third):
        first.work("common", 0, 100)
        first.work("extra", 100, 1100)
        first.send(1100, 1)
        second.work("common", 0, 100)
        second.receive(100, 1100, 0)
        second.work("pack", 1100, 1300)
        second.send(1300, 2)
        third.work("common", 0, 100)
        third.receive(100, 1300, 1)
        third.work("tail", 1300, 1400)
    report = report_of(run)
    assert causes_of(report) == {("extra", 0): (1000, 1000), ("pack", 1): (200, 0)}
    assert path_of(report) == {"extra": 1000, "pack": 200, "common": 100, "tail": 100}
    gains = {part["name"]: ms(part["imbalance_seconds"]) for part in report["critical_path"]}
    assert gains == {"extra": 667, "pack": 133, "common": 0, "tail": 67}
    assert causes_of(report_of(run, "--ranks", "2"))["extra", 0] == (0, 1000)


def test_only_the_work_since_the_last_meeting_is_blamed(run):
    with ranks_of(run.folder, 2) as ranks:
        for slowest, name, start in ((0, "early", 0), (1, "late", 500)):
            for number, rank in enumerate(ranks):
                end = start + (500 if number == slowest else 200)
                rank.work(name, start, end)
                rank.collective("Barrier", end, start + 500)
    assert causes_of(report_of(run)) == {("early", 0): (300, 0), ("late", 1): (300, 0)}


def test_a_cancelled_send_is_none_and_a_lone_end_is_noted(run):
    with ranks_of(run.folder, 2) as (sender, receiver):
        with sender.visit("MPI_Isend", 10, 11) as events:
            events.mpi_isend(10, 1, sender.world, 0, 8, 1)
        with sender.visit("MPI_Wait", 12, 13) as events:
            events.mpi_request_cancelled(13, 1)
        receiver.receive(5, 30, 0)
    report = report_of(run)
    assert (report["messages"], patterns_of(report)) == (0, {})
    assert any(note.startswith("1 sends or receives have no partner") for note in report["notes"])


@pytest.mark.parametrize("call", ["MPI_Test", "MPI_Iprobe"])
@pytest.mark.parametrize("pause, waited", [(1, 1000), (30, 0)])
def test_polls_that_another_tool_recorded_one_by_one(run, call, pause, waited):
    with ranks_of(run.folder, 2, ticks_per_second=10**6) as (sender, receiver):
        sender.send(1100, 1)
        if call == "MPI_Test":
            with receiver.visit("MPI_Irecv", 0, 1) as events:
                events.mpi_irecv_request(1, 7)
        for start in range(100, 1100, 50):
            receiver.work(call, start, start + 50 - pause)
        with receiver.visit(call, 1100, 1101) as events:
            if call == "MPI_Test":
                events.mpi_irecv(1101, 0, receiver.world, 0, 8, 7)
        if call == "MPI_Iprobe":
            receiver.receive(1102, 1103, 0)
    assert report_of(run)["wait_seconds"]["late_sender"] == approx(waited / 10**6)


def test_score_ps_communicators_and_neighbourhoods(run):
    """Its traces do not say who the neighbours are, and make MPI_Init a collective."""
    with ranks_of(run.folder, 3) as ranks:
        for number, rank in enumerate(ranks):
            rank.collective("Init", 10 * number, 50, operation="CREATE_HANDLE")
            rank.collective("Comm_dup", 100 + 10 * number, 130, operation="CREATE_HANDLE")
            start, end = [(200, 251), (250, 401), (400, 401)][number]
            rank.collective("Neighbor_allgather", start, end, operation="ALLGATHER")
            rank.collective("Comm_free", 500 + 10 * number, 530, operation="DESTROY_HANDLE")
    assert patterns_of(report_of(run)) == {"communicator": 30, "collective": 50 + 150}


@pytest.mark.parametrize(
    "holder_returns, next_calls, waited",
    [
        (501, ((200, 502), (600, 601)), 301),
        (501, ((200, 200), (210, 502)), 291),
        (900, ((200, 502), (600, 601)), 300),
    ],
    ids=["at the lock", "at the unlock", "the holder returns late"],
)
def test_a_window_lock(run, holder_returns, next_calls, waited):
    with ranks_of(run.folder, 2) as ranks:
        window = ranks[0].definitions.rma_win("window", ranks[0].world)
        for rank, (lock, unlock) in zip(ranks, (((100, 101), (500, holder_returns)), next_calls)):
            with rank.visit("MPI_Win_lock", *lock) as events:
                events.rma_request_lock(lock[0], window, 0, 0, otf2.LockType.EXCLUSIVE)
            with rank.visit("MPI_Win_unlock", *unlock) as events:
                events.rma_release_lock(unlock[1], window, 0, 0)
    rows = [row for row in table_of(run, "waits") if row["rank"] == "1"]
    assert [(r["pattern"], ms(r["seconds"]), r["for_rank"]) for r in rows] == [
        ("window_lock", waited, "0")
    ]


def test_clocks_that_disagree_give_a_whole_path(run):
    with ranks_of(run.folder, 2) as ranks:
        for number, rank in enumerate(ranks):
            rank.receive(0, 100, 1 - number)
            rank.send(100, 1 - number)
    report = report_of(run)
    assert sum(path_of(report).values()) == 101
    assert sum(cause["seconds"] for cause in report["root_causes"]) == approx(0.2)


def test_a_gap_is_a_part_of_the_path(run):
    run.script("repeat 100 { pairs a 1000 pairs b 1000 }", **TIGHT)
    report = report_of(run)
    parts = {part["name"]: part["seconds"] for part in report["critical_path"]}
    assert sum(parts.values()) == approx(report["seconds"])
    assert parts["(not in the timeline)"] == approx(
        report["seconds"] * (1 - report["timeline_share"])
    )
    timeline = report_of(run, "--from", "0")
    own = {region["name"]: region["exclusive_seconds"] for region in timeline["regions"]}
    assert [parts["a"], parts["b"]] == approx([own["a"], own["b"]])
    shares = [row["share"] for row in (*timeline["regions"], timeline["outside_regions"])]
    assert sum(shares) == approx(1)


def test_threads_that_wait_for_tasks_blame_the_one_that_makes_them(run):
    with otf2.writer.open(str(run.folder), timer_resolution=1000) as archive:
        defined, openmp = archive.definitions, otf2.Paradigm.OPENMP
        process = defined.location_group("rank", system_tree_parent=defined.system_tree_node("n"))
        threads = [defined.location(f"thread {n}", group=process) for n in range(3)]
        defined.group("all", otf2.GroupType.COMM_LOCATIONS, openmp, members=threads)
        group = defined.group("team", otf2.GroupType.COMM_GROUP, openmp, members=range(3))
        team, task = defined.comm("team", group), defined.region("task", paradigm=openmp)
        barrier = defined.region("barrier", paradigm=openmp, region_role=otf2.RegionRole.BARRIER)
        for number, thread in enumerate(threads):
            events = archive.event_writer_from_location(thread)
            if number == 0:
                events.thread_fork(0, openmp, 3)
            events.thread_team_begin(0, team)
            if number == 1:
                events.enter(0, defined.region("produce"))
                events.leave(602, defined.region("produce"))
            events.enter(602 * (number == 1), barrier)
            if number != 1:
                events.enter(600 + number, task)
                events.leave(700 + 50 * number, task)
            events.leave(800, barrier)
            events.thread_team_end(800, team)
    report = report_of(run)
    assert path_of(report) == {"produce": 602, "task": 198}
    assert report["finding_details"][0]["where"] == "produce"


@needs_mpi
def test_planted_waits_in_a_real_run(run):
    """A rank waits until the last that it needs has entered its call."""
    program = run.compiler.mpi("mpi_waits.c")
    trace = run(program, ranks=3).trace
    rows = table_of(run, "waits")

    def entries(case, call, rank):
        firsts = [[c for c in v.children if c.name == call][0] for v in trace.visits(case, rank)]
        polled = [visit.attributes.get("papitrace::polled_ns", 0) / 1e9 for visit in firsts]
        return [v.start / trace.clock.timer_resolution - p for v, p in zip(firsts, polled)]

    def check(case, pattern, call, waiter, cause_call, cause):
        pairs = zip(entries(case, call, waiter), entries(case, cause_call, cause))
        expected = sum(max(late - early, 0) for early, late in pairs)
        own = [r for r in rows if (r["path"], r["rank"]) == (f"{case} > {call}", str(waiter))]
        assert {(row["pattern"], row["for_rank"]) for row in own} == {(pattern, str(cause))}
        assert sum(float(row["seconds"]) for row in own) == approx(expected, rel=1e-3)

    check("late receiver", "late_receiver", "MPI_Ssend", 0, "MPI_Recv", 1)
    check("iallreduce", "collective", "MPI_Wait", 0, "MPI_Iallreduce", 2)
    check("wrong order", "wrong_order", "MPI_Recv", 0, "MPI_Send", 2)
    check("split", "communicator", "MPI_Comm_split", 0, "MPI_Comm_split", 2)
    check("fence", "fence", "MPI_Win_fence", 0, "MPI_Win_fence", 2)
    check("scan", "collective", "MPI_Scan", 1, "MPI_Scan", 0)
    check("neighbours", "collective", "MPI_Neighbor_allgather", 0, "MPI_Neighbor_allgather", 1)
    check("polling", "late_sender", "MPI_Test", 0, "MPI_Send", 1)
    (working,) = trace.visits("working", 0)
    assert not any("papitrace::polled_ns" in call.attributes for call in working.children)

    report = report_of(run)
    assert sum(part["seconds"] for part in report["critical_path"]) == approx(report["seconds"])
    shared = run(TOOL, "report", "--format=json", run.folder, ranks=2)
    assert shared.stdout == run(TOOL, "report", "--format=json", "-j1", run.folder).stdout


@needs_mpi
def test_ranks_of_one_report_need_one_request(run):
    for folder in "01":
        run.script(f"pairs a {int(folder) + 1}", OUTPUT=folder)
    own_trace = f"exec {TOOL} report ${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}"
    assert "the same trace" in run("sh", "-c", own_trace, ranks=2, status=None).stderr


@needs_mpi
def test_one_rank_of_a_job_may_report_alone(run):
    run.script("pairs a 1")
    last_rank = f"[ ${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}} = 0 ] || {TOOL} report trace; true"
    assert run("sh", "-c", last_rank, ranks=2).stdout.count("Call tree") == 1
