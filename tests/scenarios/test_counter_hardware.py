"""Scarce hardware counters, and reading them, on a simulated CPU."""

from pathlib import Path

import pytest
from harness import native, uninstrumented
from page_faults import FAULTS, TOUCH, assert_exact_faults
from pmu import CPUS, SKYLAKE, TWO_CORE_TYPES, needs_two_cpus, on_x86, simulate, with_pmus

pytestmark = [native, uninstrumented]
EIGHT = [
    *("PAPI_TOT_CYC", "PAPI_TOT_INS", "cache-references", "cache-misses"),
    *("L1-dcache-loads", "L1-dcache-load-misses", "PAPI_BR_INS", "PAPI_BR_MSP"),
]
HERE, ELSEWHERE = CPUS[0], CPUS[-1]


def test_the_defaults_are_cycles_and_instructions(run):
    outcome = simulate(run, EVENTS=None)
    assert (outcome.warnings, list(outcome.trace.counters)) == ([], EIGHT[:2])
    assert_exact_faults(outcome.trace, 1, "PAPI_TOT_INS")


@on_x86
@pytest.mark.parametrize("counters, watchdog", [(2, 0), (4, 0), (6, 0), (4, 1), (1, 1)])
def test_what_does_not_fit_is_named_and_the_rest_is_true(run, counters, watchdog):
    """Presets and the kernel's own events once competed without knowing of each other."""
    pmu = {"COUNTERS": counters, "WATCHDOG": watchdog}
    script = f"{TOUCH} thread {{ {TOUCH} }}"
    outcome = simulate(run, script, cpu=SKYLAKE, pmu=pmu, EVENTS="ipc,cache,branch,faults")
    fitting = counters - watchdog
    assert list(outcome.trace.counters) == [*EIGHT[:fitting], "faults"]
    for name in outcome.trace.counters:
        assert_exact_faults(outcome.trace, 2, name)
    assert len(outcome.warnings) == len(EIGHT) - fitting
    for name in EIGHT[fitting:]:
        (warning,) = [line for line in outcome.warnings if line.startswith(f"counter {name}")]
        assert "no counter left" in warning
        assert ("PAPITRACE_MULTIPLEX" if fitting else "nmi_watchdog") in warning


@on_x86
def test_a_preset_takes_all_its_counters_or_none_and_shares_them(run):
    scalar = "FP_ARITH:SCALAR_DOUBLE"
    events = f"{scalar}, PAPI_DP_OPS, cycles, cpu-cycles, instructions"
    outcome = simulate(run, cpu=SKYLAKE, pmu={"COUNTERS": 3}, EVENTS=events)
    outcome.warning("PAPI_DP_OPS", "no counter left")
    assert list(outcome.trace.counters) == [scalar, "cycles", "cpu-cycles", "instructions"]
    outcome = simulate(run, cpu=SKYLAKE, pmu={"COUNTERS": 4}, EVENTS=f"{scalar}, PAPI_DP_OPS")
    assert outcome.warnings == []


@pytest.mark.parametrize("counters", [2, 3])
def test_multiplexed_counts_are_estimates_only_if_they_must_be(run, counters):
    events = f"ipc, cache-misses, {FAULTS}"
    outcome = simulate(run, pmu={"COUNTERS": counters}, EVENTS=events, MULTIPLEX="on")
    estimates = ["estimate" in member.description for member in outcome.trace.counters.values()]
    assert (outcome.warnings, estimates) == ([], [counters == 2] * 3 + [False])
    assert_exact_faults(outcome.trace, 1, "cache-misses")


@needs_two_cpus
@pytest.mark.parametrize("multiplex", ["on", "off"])
def test_a_region_gets_no_share_of_earlier_counts(run, multiplex):
    """Scaling the total would give "idle" much of "busy", for the time off the hardware."""
    away = f"cpu {ELSEWHERE} spin 20 cpu {HERE}"
    script = f"cpu {HERE} pairs a 1 {away} pairs a 1 touch busy 5000 spin 50 pairs a 1"
    script += f" begin idle spin 5 {away} end idle {TOUCH}"
    outcome = simulate(run, script, pmu={"CPU": HERE}, EVENTS="cycles", MULTIPLEX=multiplex)
    (idle,), (busy,) = outcome.trace.visits("idle"), outcome.trace.visits("busy")
    assert busy.count("cycles") == 5000 and idle.count("cycles") < 50
    assert_exact_faults(outcome.trace, 1, "cycles")
    assert "estimate" in outcome.trace.counters["cycles"].description
    assert ["is an estimate" in line for line in outcome.warnings] == [True] * (multiplex == "off")


@needs_two_cpus
def test_a_counter_that_is_kept_off_the_hardware_is_not_invented(run):
    script = f"cpu {HERE} touch busy 5000 cpu {ELSEWHERE} pairs a 1 begin off spin 1100 end off"
    outcome = simulate(run, script, pmu={"CPU": HERE}, EVENTS="cycles")
    assert "cycles is too low" in outcome.warnings[-1]
    assert outcome.trace.visits("off")[0].count("cycles") == 0


@pytest.fixture
def on_two_core_types(run, can_mount):
    def trace(events, **settings):
        script = " ".join(f"cpu {cpu} {TOUCH}" for cpu in (HERE, ELSEWHERE) * 2)
        prefix = with_pmus(run, TWO_CORE_TYPES)
        pmu = {"CPU": HERE, "ATOM_CPU": ELSEWHERE}
        return simulate(run, script, prefix, SKYLAKE, pmu, EVENTS=events, **settings)

    return trace


@on_x86
@needs_two_cpus
@pytest.mark.parametrize("events", ["ipc", "cache-misses, r00c0", "cpu/event=0xc0/"])
def test_both_types_of_core_count(on_two_core_types, events):
    outcome = on_two_core_types(events)
    assert outcome.warnings == [] and outcome.trace.counters
    for name, member in outcome.trace.counters.items():
        assert_exact_faults(outcome.trace, 4, name)
        assert "estimate" not in member.description


@on_x86
@needs_two_cpus
@pytest.mark.parametrize(
    "event, missed, counts",
    [
        ("cpu_atom/event=0xc0/", "cpu_core (CPUs 0-7)", [0, 1000] * 2),
        ("PAPI_L1_DCM", "cpu_atom (CPUs 8-15)", [1000, 0] * 2),
    ],
)
def test_a_missed_type_of_core_is_named(on_two_core_types, event, missed, counts):
    outcome = on_two_core_types(event)
    outcome.warning(f"{event} misses what runs on {missed}")
    assert [visit.count(event) for visit in outcome.trace.visits("fresh")] == counts
    on_two_core_types(event, MULTIPLEX="on").warning(event, missed, "cannot be estimated")


@pytest.fixture
def with_rdpmc(run):
    for setting in Path("/sys/bus/event_source/devices").glob("cpu*/rdpmc"):
        if setting.read_text().strip() == "2":
            pytest.skip("this machine allows rdpmc to everyone, so it does not trap")

    def trace(answers, script=f"pairs a 1000 {TOUCH}", **settings):
        settings = {"EVENTS": "cycles, instructions", **settings}
        outcome = simulate(run, script, pmu={"RDPMC": answers}, **settings)
        for name in outcome.trace.counters:
            assert_exact_faults(outcome.trace, 1, name)
        return outcome

    return trace


@on_x86
def test_rdpmc_reads_the_hardware_by_default(with_rdpmc):
    outcome = with_rdpmc("right", f"touch past_zero 6000 pairs a 1000 {TOUCH}")
    assert outcome.warnings == []
    assert outcome.trace.visits("past_zero")[0].count("cycles") == 6000
    assert int(outcome.lines[0].split()[1]) >= 2 * 2 * 1003
    assert with_rdpmc("right", RDPMC="off").lines == []


@on_x86
def test_a_wrong_rdpmc_is_found_out(with_rdpmc):
    outcome = with_rdpmc("wrong", STRICT="on")
    outcome.warning("system call", "rdpmc gave")
    assert outcome.lines == ["rdpmc 2"]


@on_x86
def test_a_forked_child_leaves_the_parents_pages_alone(with_rdpmc):
    outcome = with_rdpmc("right", f"pairs a 1 fork {{ pairs b 1 }} touch warm 1 {TOUCH}")
    assert outcome.warnings == [] and not outcome.lines[0].startswith("fork")


@on_x86
def test_counters_go_on_where_their_pages_are_refused(run):
    script = f"pairs a 1000 {TOUCH}"
    outcome = simulate(run, script, pmu={"NO_PAGES": 1}, EVENTS="cycles,faults,task-clock")
    outcome.warning("perf_event_mlock_kb")
    for name in ("cycles", "faults"):
        assert_exact_faults(outcome.trace, 1, name)
