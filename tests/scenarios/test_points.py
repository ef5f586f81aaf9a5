"""Kills and interrupts a program at the library's named test points, which no timing could hit."""

import re
import signal
from pathlib import Path

import pytest
from harness import BUILD, SOURCE, TOOL, native, output_of, uninstrumented
from profiles import TIGHT, calls_of, report_of
from traces import Trace

pytestmark = [uninstrumented, native]
PROGRAM = Path(BUILD.build) / "tests/test_points"
SMALL_WINDOWS = {"MAX_SIZE": "1M"}
STEPS = 12000

# Each point comes with a passage at which some steps have been taken.
IN_HOT_PATH = [
    ("short record stored", 101),
    ("short record stored", 102),
    ("long record stored", 100),
    ("frame stored", 100),
    ("frame pushed", 100),
]
IN_SPILL = [("block sealed", 1), ("block written", 1), ("block spilled", 1)]
ELSEWHERE = [
    ("window claimed", 2),
    ("stream ended", 1),
    ("recording stopped", 1),
    ("folder claimed", 1),
    ("journal closed", 1),
    ("archive built", 1),
    ("archive published", 1),
    ("journals discarded", 1),
]
IN_RECYCLING = [
    ("checkpoint written", 1),
    ("checkpoint written", 2),
    ("checkpoint written", 5),
    ("ring logged", 1),
    *((point, 9) for point, _ in IN_SPILL),
]
EVERY = IN_HOT_PATH + IN_SPILL + ELSEWHERE


def numbered_steps(trace):
    return sorted(event.value for _, event in trace.of_kind("ParameterInt"))


def test_every_point_is_tried_and_none_is_in_the_product():
    texts = [path.read_text() for path in (SOURCE / "lib").rglob("*.[ch]")]
    points = set(re.findall(r'TEST_POINT\("(.*?)"\)', "".join(texts)))
    assert points == {point for point, _ in EVERY + IN_RECYCLING}
    assert ("papitrace_test_point" in output_of("nm", TOOL)) <= ("WITH_CHECKS" in BUILD.cflags)


@pytest.mark.parametrize("point, passage", EVERY)
def test_a_death_loses_and_repeats_nothing(run, point, passage):
    outcome = run(PROGRAM, "kill", point, passage, status=-signal.SIGKILL, **SMALL_WINDOWS)
    steps = int(outcome.stdout.split()[0])
    assert steps > 0
    assert [line for line in run.finish().warnings if "cut short" not in line] == []
    trace = Trace(run.folder)
    assert numbered_steps(trace) in (list(range(steps)), list(range(steps + 1)))
    assert len(trace.visits("step")) in (steps, steps + 1)


@pytest.mark.parametrize("point, passage", EVERY)
def test_a_handler_is_recorded_or_counted(run, point, passage):
    outcome = run(PROGRAM, "signal", point, passage, **SMALL_WINDOWS)
    handled = int(outcome.stdout.split()[1])
    # Only at these points does the handler find no record being written.
    assert handled == (point in ("frame stored", "frame pushed", "stream ended"))
    assert numbered_steps(outcome.trace) == list(range(STEPS))
    assert len(outcome.trace.visits("step")) == STEPS
    assert len(outcome.trace.visits("handler")) == handled
    if (point, passage) in IN_HOT_PATH + IN_SPILL and not handled:
        outcome.warning("2 events were dropped")


@pytest.mark.parametrize("point, passage", IN_HOT_PATH + IN_SPILL)
def test_recording_resumes_after_a_jump_out_of_it(run, point, passage):
    trace = run(PROGRAM, "jump", point, passage, **SMALL_WINDOWS).trace
    assert set(numbered_steps(trace)) == set(range(STEPS))
    assert len(trace.visits("step")) in (STEPS, STEPS + 1)


@pytest.mark.parametrize("point, passage", IN_RECYCLING)
def test_a_death_while_recycling_loses_and_repeats_nothing(run, point, passage):
    outcome = run(PROGRAM, "kill", point, passage, status=-signal.SIGKILL, **TIGHT)
    steps = int(outcome.stdout.split()[0])
    assert [line for line in run.finish().warnings if "cut short" not in line] == []
    assert calls_of(report_of(run))["step"] in (steps, steps + 1)
    numbers = numbered_steps(Trace(run.folder))
    assert numbers[0] == 0 and len(numbers) == len(set(numbers)) and numbers[-1] >= steps - 1
