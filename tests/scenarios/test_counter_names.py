"""What the name of an event means."""

import os
import subprocess

import otf2
import pytest
from harness import HIDDEN_CPU, native, needs_mpi, uninstrumented
from page_faults import FAULTS, TOUCH, assert_exact_faults, faults_in
from pmu import SKYLAKE, on_x86, simulate, with_pmus


@pytest.mark.parametrize(
    "name",
    ["Page-Faults", "faults", "PERF::page-faults", "page-faults:u", "{faults}"]
    + [pytest.param("software/config=2/", marks=native)],
)
@pytest.mark.parametrize("env", [{}, HIDDEN_CPU], ids=["as found", "hidden cpu"])
def test_names_as_people_type_them(run, name, env):
    assert_exact_faults(run.script(TOUCH, EVENTS=name, env=env).trace, 1, name.strip("{}"))


@needs_mpi
def test_four_ranks_warn_once_about_a_misspelt_event(run):
    outcome = run.script(f"mpi_init {TOUCH} mpi_finalize", ranks=4, EVENTS=f"PAPI_TOT_CYK,{FAULTS}")
    outcome.warning("PAPI_TOT_CYK", "Did you mean PAPI_TOT_CYC?")
    assert_exact_faults(outcome.trace, 4)


@native
@uninstrumented
@on_x86
@pytest.mark.parametrize(
    "name, domain, opened",
    [
        ("cycles", "user", "type=0 config=0 config1=0 modes=u"),
        ("cycles:k", "user", "type=0 config=0 config1=0 modes=k"),
        ("CYCLES:K", "user", "type=0 config=0 config1=0 modes=k"),
        ("cycles:u", "both", "type=0 config=0 config1=0 modes=u"),
        ("instructions:ukpp", "user", "type=0 config=0x1 config1=0 modes=uk"),
        ("cycles:k=1", "user", "type=0 config=0 config1=0 modes=uk"),
        ("cycles:u=0:k=1", "user", "type=0 config=0 config1=0 modes=k"),
        ("PAPI_TOT_INS:k", "user", "type=4 config=0xc0 config1=0 modes=k"),
        ("PAPI_TOT_INS", "both", "type=4 config=0xc0 config1=0 modes=uk"),
        ("INST_RETIRED:ANY_P:k", "user", "type=4 config=0xc0 config1=0 modes=k"),
        ("inst_retired.any_p", "user", "type=4 config=0xc0 config1=0 modes=u"),
        ("r1a8:k", "user", "type=4 config=0x1a8 config1=0 modes=k"),
        ("cpu/event=0xc0/", "user", "type=4 config=0xc0 config1=0 modes=u"),
        ("cpu/event=0xa8, umask=1,inv/k", "user", "type=4 config=0x8001a8 config1=0 modes=k"),
        ("CPU/config=0x3c,config1=17/:uk", "user", "type=4 config=0x3c config1=0x11 modes=uk"),
        ("node-load-misses", "user", "type=3 config=0x10006 config1=0 modes=u"),
    ],
)
def test_the_kernel_is_asked_for_what_the_name_says(run, name, domain, opened):
    outcome = simulate(run, "pairs a 1", cpu=SKYLAKE, pmu={"LOG": 1}, EVENTS=name, DOMAIN=domain)
    assert (outcome.warnings, list(outcome.trace.counters)) == ([], [name])
    assert outcome.lines[-1] == opened


@native
@uninstrumented
def test_a_pmus_own_formats_and_events(run, can_mount):
    files = {
        "cpu/type": 4,
        "cpu/format/event": "config:0-7,32-35",
        "cpu/format/ldlat": "config1:0-15",
        "cpu/events/mem-loads": "event=0x1cd,ldlat=3",
    }
    events = "mem-loads, cpu/mem-loads,ldlat=64,name=slow_loads/"
    outcome = simulate(run, prefix=with_pmus(run, files), pmu={"LOG": 1}, EVENTS=events)
    assert list(outcome.trace.counters) == ["mem-loads", "slow_loads"]
    assert [line.split()[1:3] for line in outcome.lines[-2:]] == [
        ["config=0x1000000cd", f"config1={latency:#x}"] for latency in (3, 64)
    ]


@native
def test_a_pmu_of_the_node_is_summed_and_scaled(run, can_mount):
    """Its event is really each CPU's clock, of which it makes seconds."""
    cpus = sorted(os.sched_getaffinity(0))[:2]
    files = {
        "power/type": 1,
        "power/cpumask": ",".join(map(str, cpus)),
        "power/events/energy": "config=0",
        "power/events/energy.scale": "1e-9",
        "power/events/energy.unit": "Joules",
    }
    script = run.script_command("begin outer begin nap sleep 50 end nap end outer")
    trace = run(*with_pmus(run, files), *script, EVENTS="power/energy/").trace
    (member,), (nap,) = trace.counters.values(), trace.visits("nap")
    assert (member.unit, "whole node" in member.description) == ("Joules", True)
    longest = trace.clock.trace_length / trace.clock.timer_resolution
    assert 0.049 < nap.count("power/energy/") / len(cpus) < 1.01 * longest


@native
def test_a_tracepoint(run, can_mount):
    mount = 'mount -t tracefs none /sys/kernel/tracing 2>/dev/null; exec "$@"'
    prefix = ["unshare", "-m", "sh", "-c", mount, "sh"]
    if subprocess.run([*prefix, "test", "-e", "/sys/kernel/tracing/events/sched"]).returncode:
        pytest.skip("this kernel has no tracepoints")
    script = run.script_command("begin naps repeat 5 { sleep 2 } end naps")
    trace = run(*prefix, *script, EVENTS="sched:sched_switch").trace
    assert trace.visits("naps")[0].count("sched:sched_switch") > 0


@on_x86
@pytest.mark.parametrize(
    "name, cause",
    [
        ("cpu/evnt=0xc0/", "evnt is no term"),
        ("cpu/event=0x1ffff/", "no number that fits"),
        ("cpu/event=c0/", "such as 0x1"),
        ("cpu/event=0xc0", "looks like cpu/event=0xc0/"),
        ("gpu/event=1/", "no PMU called gpu"),
        ("cycles:u=0:k=0", "no mode to count in"),
        ("nonesuch:::ENERGY", "without a component called nonesuch"),
        ("PACKAGE_ENERGY_CNT_OF_SOCKET_ZERO", "needs its prefix"),
    ],
)
def test_a_wrong_name_is_explained(run, name, cause):
    outcome = run.script(TOUCH, EVENTS=f"{FAULTS}, {name}")
    outcome.warning(name, cause)
    assert list(outcome.trace.counters) == [FAULTS]


@native
@uninstrumented
@on_x86
@pytest.mark.parametrize(
    "preset, count",
    [("PAPI_L1_DCM", 1000), ("PAPI_LST_INS", 2000), ("PAPI_BR_TKN", 0), ("PAPI_DP_OPS", 15000)],
)
def test_a_preset_counts_what_papi_itself_counts(run, preset, count):
    """On Skylake these are one event, a sum, a difference and a weighted sum."""
    opened = []
    for backend, reader in (("auto", "perf_event_open"), ("papi", "PAPI")):
        pmu = {"COUNTERS": 8, "LOG": 1}
        outcome = simulate(run, cpu=SKYLAKE, pmu=pmu, EVENTS=preset.lower(), BACKEND=backend)
        member = outcome.trace.counters[preset]
        assert (outcome.warnings, faults_in(outcome.trace, "fresh", preset)) == ([], [count])
        assert (member.metric_type, member.value_type) == (otf2.MetricType.PAPI, otf2.Type.UINT64)
        assert member.description.endswith(f"(counted by {reader})")
        opened.append({line for line in outcome.lines if line.startswith("type=4")})
    assert opened[0] and opened[0] == opened[1]


@native
@uninstrumented
def test_a_stand_in_that_means_something_else_is_pointed_out(run):
    events = "PAPI_TOT_CYC, PAPI_L1_LDM, PAPI_BR_MSP"
    outcome = simulate(run, pmu={"COUNTERS": 3}, EVENTS=events, STRICT="on")
    remark = outcome.warning("L1-dcache-load-misses for PAPI_L1_LDM, branch-misses for PAPI_BR_MSP")
    assert outcome.trace.notices == [remark] and "PAPI_TOT_CYC" not in remark
    members = outcome.trace.counters.values()
    assert ["stands in" in member.description for member in members] == [False, True, True]
    assert {member.metric_type for member in members} == {otf2.MetricType.PAPI}


@native
@uninstrumented
@on_x86
def test_nothing_stands_in_where_papi_knows_the_cpu(run):
    outcome = simulate(
        run, cpu={"LIBPFM_FORCE_PMU": "amd64_fam10h_barcelona"}, EVENTS="PAPI_L1_LDM"
    )
    outcome.warning("does not define it for this CPU", "L1-dcache-load-misses")
    assert outcome.trace.counters == {}


@native
@on_x86
def test_a_native_event_without_its_mask_is_not_called_unknown(run):
    run.script("pairs a 1", EVENTS="skl::CYCLE_ACTIVITY", env=SKYLAKE).warning("needs a unit mask")


def test_a_preset_without_an_equivalent_is_explained(run):
    outcome = run.script("pairs a 1", EVENTS="papi_l2_dcm", env=HIDDEN_CPU)
    outcome.warning("papi_l2_dcm", "newer PAPI")


@native
@uninstrumented
@on_x86
def test_events_that_the_user_has_defined_for_papi(run, papi_probe):
    terms = "INST_RETIRED:ANY_P,BR_INST_RETIRED:ALL_BRANCHES"
    (run.directory / "mine").write_text(
        f"CPU,skl\nEVENT,WEIGHTED,DERIVED_INFIX,N0*3-N1,{terms}\n"
        f"EVENT,SHARE,DERIVED_POSTFIX,N0|100|*|N1|/|,{terms}\n"
    )
    cpu = {**SKYLAKE, "PAPI_USER_EVENTS_FILE": "mine"}
    if run(papi_probe, "sde", env=cpu, status=None).status < 0:
        pytest.skip("this PAPI crashes on its own when it reads a user's events, as 7.2.0 does")
    outcome = simulate(run, f"touch warm 5000 {TOUCH}", cpu=cpu, EVENTS="weighted, SHARE")
    (fresh,) = outcome.trace.visits("fresh")
    assert (outcome.warnings, fresh.count("weighted")) == ([], 2000)
    assert fresh.counters_after["SHARE"] == 100
    assert outcome.trace.counters["SHARE"].metric_mode == otf2.MetricMode.ABSOLUTE_NEXT
