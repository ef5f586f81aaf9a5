"""Functions are judged without the tracer's cost, which is measured in the run."""

import json

import pytest
from harness import PAPI, TOOL, native, uninstrumented

HOOKS = ("-finstrument-functions", "-O0")
BATCH = 10_000
READING_SECONDS = 20e-6
SLOW = "sde:::App::slow"

pytestmark = [native, uninstrumented]


@pytest.fixture
def program(compiler):
    return compiler.build("own_cost.c", flags=HOOKS)


@pytest.fixture
def with_slow_counter(compiler, papi_has):
    if not papi_has("sde"):
        pytest.skip("this PAPI was built without software-defined events")
    flags = (*HOOKS, "-DSLOW_COUNTER", *PAPI, "-Wl,--no-as-needed", "-lsde")
    return compiler.build("own_cost.c", flags=flags)


def result_of(run):
    return json.loads(run(TOOL, "report", "--format=json", run.folder).stdout)


def throttled(result):
    return {region["name"]: region["throttled_calls"] for region in result["regions"]}


def cost_in(trace, fact):
    facts = {each.name: each.value for each in trace.definitions.location_properties}
    return 1e-9 * int(facts[f"papitrace::{fact}"])


def filter_of(run):
    """The names that it excludes, and what is said about it."""
    outcome = run(TOOL, "report", "--format=filter", run.folder)
    return [line.split()[1] for line in outcome.lines[1:-1]], outcome.stderr


def test_slow_counters_do_not_keep_a_function_or_its_caller_from_being_throttled(
    run, with_slow_counter
):
    outcome = run(with_slow_counter, "wrapper", 10 * BATCH, EVENTS=SLOW)
    result = result_of(run)
    assert min(throttled(result)[name] for name in ("wrapper", "tiny")) > 0
    visits = sum(region["calls"] - region["throttled_calls"] for region in result["regions"])
    assert 0.8 * 2 * READING_SECONDS * visits < result["overhead_seconds"] < outcome.seconds


def test_nor_from_the_filter(run, with_slow_counter):
    run(with_slow_counter, "tiny", BATCH, EVENTS=f"{SLOW},task-clock", THROTTLE="off")
    assert filter_of(run) == (["tiny"], "")


def test_the_cost_is_known_after_any_run(run, program):
    outcome = run(program, "tiny", 1)
    assert 0 < cost_in(outcome.trace, "visit_ns") < outcome.seconds


def test_so_is_that_of_a_throttled_call(run, program):
    trace = run(program, "tiny", 100 * BATCH).trace
    result = result_of(run)
    (tiny,) = [region for region in result["regions"] if region["name"] == "tiny"]
    assert tiny["calls"] == 100 * BATCH, "measuring must add no call"
    counting = cost_in(trace, "throttled_ns") * tiny["throttled_calls"]

    # The estimate is cut off at the time that the trace covers.
    visits = trace.visits("tiny")
    covered = (visits[-1].start - visits[0].start) / trace.clock.timer_resolution
    assert 0 < min(counting, 0.99 * covered) < result["overhead_seconds"]


def test_a_few_visits_off_the_cpu_do_not_count(run, program):
    run(program, "held_up", 4 * BATCH)
    assert throttled(result_of(run))["held_up"] >= BATCH


@pytest.mark.parametrize("name", ["busy", "waiting"])
def test_a_function_that_takes_its_time_stays(run, program, name):
    assert run(program, name, 2 * BATCH + 1, EVENTS="task-clock").warnings == []
    assert throttled(result_of(run)) == {name: 0}
    excluded, reason = filter_of(run)
    assert excluded == [] and f"the most visited region, {name}, takes" in reason


def test_throttled_calls_do_not_end_an_open_one(run, program):
    outcome = run(program, "recursive", 4 * BATCH)
    assert throttled(result_of(run))["recursive"] > 0
    outermost, after = outcome.trace.timeline().root.children[:2]
    assert (outermost.children[-1].name, after.name) == ("last", "last")


def test_an_empty_filter_names_too_few_visits(run, program):
    run(program, "tiny", 7)
    excluded, reason = filter_of(run)
    assert excluded == [] and "tiny, has 7 visits" in reason


def test_an_empty_filter_names_a_busy_machine(run, program):
    run(program, "held_up", BATCH, THROTTLE="off")
    excluded, reason = filter_of(run)
    assert excluded == [] and "add task-clock to PAPITRACE_EVENTS" in reason
    run(program, "held_up", BATCH, THROTTLE="off", EVENTS="task-clock")
    assert filter_of(run) == (["held_up"], "")
