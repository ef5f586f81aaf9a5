"""Programs with NVTX ranges, built with NVIDIA's own headers."""

import json
import os
from pathlib import Path

import pytest
from harness import LIBRARY_DIR, STATIC_LINK, TOOL, needs_shared, needs_static, uninstrumented

PREFIXES = [os.environ.get(name) for name in ("NVTX_ROOT", "CUDA_HOME", "CONDA_PREFIX")]
PREFIXES += ["/usr/local/cuda"]
PLACES = ["include/nvtx3/nvToolsExt.h", "targets/*/include/nvtx3/nvToolsExt.h"]
FOUND = [path for p in PREFIXES if p for place in PLACES for path in Path(p).glob(place)]
FLAGS = (f"-isystem{FOUND[0].parents[1]}",) if FOUND else ()
VARIABLE = "NVTX_INJECTION64_PATH"
NESTED = "solve(step(mark) größe€)"

pytestmark = pytest.mark.skipif(
    not FOUND,
    reason="this needs NVTX's headers in NVTX_ROOT: a CUDA toolkit, or conda-forge's cuda-nvtx-dev",
)


@pytest.fixture
def traced(run, compiler):
    program = compiler.build("nvtx.c", flags=FLAGS, libraries=())
    return lambda case, **options: run(TOOL, "run", program, case, IO="off", **options)


def test_pushed_ranges_marks_and_payloads(traced):
    outcome = traced("nested")
    assert (outcome.lines, outcome.warnings) == (["0", "1", "1", "0"], [])
    assert outcome.trace.shape() == NESTED
    (payload,) = outcome.trace.visits("step")[0].events
    assert (payload.parameter.name, payload.value) == ("payload", -7)


def test_each_domain_has_its_own_stack(traced):
    outcome = traced("domains")
    assert (outcome.lines, outcome.warnings) == (["0", "0"], [])
    assert outcome.trace.shape() == "outer(fft:plan) fft:plan(fft:plan)"


def test_a_range_that_outlives_another_is_split_but_counted_once(run, traced):
    outcome = traced("overlap")
    assert (outcome.trace.shape(), outcome.warnings) == ("first(second) second", [])
    regions = json.loads(run(TOOL, "report", "--format=json", run.folder).stdout)["regions"]
    assert {r["name"]: r["calls"] for r in regions} == {"first": 1, "second": 1}


def test_another_thread_ends_a_range_and_names_its_owner(traced):
    outcome = traced("threads")
    trace = outcome.trace
    assert outcome.warnings == []
    assert (trace.shape(), trace.shape(thread=1)) == ("handed over joined", "ended never popped")
    assert trace.visits("handed over")[0].end <= trace.visits("ended")[0].start
    assert [location.name for location in trace.definitions.locations] == ["opener", "closer"]


def test_mistakes_are_named_and_do_no_harm(traced):
    outcome = traced("mistakes")
    assert (outcome.lines, outcome.trace.shape()) == (["1"], "(unnamed) (unnamed) alive")
    pop, end = outcome.warnings
    assert "pop is ignored" in pop and "has ended already" in end


def test_ranges_that_never_end_are_limited(traced):
    assert any("at most 4096" in line for line in traced("too_many").warnings)


def test_a_child_pops_its_parents_range(traced):
    outcome = traced("forks")
    assert (outcome.lines, outcome.trace.shape()) == (["5"], "parent")


def test_a_filtered_range_keeps_its_level(traced):
    outcome = traced("nested", EXCLUDE="step")
    assert outcome.lines == ["0", "1", "1", "0"]
    (solve,) = outcome.trace.visits("solve")
    assert (solve.shape(), solve.events) == ("solve(mark größe€)", [])


@pytest.mark.parametrize("tool", ["", "libm.so.6"])
def test_the_users_choice_of_a_tool_holds(traced, tool):
    outcome = traced("nested", env={VARIABLE: tool}, SAMPLE="off")
    assert outcome.lines == ["-2"] * 4, "that is NVTX's answer when it has no tool"


@needs_shared
@uninstrumented
def test_the_variable_alone_is_enough(run, compiler):
    program = compiler.build("nvtx.c", flags=FLAGS, libraries=())
    outcome = run(program, "nested", env={VARIABLE: LIBRARY_DIR / "libpapitrace.so"})
    assert outcome.trace.shape() == NESTED


@needs_static
def test_a_program_with_the_static_library_is_told_what_to_do(run, compiler):
    flags = (*FLAGS, "-O0", "-finstrument-functions")
    program = compiler.build("nvtx.c", flags=flags, libraries=tuple(STATIC_LINK))
    outcome = run(TOOL, "run", program, "nested")
    assert any("NVTX ranges are not traced" in line for line in outcome.said)
    assert outcome.trace.visits("main") and not outcome.trace.visits("solve")
