"""Programs that were written for PAPI."""

import contextlib
import os
import signal

import pytest
from harness import BUILD, LINK, PAPI, TOOL, skip_under_sanitizer, slow, uninstrumented, wait_until
from page_faults import FAULTS, ROUNDS, least
from pmu import SKYLAKE, on_x86
from traces import Trace, kind_of

ITEMS = "sde:::App::items"
ORDERS = {
    "papitrace first": (*LINK, "-lpapi"),
    "papi first": ("-Wl,--no-as-needed", "-lpapi", *LINK),
}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("starts_first", [(), ("papitrace",)])
@pytest.mark.parametrize("event", [ITEMS, FAULTS])
def test_the_low_level_api_and_papitrace_both_count(run, papi_has, event, order, starts_first):
    if not papi_has("sde" if event == ITEMS else event):
        pytest.skip(f"this PAPI cannot count {event}")
    if event == FAULTS:
        skip_under_sanitizer()
    libraries = (*ORDERS[order], *(("-DWITH_SDE", "-lsde") if event == ITEMS else ()))
    program = run.compiler.build("papi_low_level.c", flags=tuple(PAPI), libraries=libraries)
    outcome = run(program, event, *starts_first, EVENTS=event)
    assert (outcome.lines, outcome.warnings) == (["20"], [])
    during, after = outcome.trace.timeline().visits[-2:]
    assert (during.count(event), after.count(event)) == (20, 300)


@pytest.mark.parametrize("order", [*ORDERS, "preloaded"])
@uninstrumented
def test_the_high_level_api_gives_a_trace(run, order):
    libraries = ORDERS.get(order, ("-lpapi",))
    program = run.compiler.build("papi_high_level.c", flags=tuple(PAPI), libraries=libraries)
    env = {"PAPI_EVENTS": FAULTS, "PAPI_OUTPUT_DIRECTORY": "results", "PAPI_MULTIPLEX": "1"}
    prefix = [TOOL, "run"] if order == "preloaded" else []
    run(*prefix, program, ROUNDS, env=env, EVENTS=None, OUTPUT=None).warning("never begun")

    trace = Trace(run.directory / "results")
    assert trace.shape() == " ".join(["first(second) second"] * ROUNDS)
    firsts, insides, afters = (trace.timeline().visits[start::3] for start in (3, 4, 5))
    for visits, faults in ((firsts, 330), (insides, 30), (afters, 4)):
        assert least([visit.count(FAULTS) for visit in visits]) == faults
    assert (insides[0].attributes, afters[0].attributes) == ({}, {"papitrace::resumed": 1})
    assert {len(first.events) for first in firsts} == {1}
    assert least([f.events[0].values[0] - f.counters_before[FAULTS] for f in firsts]) == 100


@pytest.mark.skipif(not BUILD.fc, reason="there is no Fortran compiler")
def test_the_high_level_api_in_fortran(run):
    program = run.compiler.build("papi_high_level.f90", compiler=BUILD.fc)
    (solve,) = run(program, EVENTS=FAULTS).trace.visits("solve")
    assert [kind_of(event) for event in solve.events] == ["Metric"]


@pytest.mark.parametrize("order", [*ORDERS, "preloaded"])
def test_the_high_level_api_initialises_papi_for_the_low_level_one(run, order):
    libraries = ORDERS.get(order, ("-lpapi",))
    program = run.compiler.build("papi_both_levels.c", flags=tuple(PAPI), libraries=libraries)
    outcome = run(*([TOOL, "run"] if order == "preloaded" else []), program)
    assert (outcome.lines, outcome.trace.shape()) == (["1 0"], "a")


@pytest.fixture
def stalled(run):
    """A program whose PAPI is waiting, in its start-up, for a pipe that stays empty."""
    os.mkfifo(run.directory / "never")
    env = {**SKYLAKE, "PAPI_USER_EVENTS_FILE": "never"}
    child = run.start(*run.script_command("pairs a 1"), env=env, EVENTS="PAPI_TOT_INS,faults")
    writer = []

    def is_reading():
        with contextlib.suppress(OSError):  # until there is a reader
            writer.append(os.open(run.directory / "never", os.O_WRONLY | os.O_NONBLOCK))
        return writer or child.poll() is not None

    wait_until(is_reading)
    if not writer:
        pytest.skip("this PAPI has no presets here, so it never reads a user's events")
    yield child
    os.close(writer[0])


@on_x86
def test_a_stalled_papi_leaves_the_program_open_to_signals(run, stalled):
    stalled.terminate()
    assert run.wait(stalled, status=None).status == -signal.SIGTERM


@slow
@on_x86
def test_a_stalled_papi_is_given_up(run, stalled):
    outcome = run.wait(stalled)
    assert "perf_event component has not answered for 20 s" in outcome.warnings[0]
    assert outcome.trace.shape() == "a" and "faults" in outcome.trace.counters
