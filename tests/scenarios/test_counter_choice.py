"""Which backend counts, under which names, and what happens when counters are scarce."""

import otf2
import pytest
from harness import HIDDEN_CPU, native, needs_mpi, uninstrumented
from page_faults import FAULTS, TOUCH, assert_exact_faults
from traces import rank_of


@pytest.fixture
def on_simulated_pmu(run, compiler):
    def run_script(prefix=(), **settings):
        program = compiler.script("simulated_pmu.c")
        return run(*prefix, program, *TOUCH.split(), env=HIDDEN_CPU, **settings)

    return run_script


def test_counting_goes_on_where_perf_event_open_is_refused(run):
    script = f"refuse_perf {TOUCH} thread {{ {TOUCH} }} begin nap sleep 20 end nap"
    outcome = run.script(script, EVENTS=f"{FAULTS},task-clock,cs,cycles")
    outcome.warning("cycles", "perf_event")
    trace = outcome.trace
    assert_exact_faults(trace, 2)
    for member in trace.counters.values():
        assert (member.metric_type, "getrusage" in member.description) == (
            otf2.MetricType.RUSAGE,
            True,
        )
    (nap,) = trace.visits("nap")
    assert nap.count("cs") >= 1 and 0 < nap.count("task-clock") < trace.seconds(nap) * 1e9


@pytest.mark.parametrize(
    "name",
    ["Page-Faults", "faults", "PERF::page-faults", pytest.param("page-faults:u", marks=native)],
)
@pytest.mark.parametrize("env", [{}, HIDDEN_CPU], ids=["as found", "hidden cpu"])
def test_names_as_people_type_them(run, name, env):
    assert_exact_faults(run.script(TOUCH, EVENTS=name, env=env).trace, 1, name)


@needs_mpi
def test_four_ranks_warn_once_about_a_misspelt_event(run):
    outcome = run.script(f"mpi_init {TOUCH} mpi_finalize", ranks=4, EVENTS=f"PAPI_TOT_CYK,{FAULTS}")
    outcome.warning("PAPI_TOT_CYK", "Did you mean PAPI_TOT_CYC?")
    assert_exact_faults(outcome.trace, 4)


@pytest.mark.parametrize("domain", [None, "user", "BOTH"])
def test_context_switches_are_never_left_at_zero(run, domain):
    trace = run.script("begin nap repeat 5 { sleep 2 } end nap", EVENTS="OS", DOMAIN=domain).trace
    assert list(trace.counters)[:3] == ["task-clock", "page-faults", "context-switches"]
    assert trace.visits("nap")[0].count("context-switches") >= 5


@pytest.mark.parametrize("env", [{}, HIDDEN_CPU], ids=["as found", "hidden cpu"])
def test_the_kernel_domain_leaves_out_the_programs_own_faults(run, env):
    outcome = run.script(TOUCH, EVENTS=FAULTS, DOMAIN="kernel", env=env)
    if outcome.warnings:
        outcome.warning("perf_event_paranoid")
        pytest.skip("this user may not count in the kernel")
    assert outcome.trace.visits("fresh")[0].count(FAULTS) == 0


@native
def test_presets_map_to_the_kernels_events(on_simulated_pmu):
    outcome = on_simulated_pmu(EVENTS=None, RDPMC="on")
    assert outcome.warnings == []
    assert list(outcome.trace.counters) == ["PAPI_TOT_CYC", "PAPI_TOT_INS"]
    assert_exact_faults(outcome.trace, 1, "PAPI_TOT_INS")


def test_a_preset_without_an_equivalent_is_explained(on_simulated_pmu):
    on_simulated_pmu(EVENTS="papi_l2_dcm").warning("papi_l2_dcm", "newer PAPI")


@native
def test_events_that_do_not_fit_are_named(on_simulated_pmu):
    outcome = on_simulated_pmu(EVENTS=f"ipc, cache-misses, {FAULTS}")
    outcome.warning("cache-misses", "PAPITRACE_MULTIPLEX")
    assert list(outcome.trace.counters) == ["PAPI_TOT_CYC", "PAPI_TOT_INS", FAULTS]


@native
def test_multiplexed_counts_are_marked_as_estimates(on_simulated_pmu):
    outcome = on_simulated_pmu(EVENTS=f"ipc, cache-misses, {FAULTS}", MULTIPLEX="on")
    estimates = ["estimate" in member.description for member in outcome.trace.counters.values()]
    assert (outcome.warnings, estimates) == ([], [True, True, True, False])
    assert_exact_faults(outcome.trace, 1, "cache-misses")


@native
def test_a_missed_core_type_is_named(on_simulated_pmu, can_mount):
    hybrid = """
        cd /sys/bus/event_source && mount -t tmpfs none devices && cd devices &&
        mkdir cpu_core cpu_atom && echo 0-7 >cpu_core/cpus && echo 8-15 >cpu_atom/cpus && exec "$@"
    """
    outcome = on_simulated_pmu(("unshare", "-m", "sh", "-c", hybrid, "sh"), EVENTS="ipc")
    outcome.warning("miss what runs on cpu_atom (CPUs 8-15)")


@pytest.mark.parametrize("suffixes", [("=instant", "=double"), ("", "")], ids=["told", "found"])
def test_instant_and_floating_point_values(run, software_defined, suffixes):
    level, energy = "sde:::App::level", "sde:::App::energy"
    events = f"{level}{suffixes[0]}, {energy}{suffixes[1]}, SDE:::app::ITEMS, task-clock"
    outcome = run(software_defined, EVENTS=events)
    trace = outcome.trace
    assert outcome.warnings == []
    first, second = trace.visits("inner")
    assert [first.counters_before[level], first.counters_after[level]] == [40, -10]
    assert second.counters_after[level] == -60
    assert trace.counters[level].metric_mode == otf2.MetricMode.ABSOLUTE_NEXT
    assert (first.count(energy), second.count(energy)) == (0.75, 0.75)
    assert first.count("sde:::App::items") == 37


@needs_mpi
def test_one_location_reads_a_counter_of_the_whole_node(run):
    script = f"mpi_init {TOUCH} thread {{ {TOUCH} }} mpi_finalize"
    outcome = run.script(script, ranks=3, EVENTS=f"{FAULTS}, task-clock=node")
    assert outcome.warnings == []
    readers = [v.location for v in outcome.trace.visits("none") if "task-clock" in v.counters_after]
    assert [(rank_of(location), location.name) for location in readers] == [(0, "Master thread")]
    assert_exact_faults(outcome.trace, 6)


@needs_mpi
@uninstrumented
def test_ranks_with_different_counters_share_an_archive(run):
    choose = """
        set -- none faults cs,faults "$@"
        shift ${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; export PAPITRACE_EVENTS=$1
        shift $((3 - ${OMPI_COMM_WORLD_RANK:-$PMI_RANK})); exec "$@"
    """
    command = run.script_command(f"mpi_init {TOUCH} mpi_finalize")
    trace = run("sh", "-c", choose, "sh", *command, ranks=3).trace
    visits = trace.visits("fresh")
    assert [list(visit.counters_after) for visit in visits] == [[], ["faults"], ["cs", "faults"]]
    assert [visit.count("faults") for visit in visits[1:]] == [1000, 1000]


def test_no_counters_means_no_papi(run):
    script = "pairs a 1 is_loaded libpapi.so is_loaded libpfm.so"
    assert run.script(script, EVENTS="none").lines == []
    assert run.script(script, EVENTS=FAULTS).lines[0] == "is_loaded 1"


def test_a_count_of_the_kernels_stays_an_integer(run):
    trace = run.script("touch fresh 100", EVENTS="page-faults=double").trace
    assert trace.visits("fresh")[0].count("page-faults") >= 100
