"""papitrace export."""

import json

import otf2
import pytest
from harness import LINK, PAPI, TOOL, uninstrumented
from page_faults import FAULTS, ROUNDS, least
from synthetic import ranks_of

READING = otf2.MetricMode.ABSOLUTE_POINT


@pytest.fixture
def small(run):
    with ranks_of(run.folder, 2, ["cycles"]) as (first, second):
        with first.visit("main;1", 0, 100, ([0], [500])):
            first.send(20, 1, size=64)
        second.receive(10, 40, 0, size=64)


def test_perfetto(run, small):
    run(TOOL, "export", "--format", "perfetto", "--counter-args", "-o", "out.json", run.folder)
    events = json.loads((run.directory / "out.json").read_text())["traceEvents"]
    slices = {e["name"]: e for e in events if e["ph"] == "X"}
    assert (slices["main;1"]["dur"], slices["main;1"]["args"]) == (100000, {"cycles": 500})
    assert [e["args"] for e in events if e["ph"] == "C"] == [{"per second": 5000}]
    start, finish = (e for e in events if e["ph"] in "sf")
    assert start["id"] == finish["id"]
    for end, call in ((start, slices["MPI_Send"]), (finish, slices["MPI_Recv"])):
        assert (end["pid"], end["tid"]) == (call["pid"], call["tid"])
        assert call["ts"] <= end["ts"] <= call["ts"] + call["dur"]


def test_folded(run, small):
    assert run(TOOL, "export", "--format", "folded", run.folder).lines == [
        *("main:1 99000000", "main:1;MPI_Send 1000000", "MPI_Recv 30000000")
    ]
    by_counter = run(TOOL, "export", "--format", "folded", "--counter", "cycles", run.folder)
    assert by_counter.lines == ["main:1 500"]


@uninstrumented
def test_papi_hl_has_what_papi_itself_would_write(run):
    program = run.compiler.build("papi_high_level.c", flags=tuple(PAPI), libraries=tuple(LINK))
    run(program, ROUNDS, EVENTS=FAULTS)
    run(TOOL, "export", "--format", "papi-hl", run.folder)
    result = json.loads((run.directory / "papi_hl_output/rank_000000.json").read_text())
    assert result["event_definitions"] == {FAULTS: {"component": "perf_event", "type": "delta"}}
    regions = result["threads"]["0"]["regions"]
    assert list(regions) == [str(number) for number in range(2 * ROUNDS)]
    firsts, seconds = (list(regions.values())[start::2] for start in (2, 3))
    first, second = firsts[0], seconds[0]
    assert list(first) == ["name", "parent_region_id", "cycles", "real_time_nsec", FAULTS]
    assert (first["parent_region_id"], second["parent_region_id"]) == ("-1", "2")
    assert (list(first[FAULTS]), second["name"]) == (["region_value", "read_1"], "second")
    for texts, faults in (
        ([region[FAULTS]["region_value"] for region in firsts], 330),
        ([region[FAULTS]["read_1"] for region in firsts], 100),
        ([region[FAULTS] for region in seconds], 34),
    ):
        assert least([int(text) for text in texts]) == faults and str(faults) in texts


def test_papi_hl_keeps_runs_and_ranks_apart(run):
    with ranks_of(run.folder, 2) as (first, second):
        with first.visit("a", 0, 10) as events:
            events.metric(5, first.definitions.metric("residual", metric_mode=READING), 42)
        second.work("b", 0, 10)
    results = run.directory / "papi_hl_output"
    results.mkdir()
    (results / "rank_000003.json").write_text("older")
    (results / "rank_weights.json").touch()
    run(TOOL, "export", "--format", "papi-hl", run.folder)
    (results / "rank_weights.json").unlink()
    assert (run.directory / "papi_hl_output-earlier-1/rank_000003.json").read_text() == "older"
    threads = [json.loads(path.read_text())["threads"] for path in sorted(results.iterdir())]
    assert [t["0"]["regions"]["0"].get("residual") for t in threads] == ["42", None]


def test_output_goes_through_a_link_and_never_into_the_trace(run, small):
    (run.directory / "link").symlink_to("target")
    run(TOOL, "export", "--format", "folded", "-o", "link", run.folder)
    assert (run.directory / "target").read_text().startswith("main:1")
    refused = run(TOOL, "view", "-o", run.folder / "traces.otf2", run.folder, status=1)
    assert "a trace's own file" in refused.stderr


def test_perfetto_keeps_nanoseconds_in_a_long_run(run):
    late = 500_000 * 10**9 + 1
    with ranks_of(run.folder, 1, ticks_per_second=10**9) as (rank,):
        rank.work("first", 0, 1)
        rank.work("late", late, late + 1)
    events = json.loads(run(TOOL, "export", "--format", "perfetto", run.folder).stdout)
    assert round(events["traceEvents"][-1]["ts"] * 1000) == late
