"""Counter values, the backends that read them, and what is said about missing ones."""

import otf2
import pytest
from harness import HIDDEN_CPU, TOOL, native, needs_mpi, uninstrumented
from page_faults import FAULTS, TOUCH, assert_exact_faults


@needs_mpi
@pytest.mark.parametrize("env", [{}, HIDDEN_CPU], ids=["as found", "hidden cpu"])
def test_page_faults_are_exact_on_every_location(run, env):
    script = f"mpi_init spawn {{ {TOUCH} }} {TOUCH} join mpi_finalize"
    outcome = run.script(script, ranks=4, EVENTS=FAULTS, env=env)
    assert outcome.warnings == []
    assert len(outcome.trace.timelines) == 8
    assert_exact_faults(outcome.trace, 8)


@native
@uninstrumented
def test_spills_never_count_as_a_regions_faults(run):
    trace = run.script("pairs tiny 35000", EVENTS=FAULTS).trace
    assert trace.of_kind("BufferFlush")
    assert {visit.count(FAULTS) for visit in trace.visits("tiny")} == {0}


@native
def test_software_events_work_on_a_cpu_that_papi_does_not_know(run):
    encoded = "perf::PERF_COUNT_SW_PAGE_FAULTS_MIN:u"
    outcome = run.script(TOUCH, EVENTS=f"perf::TASK-CLOCK,{FAULTS},{encoded}", env=HIDDEN_CPU)
    assert outcome.warnings == []
    for member in outcome.trace.counters.values():
        assert "counted by perf_event_open" in member.description
    assert_exact_faults(outcome.trace, 1)
    assert_exact_faults(outcome.trace, 1, encoded)
    assert outcome.trace.visits("fresh")[0].count("perf::TASK-CLOCK") > 0


def test_metric_definitions(run):
    trace = run.script("pairs a 1", EVENTS=f"perf::TASK-CLOCK;{FAULTS}; {FAULTS.lower()},").trace
    (metric_class,) = trace.definitions.metric_classes
    assert metric_class.occurrence == otf2.MetricOccurrence.SYNCHRONOUS_STRICT
    units = [(member.name, member.unit) for member in metric_class.members]
    assert units == [("perf::TASK-CLOCK", "ns"), (FAULTS, "#")]
    for member in metric_class.members:
        assert member.metric_mode == otf2.MetricMode.ACCUMULATED_START
        assert member.value_type == otf2.Type.UINT64
        assert not member.description.startswith("(")


def test_a_missing_counter_is_named_once_and_left_out(run):
    outcome = run.script(f"thread {{ pairs t 1 }} {TOUCH}", EVENTS=f"NO_SUCH_EVENT,{FAULTS}")
    assert outcome.trace.notices == [outcome.warning("NO_SUCH_EVENT", "not recorded")]
    assert list(outcome.trace.counters) == [FAULTS]
    assert_exact_faults(outcome.trace, 1)


def test_regions_are_traced_when_no_counter_works(run):
    outcome = run.script("pairs a 2", EVENTS="NO_SUCH_EVENT")
    outcome.warning("NO_SUCH_EVENT")
    assert (outcome.trace.shape(), outcome.trace.counters) == ("a a", {})


@pytest.mark.parametrize("ranks", [None, pytest.param(3, marks=needs_mpi)])
def test_a_run_with_default_counters_prints_one_line(run, ranks):
    script = "mpi_init pairs a 1 mpi_finalize" if ranks else "pairs a 1"
    outcome = run.script(script, ranks=ranks, EVENTS=None, STRICT=1)
    (line,) = outcome.said
    assert line.startswith("trace written")
    report = run(TOOL, "report", run.folder).stdout
    if "instead of cycles and instructions" in report:
        assert report.count("instead of cycles and instructions") == 1
        assert list(outcome.trace.counters) == ["perf::TASK-CLOCK", FAULTS]
    else:
        assert list(outcome.trace.counters) == ["PAPI_TOT_CYC", "PAPI_TOT_INS"]


def test_papi_events_is_the_fallback(run):
    env = {"PAPI_EVENTS": FAULTS}
    assert list(run.script("pairs a 1", EVENTS=None, env=env).trace.counters) == [FAULTS]
    assert run.script("pairs a 1", EVENTS="NONE", env=env).trace.counters == {}
