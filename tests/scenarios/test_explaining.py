"""papitrace events and papitrace doctor."""

import pytest
from harness import HIDDEN_CPU, TOOL, listing, native, uninstrumented


def names_in(outcome):
    return [line.split()[0] for line in outcome.lines]


def test_everything_listed_is_really_counted(run):
    names = [name for name in names_in(run(TOOL, "events")) if name.islower() and "-" in name]
    assert {"task-clock", "page-faults"} <= set(names)
    for name in names[-4:]:
        outcome = run.script("pairs a 1", EVENTS=name)
        assert (outcome.warnings, list(outcome.trace.counters)) == ([], [name])


@native
def test_patterns(run):
    assert names_in(run(TOOL, "events", "m*OR-faults")) == ["minor-faults", "major-faults"]
    outcome = run(TOOL, "events", "task-cl", env=HIDDEN_CPU)
    assert names_in(outcome) == ["task-clock", "perf::TASK-CLOCK"]
    assert "Time that the thread ran on a CPU (counted by perf_event_open)" in outcome.lines[0]
    assert "Did you mean page-faults?" in run(TOOL, "events", "page-fualts", status=1).stderr


@native
def test_events_under_a_seccomp_filter(run):
    outcome = run.script(["refuse_perf", "exec", TOOL, "events", "--all", "migrations"], status=1)
    assert "NOT COUNTED" in outcome.lines[0] and "perf_event" in outcome.lines[0]
    assert "getrusage" in run.script(["refuse_perf", "exec", TOOL, "events", "minor"]).lines[0]


def findings(outcome):
    return {tuple(line.split()[:2]): line for line in outcome.lines[3:]}


def test_doctor_checks_everything_and_changes_nothing(run):
    found = findings(run(TOOL, "doctor"))
    assert {topic for _, topic in found} >= {"kernel", "CPU", "PAPI", "clock", "MPI", "output"}
    assert listing(run.directory) == []


@native
def test_doctor_explains_a_refusing_kernel_and_an_unknown_cpu(run):
    found = findings(run.script(["refuse_perf", "exec", TOOL, "doctor"], env=HIDDEN_CPU))
    assert "PERFMON" in found["warning", "kernel"] or "sysctl" in found["warning", "kernel"]
    assert "newer PAPI" in found["warning", "PAPI"]


@pytest.mark.parametrize(
    "settings, topic, remedy",
    [
        ({"OUTPUT": "/proc/nowhere"}, "output", "PAPITRACE_OUTPUT"),
        ({"EVENTS": "task-clok"}, "settings", "task-clock"),
        ({"CLOK": "auto"}, "settings", "PAPITRACE_CLOCK"),
    ],
)
def test_doctor_fails_on_a_problem(run, settings, topic, remedy):
    assert remedy in findings(run(TOOL, "doctor", status=1, **settings))["PROBLEM", topic]


def verified(outcome):
    words = [line.split() for line in outcome.lines if " verify " in line]
    return {each[2]: (each[0], " ".join(each[3:])) for each in words}


@native
@uninstrumented
def test_doctor_verifies_counts_through_the_quick_path(run):
    found = verified(run(TOOL, "doctor", "--verify", DOMAIN="kernel"))
    assert found["page-faults"] == ("ok", "measured 1000, expected 1000, read with a mapped page")
    assert found["task-clock"][0] == found["context-switches"][0] == "ok"
    for name in ("instructions", "PAPI_TOT_INS", "branches", "PAPI_BR_INS"):
        assert found[name][0] == "ok" or "cannot be counted" in found[name][1]


@native
@uninstrumented
def test_doctor_finds_hardware_that_counts_the_wrong_thing(run, compiler):
    pmu = compiler.build("simulated_pmu.c", flags=("-shared", "-fPIC"), libraries=())
    found = verified(run(TOOL, "doctor", "--verify", env={"LD_PRELOAD": pmu}, status=1))
    for name, expected in (("instructions", 20000000), ("branches", 10000000)):
        assert found[name][0] == "PROBLEM" and f"measured 0, expected {expected}" in found[name][1]


@pytest.mark.parametrize("command", ["doctor", "events"])
@pytest.mark.parametrize("value", ["soon", "0", "-1", "5m"])
def test_a_wrong_timeout_is_explained(run, command, value):
    assert "number of seconds" in run(TOOL, command, "--timeout", value, status=2).stderr


def test_a_set_is_never_called_unknown(run):
    (line,) = [s for s in run(TOOL, "events", "--all", "ipc", status=None).lines if s[:4] == "ipc "]
    assert "no event has that name" not in line and ("A set" in line or "NOT COUNTED" in line)
