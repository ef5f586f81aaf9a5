"""OpenMP programs, built by Clang, or by GCC and run on LLVM's runtime."""

import json
import os
import re
import signal
from collections import Counter

import otf2
import pytest
from harness import (
    ARCHIVE,
    BUILD,
    PROGRAMS,
    SOURCE,
    STATIC_LINK,
    TOOL,
    each_compiler,
    line_with,
    listing,
    needs_clang,
    needs_libdw,
    needs_mpi,
    needs_static,
    slow,
)
from profiles import report_of, table_of, tree_of
from traces import Trace, rank_of

pytestmark = needs_clang
QUIET_WAITING = {"OMP_WAIT_POLICY": "passive", "KMP_WARNINGS": "off"}
ON_LLVM = [TOOL, "run", "--openmp"]


@pytest.fixture
def openmp(run, compiler):
    def trace(cc, case, flags=(), env=None, **options):
        program = compiler.build("openmp.c", compiler=cc, flags=("-fopenmp", "-g", *flags))
        launcher = [] if cc == "clang" else ON_LLVM
        return run(*launcher, program, case, env={**QUIET_WAITING, **(env or {})}, **options)

    return trace


def kind_of(visit):
    return re.sub(r"^!\$omp | @.*", "", visit.name)


def calls(*timelines):
    visits = [visit for line in timelines for visit in line.visits]
    return Counter(kind_of(v) for v in visits if "papitrace::resumed" not in v.attributes)


def teams(trace):
    return [event.thread_team for _, event in trace.of_kind("ThreadTeamBegin")]


@each_compiler
def test_constructs(openmp, cc):
    outcome = openmp(cc, "constructs", EVENTS="page-faults")
    trace = outcome.trace
    assert (outcome.lines, outcome.warnings) == (["6"], [])
    lines = trace.timelines.values()
    names = sorted(line.location.name for line in lines)
    assert names == ["Master thread", "OMP thread 1", "OMP thread 2"]
    for line in lines:
        own = calls(line)
        assert [own[kind] for kind in ("parallel", "for", "critical", "critical sblock")] == [1] * 4
        assert own["barrier"] + own["implicit barrier"] == 4
        assert all(visit.counters_before for visit in line.visits)
    assert [calls(*lines)[kind] for kind in ("single", "work", "omp_set_lock")] == [2, 11, 4]
    for single in (visit for line in lines for visit in line.visits if kind_of(visit) == "single"):
        assert [child.name for child in single.children] == ["work"]

    locks = [(e.lock_id, e.acquisition_order) for _, e in trace.of_kind("ThreadAcquireLock")]
    assert locks == [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (1, 3)]
    (team,) = set(teams(trace))
    assert [member.name for member in team.group.members] == names
    assert [e.number_of_requested_threads for _, e in trace.of_kind("ThreadFork")] == [3]


@needs_libdw
@each_compiler
def test_constructs_are_named_by_function_file_and_line(openmp, cc):
    regions = openmp(cc, "constructs", flags=("-O0",)).trace.definitions.regions
    ours = [region for region in regions if region.paradigm == otf2.Paradigm.OPENMP]
    for region in ours:
        assert region.name.endswith(f" @openmp.c:{region.begin_line_number} in constructs")
        assert (PROGRAMS / "openmp.c").samefile(region.source_file)
    (parallel,) = [region for region in ours if region.region_role == otf2.RegionRole.PARALLEL]
    expected = line_with(PROGRAMS / "openmp.c", "the line of the parallel region")
    assert parallel.begin_line_number == expected


@each_compiler
def test_varying_team_sizes(openmp, cc):
    trace = openmp(cc, "sizes").trace
    sizes = Counter(len(team.group.members) for team in teams(trace))
    assert sizes == {1: 1, 2: 4, 3: 3, 4: 8}
    assert len(trace.visits("work")) == 16
    assert trace.facts["OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE"] == "true"


@each_compiler
def test_nested_regions(openmp, cc):
    trace = openmp(cc, "nested").trace
    inner = [team for team in teams(trace) if team.parent]
    assert len(inner) == len(trace.visits("work")) == 100 and len(teams(trace)) == 140
    assert all(team.group.members[0] in team.parent.group.members for team in inner)


@each_compiler
def test_untied_tasks(run, openmp, cc):
    outcome = openmp(cc, "tasks")
    assert (outcome.lines, outcome.warnings) == (["144"], [])
    counted = calls(*outcome.trace.timelines.values())
    assert [counted[kind] for kind in ("task untied", "task", "taskwait", "work")] == [
        464,
        2,
        232,
        233,
    ]


@each_compiler
def test_time_in_barriers_ends_with_the_team(run, openmp, cc):
    trace = openmp(cc, "imbalance").trace
    serial = trace.visits("serial")
    regions = trace.timeline(thread=1).root.children
    assert len(regions) == 2 and all(a.end <= b.start for a, b in zip(regions, serial))
    assert not any(visit.attributes for visit in trace.timeline(thread=1).visits)

    barriers = [
        [v for v in line.visits if "barrier" in v.name] for line in trace.timelines.values()
    ]
    lost = sum(abs(master.start - worker.start) for master, worker in zip(*barriers))
    result = json.loads(run(TOOL, "report", "--format=json", run.folder).stdout)
    waited = result["wait_seconds_by_pattern"]
    assert waited["openmp_barrier"] == pytest.approx(lost / trace.clock.timer_resolution)
    assert waited["openmp_barrier"] > 0.2
    assert waited["openmp_idle"] >= trace.seconds(serial[0])
    assert result["wait_seconds"]["openmp_barrier"] == pytest.approx(sum(waited.values()))
    assert sum(c["seconds"] for c in result["root_causes"] if "parallel" in c["path"]) > 0.2


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_workers_have_their_callers_and_wait_for_locks(run, openmp, mode):
    trace = openmp("clang", "contention", MODE=mode).trace
    report = report_of(run)
    tree = tree_of(report, "calls", "inclusive_seconds", "exclusive_seconds")
    assert {path[0] for path in tree} == {"caller"}
    assert [figures[0] for path, figures in tree.items() if "barrier" in path[-1]] == [2]
    assert tree["caller",][1] == pytest.approx(sum(figures[2] for figures in tree.values()))
    (caller,) = [region for region in report["regions"] if region["name"] == "caller"]
    assert caller["inclusive_seconds"] == pytest.approx(trace.seconds(trace.visits("caller")[0]))

    (wait,) = [row for row in table_of(run, "waits") if row["pattern"] == "openmp_lock"]
    assert (wait["thread"], wait["for_thread"]) == ("1", "0") and float(wait["seconds"]) >= 0.02
    path = {part["name"]: part["seconds"] for part in report["critical_path"]}
    assert path["held"] == pytest.approx(sum(map(trace.seconds, trace.visits("held"))))


@each_compiler
def test_a_kill_inside_a_parallel_region(run, openmp, cc):
    openmp(cc, "killed", status=-signal.SIGKILL)
    (others,) = [line for line in run.finish().lines if "other threads" in line]
    assert re.search(r"!\$omp parallel @\S+ in die", others) and "barrier" in others
    assert len(Trace(run.folder).visits("work")) == 18


def test_a_region_from_one_parallel_region_to_the_next(openmp):
    outcome = openmp("clang", "across")
    assert outcome.warnings == []
    assert [calls(line)["across"] for line in outcome.trace.timelines.values()] == [1, 1]
    assert outcome.trace.timeline(thread=1).location.name == "helper"


def test_switches_and_rewinds(run, openmp):
    openmp("clang", "switched")
    trace = Trace(run.folder, partial=True)
    assert len(trace.visits("work")) == 2 and len(trace.of_kind("ThreadFork")) == 1
    assert trace.facts["OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE"] == "false"


@each_compiler
def test_a_league_of_teams(openmp, cc):
    counted = calls(*openmp(cc, "league").trace.timelines.values())
    assert counted["teams"] == counted["parallel"] == counted["work"] > 0


def test_a_forked_child_has_teams_of_its_own(run, openmp):
    parent = openmp("clang", "forked").trace
    (child,) = (run.folder / "children").iterdir()
    assert len(teams(parent)) == len(teams(Trace(child))) == 16


def test_constructs_can_be_left_out(openmp):
    trace = openmp("clang", "sizes", EXCLUDE="!$omp*").trace
    assert set(calls(*trace.timelines.values())) == {"work"} and len(teams(trace)) == 16


def test_gnu_runtime_that_the_program_never_calls_is_only_noted(run, compiler):
    program = compiler.script(compiler="gcc", flags=("-Wl,--no-as-needed", "-lgomp"))
    outcome = run(program, "pairs", "a", 1)
    assert outcome.warnings == []
    assert ["run --openmp" in notice for notice in outcome.trace.notices] == [True]


def test_gnu_runtime_is_explained_once(run, compiler):
    program = compiler.build("openmp.c", compiler="gcc", flags=("-fopenmp",))
    outcome = run(program, "sizes", STRICT="on")
    assert outcome.warning("marked regions", "run --openmp") in outcome.trace.notices
    assert calls(*outcome.trace.timelines.values()) == {"work": 16}
    run(program, "cpus").warning("run --openmp")
    assert run(program, "cpus", QUIET="on").stderr == ""


def test_a_program_that_llvm_cannot_run_stays_on_gnu(run, compiler):
    program = compiler.build("openmp.c", compiler="gcc", flags=("-fopenmp", "-DWITH_DETACH"))
    outcome = run(*ON_LLVM, "sh", "-c", f"{program} detached")
    assert outcome.warning("declined", "omp_fulfill_event") in outcome.trace.notices
    assert outcome.lines == ["2"] and calls(*outcome.trace.timelines.values()) == {"work": 1}


SCAN = """
    int sums[100];
    int main(void) {
        int sum = 0;
        #pragma omp parallel for reduction(inscan, + : sum)
        for (int i = 0; i < 100; i++) {
            sum += i;
            #pragma omp scan inclusive(sum)
            sums[i] = sum;
        }
        __builtin_printf("%d\\n", sums[99]);
    }"""
PLACES = "use omp_lib\nprint *, omp_get_place_num_procs(0)\nend\n"
SCHEDULE = """
    use omp_lib
    integer :: i, kind, chunk
    !$omp parallel do schedule(runtime)
    do i = 1, LAST
        call omp_get_schedule(kind, chunk)
    end do
    print *, kind, chunk
    end
"""


@pytest.mark.parametrize(
    "name, text, declined",
    [
        ("scan.c", SCAN, True),
        ("places.f90", PLACES, True),
        ("known.f90", SCHEDULE.replace("LAST", "2"), True),
        ("schedule.f90", SCHEDULE.replace("LAST", "2 + command_argument_count()"), False),
    ],
    ids=["scan", "places", "known bounds", "schedule"],
)
def test_results_are_those_of_gnus_runtime(run, name, text, declined):
    (run.directory / name).write_text(text)
    run("gfortran", "-fopenmp", name)
    env = {"OMP_PLACES": "threads", "OMP_SCHEDULE": None, **QUIET_WAITING}
    outcome = run(*ON_LLVM, "./a.out", env=env)
    assert outcome.stdout == run("./a.out", env=env).stdout
    assert ("declined" in outcome.stderr) == declined


def test_a_missing_runtime_is_named(openmp):
    outcome = openmp("gcc", "sizes", OPENMP_RUNTIME="/nowhere/libomp.so")
    assert "libomp-dev" in outcome.stderr and len(outcome.trace.visits("work")) == 16


def test_bound_threads_keep_their_cores(openmp):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("this needs two cores")
    assert openmp(
        "gcc", "cpus", env={"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads"}
    ).lines == ["2"]


def test_another_tool_comes_first(openmp):
    outcome = openmp("clang", "sizes", env={"OMP_TOOL_LIBRARIES": "/nowhere/other.so"})
    outcome.warning("other.so")
    assert not teams(outcome.trace)


@needs_mpi
@pytest.mark.parametrize(
    "kind", ["gcc", *(pytest.param(kind, marks=slow) for kind in ("clang", "fortran"))]
)
def test_the_hybrid_example(run, compiler, kind):
    flags = ("-fopenmp", "-finstrument-functions", "-g")
    if kind != "fortran":
        wrapper = f"env OMPI_CC={kind} MPICH_CC={kind} {BUILD.mpicc}"
        program = compiler.build(
            SOURCE / "examples/hybrid.c", compiler=wrapper, flags=flags, libraries=()
        )
    elif BUILD.fc:
        program = compiler.build(
            SOURCE / "examples/hybrid.f90", compiler=BUILD.mpifc, flags=flags, libraries=()
        )
    else:
        pytest.skip("there is no Fortran compiler")
    env = {**QUIET_WAITING, "OMP_NUM_THREADS": 3}
    outcome = run(*ON_LLVM, program, ranks=2, env=env, EVENTS="task-clock")
    assert (outcome.lines, outcome.warnings) == (["the first cell has 54.883 after 5 steps"], [])
    trace = outcome.trace
    module = "rod::" if kind == "fortran" else ""
    assert len(trace.timelines) == 6 and len(trace.messages) == 10
    for location, line in trace.timelines.items():
        own = calls(line)
        assert (own[module + "smooth"], own["parallel"]) == (2000, 5)
        assert own[module + "relax"] == (5 if location.name == "Master thread" else 0)
        assert all(visit.counters_before for visit in line.visits)
    assert all(len({rank_of(m) for m in team.group.members}) == 1 for team in teams(trace))
    assert not [r.name for r in trace.definitions.regions if "omp_" in r.name]
    assert kind != "fortran" or not BUILD.libdw or len(trace.visits("hybrid")) == 2


@needs_mpi
@needs_static
def test_a_program_with_the_static_library_gets_one_trace_under_run(run, compiler):
    program = compiler.build(
        SOURCE / "examples/hybrid.c",
        compiler=BUILD.mpicc,
        flags=("-fopenmp", "-s", "-Wl,--gc-sections"),
        libraries=tuple(STATIC_LINK),
    )
    outcome = run(*ON_LLVM, program, ranks=2, env={**QUIET_WAITING, "OMP_NUM_THREADS": 3})
    assert outcome.warnings == [] and set(listing(run.folder)) - {"traces.profile"} == set(ARCHIVE)
    assert (len(outcome.trace.timelines), len(outcome.trace.messages)) == (6, 10)
    run(TOOL, "run", program, env={"OMP_NUM_THREADS": 2}, ranks=1).warning("--openmp")
