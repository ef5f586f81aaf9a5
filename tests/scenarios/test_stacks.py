"""Calls that arrive on a small stack, or that a signal handler jumps out of."""

import json

import pytest
from harness import BUILD, TOOL, each_compiler, native, uninstrumented
from test_functions import build
from traces import count_records

pytestmark = uninstrumented
EVENTS = pytest.mark.parametrize("events", ["none", "task-clock,faults"])


@pytest.fixture
def stacks(run, compiler):
    def trace(case, cc=BUILD.cc, level="-O2", **settings):
        program = build(compiler, level, "-Wl,-z,now", source="stacks.c", cc=cc)
        return run(program, case, THROTTLE="off", **settings)

    return trace


@EVENTS
def test_the_smallest_thread_can_start_spill_and_end_the_trace(run, stacks, events):
    assert stacks("thread", EVENTS=events).warnings == []
    assert count_records(run.folder / "traces.otf2")["LEAVE", "work"] == 50000


@EVENTS
def test_a_handlers_stack_is_hardly_used(run, stacks, events):
    assert 0 < int(stacks("handler", EVENTS=events).stdout) < (2500 if events == "none" else 8192)
    assert count_records(run.folder / "traces.otf2")["LEAVE", "work"] == 50001


@native
@each_compiler
@EVENTS
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_recording_goes_on_after_a_handler_has_jumped_out_of_it(run, stacks, cc, level, events):
    outcome = stacks("timeouts", cc, level, EVENTS=events)
    assert outcome.warnings == []
    paths = dict(map(str.split, run(TOOL, "export", "--format=folded", "-o-", run.folder).lines))
    assert {"timeouts;solve;work", "timeouts;after"} <= set(paths)
    assert all(path.count("solve") + path.count("after") <= 1 for path in paths)
    report = json.loads(run(TOOL, "report", "--format=json", run.folder).stdout)
    regions = {region["name"]: region for region in report["regions"]}
    assert (regions["solve"]["calls"], regions["after"]["calls"]) == (200, 200)
    assert regions["work"]["calls"] == pytest.approx(int(outcome.stdout), abs=200)
    assert regions["solve"]["inclusive_seconds"] > 200 * 240e-6


@EVENTS
def test_every_entry_point_and_error_takes_little_stack(run, compiler, events):
    program = compiler.build("stack_use.c", flags=("-Wl,-z,now",))
    uses = [line.split(" ", 1) for line in run(program, EVENTS=events).lines]
    assert len(uses) > 80
    assert [use for use in uses if int(use[0]) > 3072] == []
