"""The kernel's software events, read without a system call."""

from pathlib import Path

import pytest
from harness import native, needs_mpi, uninstrumented
from page_faults import FAULTS, TOUCH, assert_exact_faults, touch
from pmu import CPUS, needs_two_cpus
from profiles import report_of

pytestmark = [native, uninstrumented]
DEFAULTS = f"perf::TASK-CLOCK,{FAULTS}"

# So many reads outweigh any number of earlier faults.
READ_OFTEN = "pairs warm 3000"


def system_reads(run, script, **settings):
    """How many read calls each "reads { ... }" of the script made."""
    if not Path("/proc/thread-self/io").exists():
        pytest.skip("this kernel does not count a thread's system calls")
    outcome = run.script(script, FINISH="later", **settings)
    return [int(line) for line in outcome.lines]


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
@pytest.mark.parametrize("events", [DEFAULTS, "faults", "task-clock,cs,minor-faults,major-faults"])
def test_a_pair_makes_no_system_call(run, events, clock):
    """The few reads that remain follow context switches."""
    script = f"{READ_OFTEN} reads {{ pairs tiny 100000 }}"
    (reads,) = system_reads(run, script, EVENTS=events, CLOCK=clock)
    assert reads < 100000 / 20


def test_sampling_is_for_threads_that_read_more_often_than_they_fault(run):
    faulty = "repeat 200 { touch fresh 10 }"
    assert run.script(f"{faulty} is_loaded perf_event", EVENTS=DEFAULTS).lines == []
    assert run.script(f"{READ_OFTEN} is_loaded perf_event", EVENTS=DEFAULTS).lines

    few = "reads { pairs tiny 1000 }"
    script = f"{READ_OFTEN} {few} touch fresh 20000 sleep 1 pairs a 1 {few} {READ_OFTEN} {few}"
    before, after_faults, again = system_reads(run, script, EVENTS=DEFAULTS)
    assert max(before, again) < 1000 and after_faults >= 2000


@pytest.mark.parametrize("events", [DEFAULTS, f"{FAULTS},minor-faults"])
def test_page_faults_stay_exact_whichever_way_they_are_read(run, events):
    rounds = f"repeat 2 {{ {READ_OFTEN} repeat 10 {{ {TOUCH} sleep 1 }} }}"
    trace = run.script(f"spawn {{ {rounds} }} {rounds} join", EVENTS=events).trace
    for name in set(trace.counters) - {"perf::TASK-CLOCK"}:
        assert_exact_faults(trace, 40, name)
        assert {visit.count(name) for visit in trace.visits("warm")} == {0}


@pytest.mark.parametrize("events", [DEFAULTS, f"{FAULTS},perf::TASK-CLOCK"])
def test_no_fault_is_lost_when_sampling_ends_in_a_storm(run, events):
    """A kernel that throttles an event stops counting it until the next timer tick."""
    storm = "touch storm 4500 sleep 1 touch storm 1000 touch storm 1000"
    run.script(f"repeat 15 {{ {READ_OFTEN} {storm} }}", EVENTS=events)
    (region,) = [region for region in report_of(run)["regions"] if region["name"] == "storm"]
    assert region["counters"][FAULTS]["inclusive"] >= 15 * 6500


def assert_within_brackets(visits, outcome):
    assert len(visits) == len(outcome.lines) == 1000
    for visit, line in zip(visits, outcome.lines):
        inside, outside = map(int, line.split())
        assert 0.999 * inside - 2000 <= visit.count("task-clock") <= 1.001 * outside + 2000


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
def test_the_task_clock_follows_the_kernels(run, compiler, clock):
    outcome = run(compiler.build("task_clock.c"), EVENTS="task-clock", CLOCK=clock)
    assert_within_brackets(outcome.trace.visits("work"), outcome)


@needs_two_cpus
def test_switches_and_migrations_are_seen_at_once(run):
    moves = f"begin moves cpu {CPUS[1]} cpu {CPUS[0]} end moves"
    script = f"cpu {CPUS[0]} repeat 3 {{ {READ_OFTEN} {moves} }}"
    outcome = run.script(script, EVENTS="cs,migrations")
    if outcome.warnings:
        outcome.warning("migrations", "perf_event_paranoid")
        pytest.skip("this user may not count in the kernel")
    for visit in outcome.trace.visits("moves"):
        assert visit.count("migrations") == 2 and visit.count("cs") >= 2
    assert {visit.count("migrations") for visit in outcome.trace.visits("warm")} == {0}


@pytest.mark.parametrize("reads_before, backend", [(0, "auto"), (300, "auto"), (0, "papi")])
def test_the_tracers_own_stack_is_no_regions_fault(run, papi_has, reads_before, backend):
    if backend == "papi" and not papi_has(FAULTS):
        pytest.skip("PAPI's perf_event component does not work on this machine")
    program = run.compiler.build("stack_depths.c", flags=("-Wl,-z,now",))
    trace = run(program, reads_before, EVENTS=DEFAULTS, BACKEND=backend).trace
    assert [visit.count(FAULTS) for visit in trace.visits("fresh")] == [10] * 64


def test_clocks_that_the_reader_works_out_follow_the_time(run):
    """Short records hold no values. Between context switches the task clock is the time."""
    trace = run.script("pairs tiny 20000", EVENTS="task-clock,cpu-clock,faults").trace
    visits = trace.visits("tiny")[1000:]
    for clock in ("task-clock", "cpu-clock"):
        errors = sorted(abs(visit.count(clock) - trace.seconds(visit) * 1e9) for visit in visits)
        assert errors[len(errors) // 2] < 2


@needs_mpi
def test_an_mpi_call_has_its_cpu_time_however_long_it_is(run, compiler):
    outcome = run(compiler.mpi("task_clock.c"), ranks=1, EVENTS="task-clock")
    assert_within_brackets(outcome.trace.visits("MPI_Comm_dup"), outcome)


def test_a_forked_child_of_a_thread_that_reads_mapped_pages(run):
    script = f"{READ_OFTEN} begin a fork {{ end a {READ_OFTEN} }} raw_fork {{ pairs b 1 }}"
    outcome = run.script(f"{script} {READ_OFTEN} {touch('fresh', 1000)}", EVENTS=DEFAULTS)
    assert (outcome.lines, outcome.warnings) == ([], [])
    assert outcome.trace.visits("fresh")[0].count(FAULTS) == 1000
