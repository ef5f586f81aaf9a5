"""papitrace report and diff, on traces whose contents are known."""

import csv
import json
import os
import re
import resource
import shutil

import _otf2
import otf2
import pytest
from harness import BUILD, TOOL, needs_mpi, uninstrumented
from mpi_cases import run_case
from pytest import approx
from synthetic import ranks_of

HOSTILE = ['=cmd|"x", y', "\x1b[2J\u009b1m", "</script><img src=x onerror=alert(1)>"]


def report(run, *options, trace=None):
    return json.loads(run(TOOL, "report", "--format", "json", *options, trace or run.folder).stdout)


def by_name(result):
    return {region["name"]: region for region in result["regions"]}


@pytest.fixture
def profiled(run):
    with ranks_of(run.folder, 2, ["PAPI_TOT_INS", "cycles"]) as (first, second):
        with first.visit("main", 0, 1000, ([0, 0], [900, 1000])):
            with first.visit("solve", 100, 500, ([100, 100], [700, 400])):
                first.work("solve", 200, 300, ([200, 200], [300, 250]))
        with second.visit("main", 0, 600, ([0, 0], [10, 10])):
            pass


def test_profile_with_recursion(run, profiled):
    result = report(run)
    main, solve = result["regions"]
    assert (main["calls"], main["inclusive_seconds"], main["exclusive_seconds"]) == (2, 1.6, 1.2)
    assert (solve["calls"], solve["inclusive_seconds"], solve["exclusive_seconds"]) == (2, 0.4, 0.4)
    assert solve["per_rank"]["exclusive_seconds"] == {
        "min": 0,
        "mean": 0.2,
        "max": 0.4,
        "max_rank": 0,
    }
    instructions = main["counters"]["PAPI_TOT_INS"]
    assert (instructions["inclusive"], instructions["exclusive"]) == (910, 310)
    assert solve["derived"] == {"instructions_per_cycle": 2}
    tree = [(n["name"], n["parent"], n["exclusive_seconds"]) for n in result["call_tree"]]
    assert tree == [("main", None, 1.2), ("solve", 0, 0.3), ("solve", 1, 0.1)]


def test_selection_and_order(run, profiled):
    assert list(by_name(report(run, "--ranks", "1"))) == ["main"]
    assert list(by_name(report(run, "--sort", "papi_tot_ins", "--top", "1"))) == ["solve"]
    solve = by_name(report(run, "--from", "400ms", "--to", "0.7"))["solve"]
    assert (solve["calls"], solve["inclusive_seconds"]) == (1, 0.1)
    assert solve["counters"]["PAPI_TOT_INS"]["inclusive"] == 200


def test_text_and_csv(run, profiled):
    text = run(TOOL, "report", run.folder / "traces.otf2").stdout
    assert "Most time goes to main: 60% of the run" in text and "instructions_per_cycle" in text
    assert [line[73:] for line in text.split("Call tree\n")[1].splitlines()[1:4]] == [
        *(" main", "   solve", "     solve")
    ]
    rows = list(csv.DictReader(run(TOOL, "report", "--format=CSV", run.folder).lines))
    assert (rows[1]["name"], rows[1]["cycles exclusive"]) == ("solve", "300")


def test_waiting_and_efficiency(run):
    with ranks_of(run.folder, 3) as ranks:
        for rank in ranks:
            rank.work("MPI_Init", 0, 100)
        with ranks[0].visit("halo", 100, 601):
            for request in (1, 2):
                with ranks[0].visit("MPI_Irecv", 100, 100) as events:
                    events.mpi_irecv_request(100, request)
            with ranks[0].visit("MPI_Waitall", 200, 601) as events:
                events.mpi_irecv(601, 1, ranks[0].world, 0, 10, 1)
                events.mpi_irecv(601, 2, ranks[0].world, 0, 30, 2)
        ranks[1].send(400, 0, size=10)
        ranks[2].send(600, 0, size=30)
        for name, root, arrivals, ends in (
            ("Barrier", 2**32 - 1, (700, 800, 650), (800, 800, 800)),
            ("Bcast", 0, (850, 800, 900), (850, 850, 900)),
            ("Reduce", 0, (900, 900, 930), (930, 900, 930)),
        ):
            for rank, start, end in zip(ranks, arrivals, ends):
                rank.collective(name, start, end, root)
        for rank in ranks:
            rank.work("MPI_Finalize", 1100, 1500)

    result = report(run)
    assert (result["messages"], result["bytes"]) == (2, 40)
    assert result["traffic"][0] == {"from": 2, "to": 0, "messages": 1, "bytes": 30}
    assert result["wait_seconds"] == {
        "late_sender": 0.4,
        "collective": 0.33,
        "openmp_barrier": 0,
        "late_receiver": 0,
    }
    assert [(w["path"], w["caused_by"], w["seconds"]) for w in result["waits"]] == [
        *(("halo > MPI_Waitall", 2, 0.4), ("MPI_Barrier", 1, 0.25)),
        *(("MPI_Bcast", 0, 0.05), ("MPI_Reduce", 2, 0.03)),
    ]
    useful = [1000 - 531, 1000 - 51, 1000 - 151]
    assert result["efficiency"] == approx(
        {
            "load_balance": sum(useful) / 3 / max(useful),
            "communication": max(useful) / 1000,
            "parallel": sum(useful) / 3000,
        }
    )
    assert report(run, "--ranks", "1-2")["wait_seconds"] == {
        "late_sender": 0,
        "collective": 0.2,
        "openmp_barrier": 0,
        "late_receiver": 0,
    }


@needs_mpi
def test_planted_delays_in_a_real_run(run):
    script = "mpi_init say ready rank 0 { await send send 1 64 } rank 1 { recv 0 await arrive }"
    job = run.start_script(f"{script} barrier mpi_finalize", ranks=2, ready=2)
    for place, cue in (("rank 1: MPI_Recv from 0", "send"), ("rank 0: MPI_Barrier", "arrive")):
        run.wait_until_seen(place)
        (run.directory / cue).touch()
    trace = run.wait(job).trace
    (send,), (receive,) = trace.visits("MPI_Send"), trace.visits("MPI_Recv")
    planted = [
        (late.start - early.start) / trace.clock.timer_resolution
        for early, late in ((receive, send), trace.visits("MPI_Barrier"))
    ]
    assert min(planted) > 0
    waits = {w["path"]: w for w in report(run)["waits"]}
    assert [waits[path]["seconds"] for path in ("MPI_Recv", "MPI_Barrier")] == approx(planted)
    assert (waits["MPI_Recv"]["caused_by"], waits["MPI_Barrier"]["caused_by"]) == (0, 1)


@needs_mpi
@pytest.mark.parametrize(
    "program, case, ranks",
    [
        ("mpi_messages.c", "completions", 2),
        ("mpi_messages.c", "threads", 2),
        ("mpi_collectives.c", "communicators", 4),
    ],
)
def test_totals_agree_with_an_independent_reader(run, program, case, ranks):
    trace = run_case(run, program, case, ranks, EVENTS="task-clock").trace
    result = report(run)
    assert result["messages"] == len(trace.messages)
    assert result["bytes"] == sum(message.size for message in trace.messages)
    assert not any("no partner" in finding for finding in result["notes"])
    for name, region in by_name(result).items():
        visits = trace.visits(name)
        assert region["calls"] == len(visits)
        assert region["inclusive_seconds"] == approx(sum(map(trace.seconds, visits)))
        assert region["counters"]["task-clock"]["inclusive"] == sum(
            v.count("task-clock") for v in visits
        )


@needs_mpi
def test_more_messages_than_fit_in_memory(run):
    script = "mpi_init repeat 150000 { rank 0 { send 1 3 } rank 1 { recv 0 } } mpi_finalize"
    run.script(script, ranks=2)
    result = report(run)
    assert (result["messages"], result["bytes"]) == (150000, 450000)
    assert not any("no partner" in finding for finding in result["notes"])
    assert "TMPDIR" in run(TOOL, "report", run.folder, env={"TMPDIR": "/proc"}, status=1).stderr


def test_the_summary_has_notices_overhead_and_a_ready_exclude(run):
    script = "begin main pairs 'a,*[' 30000 pairs big 1 metric residual m 0.5 end main"
    seconds = run.script(script, EVENTS="NO_SUCH_EVENT").seconds
    result = report(run)
    assert "NO_SUCH_EVENT" in result["notes"][-1]
    assert 0 < result["overhead_seconds"] < seconds
    assert result["readings"] == {"residual": {"min": 0.5, "mean": 0.5, "max": 0.5}}
    assert run.script(script, EXCLUDE=result["suggested_exclude"]).trace.shape() == "main(big)"


def test_names_stay_text(run):
    run.script([word for name in HOSTILE for word in ("pairs", name, "1")])
    assert sorted(by_name(report(run))) == sorted(HOSTILE)
    for command in (["report"], ["diff", run.folder], ["export", "--format", "folded"]):
        assert not set(run(TOOL, *command, run.folder).stdout) & set("\x1b\u009b")
    rows = csv.DictReader(run(TOOL, "report", "--format", "csv", run.folder).lines)
    assert "'" + HOSTILE[0] in [row["name"] for row in rows]


def cut_short(path):
    os.truncate(path, path.stat().st_size * 2 // 3)


def cut_with_false_end(path):
    path.write_bytes(path.read_bytes()[:300000] + b"\2\1")


@pytest.mark.parametrize(
    "name, damage",
    [
        ("traces/0.evt", cut_short),
        ("traces/0.evt", cut_with_false_end),
        ("traces/0.evt", os.unlink),
        ("traces/0.def", cut_short),
        ("traces.def", cut_short),
        ("traces.def", os.unlink),
        ("traces.otf2", lambda path: os.truncate(path, 20)),
        ("traces.otf2", lambda path: path.write_text("something else entirely " * 9)),
    ],
)
def test_a_bad_file_is_named(run, name, damage):
    run.script("pairs a 30000")
    damage(run.folder / name)
    assert name in run(TOOL, "report", run.folder, status=1).stderr
    assert name in run(TOOL, "view", "-o", "page.html", run.folder, status=1).stderr
    assert not list(run.directory.glob("page*"))


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ("report absent", 1, "cannot read absent"),
        ("report trace/traces", 1, "holds no trace"),
        ("report unfinished", 1, "papitrace finish unfinished"),
        ("report trace/traces.def", 1, "not an OTF2 anchor"),
        ("report --format xml trace", 2, "text, json, csv"),
        ("report --ranks 5 trace", 2, "0 to 0"),
        ("report --from soon trace", 2, "such as 1.5"),
        ("report --from 9999 trace", 2, "after the end"),
        ("report --sort speed trace", 2, 'no counter "speed"'),
        ("export trace", 2, "--format"),
        ("diff trace", 2, "two traces"),
        ("view -o absent/page.html trace", 1, "cannot write absent/page.html"),
    ],
)
def test_mistakes_are_explained(run, arguments, status, message):
    run.script("pairs a 1")
    run.script("pairs a 1", OUTPUT="unfinished", FINISH="later")
    assert message in run(TOOL, *arguments.split(), status=status).stderr


def test_many_locations_need_few_descriptors(run):
    run.script("repeat 4095 { thread { pairs t 1 } } pairs t 1")
    limit = (resource.RLIMIT_NOFILE, (32, 32))
    outcome = run(
        TOOL, "report", "--format=json", run.folder, preexec_fn=lambda: resource.setrlimit(*limit)
    )
    assert json.loads(outcome.stdout)["regions"][0]["calls"] == 4096


@needs_mpi
@uninstrumented
def test_a_trace_from_eztrace(run, compiler):
    if not shutil.which("eztrace") or "mpich" in BUILD.mpicc:
        pytest.skip("this needs EZTrace and Open MPI")
    program = compiler.script(mpi=True, flags=("-DPAPITRACE_DISABLE",), libraries=())
    script = "mpi_init rank 0 { sleep 300 send 1 64 } rank 1 { recv 0 } barrier mpi_finalize"
    run("eztrace", "-t", "openmpi", program, *script.split(), ranks=2)
    (anchor,) = run.directory.rglob("*.otf2")
    result = report(run, trace=anchor)
    assert by_name(result)["MPI_Barrier"]["calls"] == 2
    assert (result["messages"], result["bytes"]) == (1, 64)
    listing = run("otf2-print", "-A", anchor).stdout
    entered = {
        n: int(t) for t, n in re.findall(r'^ENTER +\d+ +(\d+) +Region: "(\w+)"', listing, re.M)
    }
    ticks_per_second = int(re.search(r"Ticks per Seconds: (\d+)", listing)[1])
    late = (entered["MPI_Send"] - entered["MPI_Recv"]) / ticks_per_second
    assert result["wait_seconds"]["late_sender"] == approx(max(late, 0))


def test_diff(run):
    for folder, solve, extra in (("a", 1000, "old"), ("b", 1200, "fresh")):
        with ranks_of(run.directory / folder, 1, ["cycles"]) as (rank,):
            rank.work("solve", 0, solve, ([0], [500]))
            rank.work(extra, solve, solve + 2, ([500], [500]))
    outcome = run(TOOL, "diff", "a", "b")
    rows = {line.split("  ")[-1]: " ".join(line.split()[:7]) for line in outcome.lines[2:]}
    assert rows["solve"] == "1.00 s 1.20 s +20.0% 1 1" and "+20.0%" in rows["(run time)"]
    assert "new" in rows["fresh"] and "gone" in rows["old"]
    run(TOOL, "diff", "--fail-above", "25", "a", "b")
    run(TOOL, "diff", "--fail-above", "10", "b", "a")
    run(TOOL, "diff", "--fail-above", "0", "--counter", "cycles", "a", "b")
    assert (
        "solve  <- regression" in run(TOOL, "diff", "--fail-above=10%", "a", "b", status=1).stdout
    )


def test_a_counter_goes_by_any_of_its_names(run):
    run.script("touch few 1 touch many 500", EVENTS="perf::PAGE-FAULTS")
    rows = run(TOOL, "report", "--sort=page-faults", "--format=csv", run.folder).lines
    assert rows[1].startswith(("many", '"many"'))
    run.script("touch few 1 touch many 900", EVENTS="faults")
    check = (
        "diff",
        "--counter=page-faults",
        "--fail-above=50",
        run.folder / "earlier-1",
        run.folder,
    )
    assert "many  <- regression" in run(TOOL, *check, status=1).stdout
    assert "inclusive, calls" in run(TOOL, "report", "--sort=bogus", run.folder, status=2).stderr


@pytest.mark.parametrize("probe", ["MPI_Probe", "MPI_Mprobe"])
def test_a_probe_waits_for_a_late_sender(run, probe):
    with ranks_of(run.folder, 2) as (sender, receiver):
        sender.send(1000, 1)
        sender.send(1500, 1)
        with receiver.visit(probe, 0, 1001) as events:
            if probe == "MPI_Mprobe":
                events.mpi_irecv_request(0, 7)
        if probe == "MPI_Mprobe":
            with receiver.visit("MPI_Mrecv", 1002, 1003) as events:
                events.mpi_irecv(1003, 0, receiver.world, 0, 8, 7)
        else:
            receiver.receive(1002, 1003, 0)
        receiver.receive(1400, 1501, 0)
    assert report(run)["wait_seconds"]["late_sender"] == 1.1
    assert "no partner" not in run(TOOL, "report", run.folder).stdout


def test_a_probe_before_a_matched_probe(run):
    with ranks_of(run.folder, 2) as (sender, receiver):
        sender.send(1000, 1)
        receiver.work("MPI_Probe", 0, 1001)
        with receiver.visit("MPI_Mprobe", 1001, 1002) as events:
            events.mpi_irecv_request(1001, 7)
        with receiver.visit("MPI_Mrecv", 1002, 1003) as events:
            events.mpi_irecv(1003, 0, receiver.world, 0, 8, 7)
    assert report(run)["wait_seconds"]["late_sender"] == 1.0


@pytest.mark.parametrize("receives", [1, 2])
def test_probes_in_a_row(run, receives):
    """The second probe finds the same message again, or the next one."""
    with ranks_of(run.folder, 2) as (sender, receiver):
        for time in [1000, 1001][:receives] + [1500]:
            sender.send(time, 1)
        receiver.work("MPI_Probe", 0, 1001)
        receiver.work("MPI_Probe", 1002, 1002)
        for _ in range(receives):
            receiver.receive(1003, 1003, 0)
        receiver.work("MPI_Probe", 1400, 1501)
        receiver.receive(1502, 1503, 0)
    assert report(run)["wait_seconds"]["late_sender"] == 1.1


def test_what_other_writers_add(run):
    with ranks_of(run.folder, 2) as (busy, idle):
        definitions = busy.definitions
        energy = definitions.metric(
            "energy", exponent=-3, metric_mode=otf2.MetricMode.ACCUMULATED_START
        )
        busy.events.metric(0, energy, 0)
        with busy.visit("work", 0, 1000) as events:
            events.metric(1000, energy, 5000)
        idle.work("MPI_Wait", 0, 900)
        idle.work("MPI_Initialized", 900, 900)
        idle.work("work", 900, 1000)
        host = list(definitions.location_groups)[0]
        device = definitions.location_group(
            "GPU",
            location_group_type=otf2.LocationGroupType.ACCELERATOR,
            system_tree_parent=host.system_tree_parent,
            creating_location_group=host,
        )
        definitions.location("stream", group=device)
    result = report(run)
    assert result["efficiency"]["load_balance"] == 0.55
    assert by_name(result)["work"]["counters"]["energy"]["inclusive"] == 5


@needs_mpi
def test_what_the_waiting_times_miss_is_said(run):
    run.script("mpi_init rank 0 { off } barrier on barrier mpi_finalize", ranks=2)
    assert "lacks some communication" in run(TOOL, "report", run.folder).stdout


def test_a_trace_that_lacks_events_fails_the_check(run):
    run.script("pairs tiny 100000", OUTPUT="whole")
    run.script("pairs tiny 300000 crash kill", OUTPUT="killed", status=-9)
    run(TOOL, "finish", "killed")
    assert "cut short" in run(TOOL, "diff", "whole", "killed").stderr
    failed = run(TOOL, "diff", "--fail-above", "1000", "whole", "killed", status=1)
    assert "killed lacks events" in failed.stderr


def test_a_parameter_that_the_trace_never_defined_is_passed_over(run):
    with otf2.writer.open(str(run.folder), timer_resolution=1000) as archive:
        defined = archive.definitions
        group = defined.location_group("rank", system_tree_parent=defined.system_tree_node("node"))
        thread = archive.event_writer("thread", group=group)
        thread.enter(0, defined.region("work"))
        _otf2.EvtWriter_ParameterInt(thread._handle, None, 10, 77, 1)
        thread.leave(100, defined.region("work"))
    assert [region["calls"] for region in report(run)["regions"]] == [1]
    run(TOOL, "view", "-o", "page.html", run.folder)
    assert (run.directory / "page.html").stat().st_size > 0


def test_a_metric_on_a_location_of_its_own_has_a_total_and_no_regions(run):
    with otf2.writer.open(str(run.folder), timer_resolution=1000) as archive:
        defined = archive.definitions
        group = defined.location_group("rank", system_tree_parent=defined.system_tree_node("node"))
        place = defined.location("meter", type=otf2.LocationType.METRIC, group=group)
        meter = archive.event_writer_from_location(place)
        thread = archive.event_writer("thread", group=group)
        mode = otf2.MetricMode.ACCUMULATED_START
        joules = defined.metric_member(
            "energy", unit="J", value_type=otf2.Type.UINT64, metric_mode=mode
        )
        energy = defined.metric_class([joules], occurrence=otf2.MetricOccurrence.ASYNCHRONOUS)
        thread.enter(0, defined.region("work"))
        meter.metric(10, energy, [100])
        meter.metric(90, energy, [600])
        thread.leave(100, defined.region("work"))
    result = report(run)
    assert result["totals_without_regions"] == {"energy": 500}
    assert by_name(result)["work"]["counters"] == {}
    assert "energy [J]: 500 in all" in run(TOOL, "report", run.folder).stdout
    assert "energy" not in run(TOOL, "report", "--format=csv", run.folder).stdout


def test_a_tiny_region_stays_tiny_when_a_few_visits_lose_the_cpu(run):
    with ranks_of(run.folder, 1, ["task-clock"], ticks_per_second=10**6) as (rank,):
        now = cpu_ns = 0
        for visit in range(10000):
            for name, every in (("preempted", 1000), ("sleeper", 10)):
                length = 20000 if visit % every == 0 else 1
                rank.work(name, now, now + length, ([cpu_ns], [cpu_ns + 1000]))
                now, cpu_ns = now + length, cpu_ns + 1000
    assert report(run)["suggested_exclude"] == "preempted"
