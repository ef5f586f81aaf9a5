"""Programs that were written for PAPI."""

import pytest
from harness import BUILD, LINK, PAPI, TOOL, skip_under_sanitizer, uninstrumented
from page_faults import FAULTS, ROUNDS, least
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
