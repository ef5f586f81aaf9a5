"""Who counts, in which modes, and on which thread and rank."""

import otf2
import pytest
from harness import HIDDEN_CPU, native, needs_mpi, uninstrumented
from page_faults import FAULTS, TOUCH, assert_exact_faults
from traces import Trace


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
@pytest.mark.parametrize("backend", ["auto", "papi"])
def test_a_modifier_chooses_the_mode(run, papi_has, backend):
    if backend == "papi" and not papi_has(FAULTS):
        pytest.skip("PAPI's perf_event component does not work on this machine")
    outcome = run.script(TOUCH, EVENTS="faults:k, faults:uk", BACKEND=backend)
    if outcome.warnings:
        pytest.skip("this user may not count in the kernel")
    assert outcome.trace.visits("fresh")[0].count("faults:k") == 0
    assert_exact_faults(outcome.trace, 1, "faults:uk")


def node_readers(trace):
    return [visit.location for visit in trace.visits("a") if "task-clock" in visit.counters_after]


@needs_mpi
@pytest.mark.parametrize(
    "stale", ["", "SLURM_LOCALID=0 MPI_LOCALRANKID=0 OMPI_COMM_WORLD_LOCAL_RANK=0"]
)
def test_one_location_reads_a_counter_of_the_whole_node(run, stale):
    script = run.script_command(f"mpi_init pairs a 1 {TOUCH} thread {{ pairs a 1 }} mpi_finalize")
    outcome = run("env", *stale.split(), *script, ranks=3, EVENTS=f"{FAULTS}, task-clock=node")
    assert outcome.warnings == []
    assert [location.name for location in node_readers(outcome.trace)] == ["Master thread"]
    assert_exact_faults(outcome.trace, 3)


@needs_mpi
def test_each_host_has_its_reader(run, on_own_host):
    script = run.script_command("mpi_init pairs a 1 mpi_finalize")
    trace = run(*on_own_host, *script, ranks=4, EVENTS="task-clock=node", CLOCK="monotonic").trace
    hosts = [location.group.system_tree_parent.name for location in node_readers(trace)]
    assert sorted(hosts) == ["host0", "host1", "host2"]


@native
@pytest.mark.parametrize(
    "launcher",
    [
        "PMI_RANK=$rank PMI_SIZE=8 PMI_LOCAL_RANK=$((rank - 4)) PALS_LOCAL_RANKID=$((rank - 4))",
        "PMI_RANK=$rank PMI_SIZE=8 FLUX_TASK_RANK=$rank FLUX_TASK_LOCAL_ID=$((rank - 4))",
        "PMI_RANK=$rank PMI_SIZE=8 SLURM_LOCALID=0",
        "PMIX_RANK=$rank",
    ],
)
def test_a_node_without_rank_0_has_one_reader_for_each_launch(run, launcher):
    launch = f'for rank in 4 5 6; do {launcher} "$@" & done; wait'
    script = run.script_command("pairs a 1 say ready await go")
    jobs = [
        run.start("sh", "-c", launch, "sh", *script, EVENTS="task-clock=node", OUTPUT=folder)
        for folder in ("one", "two")
    ]
    assert [job.stdout.readline() for job in jobs * 3] == ["ready\n"] * 6
    (run.directory / "go").touch()
    for job, folder in zip(jobs, ("one", "two")):
        assert run.wait(job).warnings == []
        traces = [Trace(rank) for rank in (run.directory / folder).glob("rank-*")]
        assert sorted(len(node_readers(trace)) for trace in traces) == [0, 0, 1]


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


def test_a_count_of_the_kernels_stays_an_integer(run):
    trace = run.script("touch fresh 100", EVENTS="page-faults=double").trace
    assert trace.visits("fresh")[0].count("page-faults") >= 100
