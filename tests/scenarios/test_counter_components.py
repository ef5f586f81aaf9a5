"""What PAPI itself reads, and which of its components are ever started."""

import subprocess

import otf2
import pytest
from harness import BUILD, HIDDEN_CPU, SOURCE, TOOL, native, slow, uninstrumented
from page_faults import FAULTS, TOUCH, assert_exact_faults
from pmu import SKYLAKE, on_x86, simulate

GPU_EVENT = "rocm_smi:::power_average:device=0:sensor=0"


def test_papi_reads_everything_if_told_to(run, papi_has):
    if not papi_has(FAULTS):
        pytest.skip("PAPI's perf_event component does not work on this machine")
    events = f"{FAULTS}, faults, task-clock, PERF_COUNT_SW_PAGE_FAULTS_MIN"
    outcome = run.script(f"{TOUCH} thread {{ {TOUCH} }}", EVENTS=events, BACKEND="PAPI")
    assert outcome.warnings == [] and len(outcome.trace.counters) == 4
    for name, member in outcome.trace.counters.items():
        assert (
            member.metric_type == otf2.MetricType.PAPI and "counted by PAPI" in member.description
        )
        if name != "task-clock":
            assert_exact_faults(outcome.trace, 2, name)


def test_nothing_else_reads_in_its_place(run):
    outcome = run.script("pairs a 1", EVENTS=FAULTS, BACKEND="papi", env=HIDDEN_CPU)
    outcome.warning(FAULTS, "perf_event component is disabled")
    assert outcome.trace.counters == {}


@native
@uninstrumented
@on_x86
def test_what_papi_cannot_do_is_said(run):
    events = "PAPI_TOT_CYC, PAPI_TOT_INS, PAPI_BR_INS, r00c0, PAPI_L1_DCM:k"
    outcome = simulate(run, cpu=SKYLAKE, EVENTS=events, BACKEND="papi", MULTIPLEX="on")
    causes = ["MULTIPLEX is ignored", "perf's notation", "other modes", "no counter left"]
    assert [cause in line for cause, line in zip(causes, outcome.warnings)] == [True] * 4
    assert_exact_faults(outcome.trace, 1, "PAPI_TOT_INS")


@pytest.mark.parametrize("events", ["none", None, "task-clock,faults", "os"])
def test_the_kernels_own_events_need_no_papi(run, events):
    outcome = run.script("pairs a 1 is_loaded libpapi.so is_loaded libpfm.so", EVENTS=events)
    assert outcome.lines == [] or "PAPI_TOT_CYC" in outcome.trace.counters


@pytest.fixture
def gpu_node(compiler, papi_has, tmp_path):
    """The variables of a node that has a vendor's library on its path."""
    if not papi_has("rocm_smi"):
        pytest.skip("this PAPI was built without its rocm_smi component")
    library = compiler.build("vendor_library.c", flags=("-shared", "-fPIC"), libraries=())
    (tmp_path / "librocm_smi64.so").symlink_to(library)
    return {"LD_LIBRARY_PATH": tmp_path}


@pytest.mark.parametrize("events", [None, "page-fault", "PAPI_L2_DCM", "sde:::App::items"])
@pytest.mark.parametrize("backend", ["auto", "papi"])
def test_a_component_that_was_not_asked_for_is_not_started(run, gpu_node, events, backend):
    assert (
        run.script("pairs a 1", EVENTS=events, BACKEND=backend, env=gpu_node).trace.shape() == "a"
    )
    assert not (run.directory / "loaded").exists()


def test_a_component_that_was_asked_for_starts_beside_the_program(run, gpu_node):
    outcome = run.script(TOUCH, EVENTS=f"{GPU_EVENT},{FAULTS}", env=gpu_node)
    outcome.warning(GPU_EVENT, "rocm_smi component is disabled")
    assert (run.directory / "loaded").read_text() == "beside the program"
    assert_exact_faults(outcome.trace, 1)


@uninstrumented
@pytest.mark.parametrize("behaviour, options", [("crashes", ()), ("hangs", ("--timeout", "2"))])
def test_the_commands_survive_a_component_and_name_it(run, gpu_node, behaviour, options):
    env = {**gpu_node, "VENDOR_LIBRARY": behaviour}
    doctor = run(TOOL, "doctor", *options, env=env, EVENTS=GPU_EVENT, status=1).stdout
    assert f"PAPI's rocm_smi component {behaviour}" in doctor and " clock " in doctor
    assert f"starting the counters {behaviour}" in doctor
    events = run(TOOL, "events", *options, "task-clock", env=env, status=None)
    assert f"rocm_smi, a component of PAPI, {behaviour}" in events.stderr
    assert options or events.lines[0].startswith("task-clock")


@native
@uninstrumented
@on_x86
@pytest.mark.parametrize("backend", ["auto", "papi"])
def test_papi_is_never_asked_for_a_name_without_its_prefix(run, compiler, backend):
    audit = compiler.build("papi_audit.c", flags=("-shared", "-fPIC"), libraries=())
    events = "INST_RETIRED:ANY_P, PAPI_TOT_CYC, PAPI_TOT_CYK, NO_SUCH_EVENT, cycles"
    outcome = simulate(run, cpu={**SKYLAKE, "LD_AUDIT": audit}, EVENTS=events, BACKEND=backend)
    asked = ["skl::INST_RETIRED:ANY_P:u=1:k=0", "perf::cycles:u=1:k=0"] * (backend == "papi")
    assert outcome.lines == [f"asked for {name}" for name in asked]


@native
def test_a_component_that_watches_the_programs_calls(run, papi_has):
    if not papi_has("appio"):
        pytest.skip("this PAPI was built without its appio component")
    script = "begin output write_file results 300 end output pairs idle 100000"
    outcome = run.script(script, EVENTS="appio:::WRITE_BYTES")
    trace = outcome.trace
    if not trace.counters:
        pytest.skip(outcome.warning("sees no calls"))
    assert trace.visits("output")[0].count("appio:::WRITE_BYTES") == 300 * 1024
    assert trace.visits("idle")[-1].counters_after["appio:::WRITE_BYTES"] == 300 * 1024


@pytest.mark.parametrize("env", [{}, HIDDEN_CPU], ids=["as found", "hidden cpu"])
def test_software_defined_events_are_exact_in_each_thread(run, software_defined, env):
    trace = run(software_defined, EVENTS=f"sde:::App::items, {FAULTS}", env=env).trace
    assert [visit.count("sde:::App::items") for visit in trace.visits("outer")] == [42, 42]
    assert [visit.count("sde:::App::items") for visit in trace.visits("inner")] == [37, 37]
    assert trace.counters["sde:::App::items"].description == "Items processed (counted by PAPI)"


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


def header_of_papi(folder, version):
    """The installed header, as far as can be with the version and the names of an older one."""
    (folder / "papi.h").write_text(
        "#include_next <papi.h>\n#undef PAPI_EDELAY_INIT\n#undef PAPI_EMULPASS\n"
        f"#undef PAPI_VERSION\n#define PAPI_VERSION PAPI_VERSION_NUMBER({version}, 0, 0)\n"
    )
    return ["-isystem", str(folder), *BUILD.papi_cppflags.split()]


def test_the_code_compiles_without_the_names_of_papi_7(tmp_path):
    sources = [*SOURCE.glob("lib/counters/*.c"), *SOURCE.glob("tools/commands/doctor/count*.c")]
    flags = ["-fsyntax-only", "-include", f"{BUILD.build}/config.h", "-iquote", SOURCE / "lib"]
    flags += ["-iquote", SOURCE / "tools"]
    subprocess.run(
        [*BUILD.cc.split(), *header_of_papi(tmp_path, "5, 7"), *flags, *sources], check=True
    )


@native
@slow
def test_configure_refuses_a_papi_that_is_too_old(run):
    flags = " ".join(header_of_papi(run.directory, "5, 6"))
    outcome = run(SOURCE / "configure", f"CPPFLAGS={flags}", "FC=no", status=1)
    assert "older than 5.7" in outcome.stderr
