"""Past its budget a run keeps exact totals, and the beginning and the end of its timeline."""

import json
import random
import shutil
import subprocess
from collections import Counter

import pytest
from harness import ARCHIVE, LINK, SOURCE, TOOL, listing, native, needs_clang, slow, uninstrumented
from profiles import GAP_NOTICE, TIGHT, calls_of, gap_of, report_of, tree_of
from test_model import NAMES, WEIGHTS
from traces import Trace

FLOOD = "pairs tiny 40000"


def random_script(seed):
    choices = random.Random(seed)
    words = []
    for _ in range(300):
        (command,) = choices.choices([*WEIGHTS, "on", "off"], [*WEIGHTS.values(), 3, 1])
        words += [command, choices.choice(NAMES)] if command in WEIGHTS else [command]
        if choices.random() < 0.15:
            words += ["pairs", choices.choice(NAMES), str(choices.randrange(3000))]
        if choices.random() < 0.03:
            words += f"thread {{ begin t pairs u {choices.randrange(20000)} end t }}".split()
    return ["pairs", "first", "15000", *words]


@pytest.mark.parametrize("seed", range(24))
def test_random_programs_have_the_same_profile_with_and_without_a_budget(run, seed):
    killed = seed % 3 == 0
    words = random_script(seed) + (["crash", "kill"] if killed else [])
    options = {"EXCLUDE": "excluded", "EVENTS": "faults,task-clock" if seed % 2 else "none"}
    trees = []
    for name, budget in (("whole", {}), ("trace", TIGHT)):
        run.script(words, OUTPUT=name, status=-9 if killed else 0, **options, **budget)
        if killed:
            run(TOOL, "finish", name)
        trees.append(tree_of(report_of(run, folder=name)))
    assert trees[0] == trees[1] and trees[0]
    assert 0 < report_of(run)["timeline_share"] < 1
    if seed < 6:
        assert Trace(run.folder).visits("first")


@pytest.mark.parametrize("seed", range(6))
def test_a_profile_has_the_times_and_counts_of_its_own_timeline(run, seed):
    words = [word if not word.isdigit() else str(int(word) // 20) for word in random_script(seed)]
    run.script(words, EXCLUDE="excluded", EVENTS="faults,task-clock", MODE="profile")
    profile, timeline = report_of(run), report_of(run, "--from", "0")
    assert profile["timeline_share"] == 1 and profile["shape"] and not timeline["shape"]
    keys = ("calls", "inclusive_seconds", "exclusive_seconds", "counters")
    assert tree_of(profile, *keys) == tree_of(timeline, *keys)
    for key in ("regions", "seconds", "efficiency"):
        assert profile[key] == timeline[key]


def test_nothing_changes_under_the_budget(run):
    outcome = run.script("pairs tiny 100000", MAX_SIZE="1M")
    assert (outcome.warnings, listing(run.folder)) == ([], ARCHIVE)
    report = report_of(run)
    assert (report["timeline_share"], report["gap"], calls_of(report)) == (
        1,
        None,
        {"tiny": 100000},
    )


@pytest.mark.parametrize("events", ["none", "faults,task-clock"])
def test_the_timeline_keeps_the_beginning_and_the_end(run, events):
    script = f"begin main pairs first 1 begin loop {FLOOD} end loop pairs last 1 end main"
    outcome = run.script(script, EVENTS=events, **TIGHT)
    outcome.warning(GAP_NOTICE, "PAPITRACE_MAX_SIZE (64 KiB)")
    trace = outcome.trace
    start, end = gap_of(trace.timeline())
    assert trace.visits("first")[0].end <= start < end <= trace.visits("last")[0].start
    for name in ("main", "loop"):
        before, after = trace.visits(name)
        assert (before.end, before.attributes) == (start, {"papitrace::unfinished": 1})
        assert (after.start, after.attributes) == (end, {"papitrace::resumed": 1})
    assert trace.facts["PAPITRACE::GAP"] == f"{start} {end}"
    assert trace.facts["PAPITRACE::LACKS_EVENTS"] == "false"

    report = report_of(run)
    assert calls_of(report) == {"main": 1, "first": 1, "loop": 1, "tiny": 40000, "last": 1}
    before, after = trace.visits("main")
    ticks = after.end - before.start
    (main,) = [region for region in report["regions"] if region["name"] == "main"]
    assert main["inclusive_seconds"] == pytest.approx(ticks / trace.clock.timer_resolution)
    assert main["visits"]["min_seconds"] == main["inclusive_seconds"]
    assert report["timeline_share"] == pytest.approx(1 - (end - start) / ticks)
    for name, counter in main["counters"].items():
        assert counter["inclusive"] == after.counters_after[name] - before.counters_before[name]


@native
@uninstrumented
def test_counts_inside_the_gap_are_exact(run):
    run.script(f"{FLOOD} touch memory 500 touch memory 77 {FLOOD}", EVENTS="faults", **TIGHT)
    assert not Trace(run.folder).visits("memory")
    (memory,) = [region for region in report_of(run)["regions"] if region["name"] == "memory"]
    assert [counter["inclusive"] for counter in memory["counters"].values()] == [577]
    assert sum(bucket["count"] for bucket in memory["visits"]["histogram"]) == 2


def test_deep_stacks_are_whole_on_both_sides(run):
    script = f"repeat 700 {{ begin a }} {FLOOD} repeat 200 {{ end a }} repeat 300 {{ begin b }} "
    trace = run.script(script + "pairs tiny 200000", **TIGHT).trace
    start, end = gap_of(trace.timeline())
    cut = Counter(v.name for v in trace.timeline().visits if v.start <= start == v.end)
    resumed = Counter(
        v.name for v in trace.timeline().visits if "papitrace::resumed" in v.attributes
    )
    assert (cut["a"], resumed["a"], resumed["b"]) == (700, 500, 300)
    assert calls_of(report_of(run)) == {"a": 700, "b": 300, "tiny": 240000}


@pytest.mark.parametrize(
    "script, calls",
    [
        (f"pairs a 1 rewind r {FLOOD} discard r pairs b 40000", {"a": 1, "b": 40000}),
        (
            f"pairs a 40000 rewind r {FLOOD} begin hidden {FLOOD} discard r pairs b 1",
            {"a": 40000, "b": 1},
        ),
        (f"pairs a 40000 begin b rewind r {FLOOD} end b {FLOOD} discard r", {"a": 40000, "b": 1}),
        (f"rewind r pairs a 40000 rewind s {FLOOD} discard s keep r", {"a": 40000}),
        (f"pairs a 40000 off {FLOOD} on pairs b 40000 off pairs tiny 1", {"a": 40000, "b": 40000}),
    ],
)
def test_rewinds_and_switches_reach_across_the_gap(run, script, calls):
    trace = run.script(script, **TIGHT).trace
    assert {visit.name for visit in trace.timeline().visits} <= set(calls)
    assert tree_of(report_of(run)) == {(name,): (count,) for name, count in calls.items()}


def test_more_rewind_points_than_the_profile_follows(run):
    outcome = run.script("pairs a 1 repeat 1100 { rewind r } pairs a 1 discard r", MODE="profile")
    outcome.warning("more than 1024 rewind points")


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_journal_and_output_do_not_grow_with_the_run(run):
    sizes = []
    for pairs in (300000, 3000000):
        folder = run.directory / str(pairs)
        options = {"MODE": "profile", "FINISH": "later", "EVENTS": "faults,task-clock"}
        assert len(run.script(f"pairs tiny {pairs}", OUTPUT=folder, **options).said) == 1
        sizes.append(size_of(folder))
        run(TOOL, "finish", folder)
        assert size_of(folder) < 4e6 and calls_of(report_of(run, folder=folder)) == {"tiny": pairs}
    assert max(sizes) < 1.1 * 2**20


@pytest.mark.parametrize("events", ["none", "faults,task-clock"])
def test_threads_that_come_and_go_share_locations_past_the_budget(run, events):
    thread = "thread { rewind open begin t pairs u 10 rewind r pairs gone 2 discard r end t }"
    trace = run.script(f"pairs a 1 repeat 1500 {{ {thread} }}", EVENTS=events, **TIGHT).trace
    assert len(trace.timelines) < 300 and trace.facts["OTF2::PTHREAD_LOCATION_REUSED"] == "true"
    assert any(location.name.endswith("and later ones") for location in trace.timelines)
    assert calls_of(report_of(run)) == {"a": 1, "t": 1500, "u": 15000}


def test_threads_share_one_gap(run):
    script = "pairs a 1 spawn { begin idle write_file began 0 await done end idle } await began "
    script += f"spawn {{ {FLOOD} }} pairs b 100000 write_file done 0 join"
    trace = run.script(script, **TIGHT).trace
    ends = {gap_of(line)[1] for line in trace.timelines.values()}
    assert len(ends) == 1
    assert calls_of(report_of(run)) == {"a": 1, "idle": 1, "tiny": 40000, "b": 100000}


def test_a_forked_child_has_a_profile_of_its_own(run):
    run.script(
        f"{FLOOD} thread {{ pairs t 1 }} fork {{ pairs c 50000 thread {{ pairs d 1 }} }} pairs p 1",
        **TIGHT,
    )
    (child,) = (run.folder / "children").iterdir()
    assert calls_of(report_of(run, folder=child)) == {"c": 50000, "d": 1}
    assert calls_of(report_of(run)) == {"tiny": 40000, "t": 1, "p": 1}
    assert Trace(child).visits("c")


@slow
def test_call_paths_past_the_limit_merge_into_their_parent(run):
    outcome = run.script(f"begin main names n 66000 {FLOOD} end main", MODE="profile")
    outcome.warning("more than 65536 call paths", "merged into their parents")
    tree = tree_of(report_of(run))
    assert len(tree) == 65536 and set(tree.values()) == {(1,)} and ("main", "n0") in tree


def test_a_growing_profile_survives_a_kill(run):
    script = " ".join(f"{FLOOD} names n{step}- {10 * 3**step}" for step in range(7))
    run.script(f"{script} {FLOOD} crash kill", status=-9, **TIGHT)
    assert len(run.finish().warnings) == 1
    calls = calls_of(report_of(run))
    assert calls.pop("tiny") == 8 * 40000 and Counter(calls.values()) == {1: 10930}


def test_the_shape_shows_when_time_counts_and_memory_went(run):
    run.script(
        f"{FLOOD} begin nap sleep 300 end nap touch big 3000 {FLOOD}", EVENTS="faults", **TIGHT
    )
    report = report_of(run)
    (rank,) = report["shape"]["ranks"]
    assert 32 < len(rank["compute_seconds"]) <= 64 and set(rank["mpi_seconds"]) == {0}
    assert rank["compute_seconds"][:-1] == pytest.approx(
        [rank["bin_seconds"]] * (len(rank["io_seconds"]) - 1)
    )
    assert rank["resident_bytes"][-1] > 1e5
    (faults,) = rank["counters"].values()
    assert sum(faults[: int(0.3 / rank["bin_seconds"])]) <= sum(faults) - 2999
    assert "Over time" in run(TOOL, "report", run.folder).stdout


@native
def test_throttled_calls_keep_their_meaning(run):
    run(run.compiler.build("long_runs.c", flags=("-finstrument-functions", "-DTHROTTLED")), **TIGHT)
    assert calls_of(report_of(run))["tiny"] == 600000


@needs_clang
def test_idle_openmp_workers_end_with_a_team_that_was_recycled(run):
    program = run.compiler.build("long_runs.c", compiler="clang", flags=("-fopenmp",))
    run(program, env={"OMP_WAIT_POLICY": "passive"}, **TIGHT)
    report = report_of(run)
    assert (calls_of(report)["inside"], calls_of(report)["after"]) == (6000, 100000)
    trace = Trace(run.folder, partial=True)
    assert trace.facts["OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE"] == "false"
    assert not [v for v in trace.timeline(thread=1).visits if v.end > gap_of(trace.timeline())[0]]


@uninstrumented
@pytest.mark.parametrize("events", ["none", "perf::TASK-CLOCK,perf::PAGE-FAULTS"])
def test_a_whole_run_raises_no_floating_point_exception(run, events):
    program = run.compiler.build("long_runs.c", libraries=(*LINK, "-lm"))
    run(program, EVENTS=events, SYNC_INTERVAL="1.1s", **TIGHT)
    assert calls_of(report_of(run))["b"] == 1000000


@pytest.mark.parametrize("mode", ["profile", " Profile "])
def test_profile_mode_is_silent_and_always_has_a_profile(run, mode):
    assert run.script("pairs a 1", MODE=mode).warnings == []
    assert listing(run.folder) == [*ARCHIVE, "traces.profile"]
    run.script("pairs a 2")
    assert listing(run.folder) == ["earlier-1", *ARCHIVE]
    assert calls_of(report_of(run, folder=run.folder / "earlier-1")) == {"a": 1}


def test_run_has_an_option_for_it(run):
    outcome = run(TOOL, "run", "--profile", *run.script_command("pairs tiny 400000"))
    assert outcome.warnings == [] and report_of(run)["timeline_share"] < 1


def test_every_command_covers_the_whole_run_or_says_that_it_does_not(run):
    run.script(
        f"begin main {FLOOD} begin middle sleep 50 end middle metric m s 3 {FLOOD} metric m s 5",
        **TIGHT,
    )
    text = run(TOOL, "report", run.folder).stdout
    assert "Totals cover the whole run" in text and "mean 5 in the" in text
    assert "all figures are those in the" in run(TOOL, "report", "--from", "0", run.folder).stdout
    assert "middle" not in calls_of(report_of(run, "--from", "0"))
    folded = run(TOOL, "export", "--format", "folded", run.folder)
    assert "main;middle " in folded.stdout and folded.stderr == ""
    perfetto = run(TOOL, "export", "--format", "perfetto", run.folder)
    assert "only the timeline" in perfetto.stderr and json.loads(perfetto.stdout)
    assert "middle" in run(TOOL, "diff", "--fail-above", "1", run.folder, run.folder).stdout
    assert '"middle"' in run(TOOL, "view", "-o", "-", run.folder).stdout


@pytest.mark.parametrize(
    "harm, message",
    [
        (lambda path: path.unlink(), "Copy it beside the anchor"),
        (lambda path: path.write_bytes(path.read_bytes()[:-3]), "truncated"),
        (lambda path: path.write_bytes(path.read_bytes()[:-1] + b"?"), "damaged"),
        (lambda path: shutil.copy(path.parent / "earlier-1" / path.name, path), "another trace's"),
        (lambda path: path.write_bytes(b"PAPITPRF\2\0\0\0\xfd\xff\xff\xff"), "version 2"),
    ],
)
def test_a_bad_profile_is_named_and_never_taken_for_the_totals(run, harm, message):
    for _ in range(2):
        run.script(FLOOD, **TIGHT)
    harm(run.folder / "traces.profile")
    assert message in run(TOOL, "report", run.folder, status=1).stderr
    assert calls_of(report_of(run, "--from", "0"))["tiny"] < 40000


def test_lost_checkpoints_cost_the_gap_and_the_tail_and_say_so(run):
    run.script("pairs tiny 200000 pairs last 1 crash kill", status=-9, **TIGHT)
    (stream,) = run.folder.rglob("stream-0")
    stream.write_bytes(stream.read_bytes().replace(b"PCKP", b"????"))
    outcome = run.finish()
    assert "damaged or missing" in outcome.stderr and outcome.trace.visits("last")
    assert outcome.trace.facts["PAPITRACE::LACKS_EVENTS"] == "true"


@pytest.mark.parametrize("seed", [*range(4), *(pytest.param(n, marks=slow) for n in range(4, 40))])
def test_a_kill_at_any_moment_counts_nothing_twice(run, seed):
    script = "pairs tiny 100000 say ready repeat 100000000 { begin step pairs tiny 7 end step }"
    job = run.start_script(script, **TIGHT)
    run.kill(job)
    assert len(run.finish().warnings) == 1
    tree = tree_of(report_of(run))
    (steps,), (inside,) = tree.get(("step",), (0,)), tree.get(("step", "tiny"), (0,))
    assert tree["tiny",] == (100000,) and 7 * (steps - 1) <= inside <= 7 * steps


def test_snapshots_of_a_job_that_recycles_are_sound(run):
    busy = "pairs tiny 100000 say ready repeat 1000000 { pairs tiny 3000 sleep 1 }"
    job = run.start_script(f"pairs a 1 spawn {{ {busy} }} await go exit 0", **TIGHT)
    counts = []
    for _ in range(5):
        assert len(run.finish("--snapshot", "-o", "copy").warnings) == 1
        counts.append(calls_of(report_of(run, folder="copy"))["tiny"])
    assert 100000 <= counts[0] and counts == sorted(counts)
    assert Trace(run.directory / "copy").visits("tiny")
    (run.directory / "go").touch()
    run.wait(job)


def test_version_1_of_the_profile_and_its_checkpoints_still_opens(run):
    """Both are of: begin main pairs a 30000 rewind r pairs gone 30000 discard r pairs b 7"""
    fixture = SOURCE / "tests/fixtures/profile-v1"
    shutil.copytree(fixture / "journals", run.folder, copy_function=shutil.copyfile)
    subprocess.run(["chmod", "-R", "u+w", run.folder], check=True)
    assert len(run.finish().warnings) == 1
    expected = json.loads((fixture / "tree.json").read_text())
    for folder in (fixture / "archive", run.folder):
        report = report_of(run, folder=folder)
        assert calls_of(report) == {"main": 1, "a": 30000, "b": 7}
        assert [{key: node[key] for key in expected[0]} for node in report["call_tree"]] == expected
