"""Programs that are built with -finstrument-functions."""

import json
import re
import shutil
import signal
import subprocess
from collections import Counter

import otf2
import pytest
from harness import (
    BUILD,
    NO_LIBDW,
    PROGRAMS,
    TOOL,
    each_compiler,
    line_with,
    needs_libdw,
    uninstrumented,
)
from traces import Trace

HOOKS = ("-finstrument-functions", "-g")
PLAIN = "plain(branch(leaf leaf) countdown(countdown(countdown)))"

# Once Clang has inlined it, a call that throws ends late if all inside it is filtered.
FILTERED_THROW = ("-O0",) if "clang" in BUILD.cxx else ()


def build(compiler, *flags, source="functions.c", cc=BUILD.cc, **options):
    return compiler.build(source, compiler=cc, flags=(*HOOKS, *flags), **options)


def report(run, *options, **more):
    return run(TOOL, "report", *options, run.folder, **more)


@each_compiler
@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -fno-pie -no-pie", "-O2 -gdwarf-4 -gz"])
def test_functions_have_names_files_and_lines(run, compiler, cc, flags):
    outcome = run(build(compiler, *flags.split(), cc=cc), "plain")
    assert (outcome.lines, outcome.warnings) == (["1"], [])
    assert outcome.trace.shape() == PLAIN
    leaf = outcome.trace.region("leaf")
    assert leaf.paradigm == otf2.Paradigm.COMPILER
    if BUILD.libdw:
        source = PROGRAMS / "functions.c"
        assert source.samefile(leaf.source_file)
        assert leaf.begin_line_number == line_with(source, "the line of leaf")
    else:
        assert outcome.said[0].startswith(NO_LIBDW) and "libdw-dev" in outcome.said[0]


def test_without_relinking(run, compiler):
    program = build(compiler, "-DPAPITRACE_DISABLE", libraries=())
    assert run(TOOL, "run", program, "plain").trace.shape() == PLAIN


def test_a_stripped_program_gives_offsets(run, compiler, tmp_path):
    program = build(compiler)
    subprocess.run([BUILD.strip, "-o", tmp_path / "bare", program], check=True)
    table = subprocess.run(["nm", program], capture_output=True, text=True).stdout
    offsets = {name: int(at, 16) for at, name in re.findall(r"^(\w+) [tT] (\w+)$", table, re.M)}
    expected = re.sub(r"\w+", lambda name: f"bare+{offsets[name[0]]:#x}", PLAIN)
    assert run(tmp_path / "bare", "plain").trace.shape() == expected


@needs_libdw
def test_debug_information_in_a_file_of_its_own(run, compiler, tmp_path):
    shutil.copy(build(compiler), tmp_path / "bare")
    split = f"{BUILD.objcopy} --only-keep-debug bare bare.debug && {BUILD.strip} bare"
    run("sh", "-c", f"{split} && {BUILD.objcopy} --add-gnu-debuglink=bare.debug bare")
    trace = run(tmp_path / "bare", "plain").trace
    assert trace.shape() == PLAIN and trace.region("leaf").source_file.endswith("functions.c")


def test_a_library_at_the_address_of_an_unloaded_one(run, compiler, tmp_path):
    for name in ("first", "other"):
        flags = ("-shared", "-fPIC", f"-DNAME={name}")
        plugin = build(compiler, *flags, source="functions_plugin.c", libraries=())
        shutil.copy(plugin, tmp_path / f"{name}.so")
    loaded = ["./first.so", "./other.so", "./first.so", "./other.so"]
    outcome = run(build(compiler), "plugins", *loaded, env={"PLUGINS": tmp_path})
    assert outcome.trace.shape() == "plugins(" + " ".join(["entry(first) entry(other)"] * 2) + ")"
    assert outcome.lines[-1] == outcome.lines[-2] or BUILD.emulator, "the address is not reused"


@each_compiler
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(
    "case, shape",
    [
        ("jumps", "jumps(" + "doomed(doomed(jumper)) " * 3 + "roomy(leaf))"),
        ("recursive_jump", "recursive_jump(catcher(catcher(catcher(catcher(jumper)))) leaf)"),
    ],
)
def test_longjmp(run, compiler, cc, level, case, shape):
    outcome = run(build(compiler, level, cc=cc), case)
    assert (outcome.trace.shape(), outcome.warnings) == (shape, [])


@each_compiler
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_exceptions_and_cxx_names(run, compiler, cc, level):
    cxx = "clang++" if cc == "clang" else BUILD.cxx
    trace = run(build(compiler, level, source="functions.cpp", cc=cxx)).trace
    refine = "mesh::grid::refine(int, double) const"
    attempt = f"mesh::attempt()({refine}({refine}))"
    twice = "int mesh::twice<int>(int)"
    assert trace.region(twice).canonical_name == "_ZN4mesh5twiceIiEET_S1_"
    assert trace.shape() == f"main({attempt} {attempt} {twice})"


def test_exit_from_deep_in_the_stack(run, compiler):
    assert run(build(compiler), "quit", status=7).trace.shape() == "quit(leaf)"


def test_names_survive_a_kill_and_the_loss_of_the_program(run, compiler, tmp_path):
    program = shutil.copy(build(compiler), tmp_path / "short-lived")
    run(program, "quit", "kill", status=-signal.SIGKILL)
    program.unlink()
    assert "quit" in run.finish().stdout
    assert Trace(run.folder).shape() == "quit(leaf)"


@uninstrumented
def test_a_handler_on_a_stack_of_its_own(run, compiler):
    trace = run(build(compiler), "signal_stack").trace
    assert trace.shape(thread=1) == "with_signal_stack(interrupted(handler(leaf) leaf))"


@uninstrumented
def test_a_program_with_its_own_malloc(run, compiler):
    program = build(compiler, "-fno-builtin", source="functions_own_malloc.c")
    outcome = run(program, EVENTS="page-faults")
    (main,) = outcome.trace.visits("main")
    assert (main.shape(), outcome.warnings) == ("main(malloc(carve) free)", [])


def test_regions_that_begin_and_end_in_different_functions(run, compiler):
    outcome = run(build(compiler), "timers")
    assert outcome.warnings == []
    assert (
        outcome.trace.shape()
        == "timers(timer_start(timed) timed(scope(leaf) timer_stop) timer_stop)"
    )
    regions = json.loads(report(run, "--format=json").stdout)["regions"]
    assert {region["calls"] for region in regions} == {1}


@pytest.mark.parametrize("flags", ["-fpie -pie", "-fno-pie -no-pie"])
def test_a_name_in_the_programs_data_may_change(run, compiler, flags):
    assert (
        run(build(compiler, *flags.split()), "literals").trace.shape()
        == "literal a literal b literal c"
    )


def test_threads_carry_their_names(run, compiler):
    locations = run(build(compiler), "names").trace.definitions.locations
    names = [location.name for location in locations]
    assert names == ["Master thread", "reader", "Pthread thread 2", "still running"]


def test_include_and_exclude(run, compiler):
    program = build(compiler)
    assert run(program, "plain", EXCLUDE="branch,count*").trace.shape() == "plain(leaf leaf)"
    assert run(program, "plain", INCLUDE="branch").trace.shape() == "branch"
    program = build(compiler, *FILTERED_THROW, source="functions.cpp", cc=BUILD.cxx)
    shape = run(program, EXCLUDE="mesh::grid::refine,*twice*").trace.shape()
    assert shape == "main(mesh::attempt() mesh::attempt())"


def calls_in(run):
    result = json.loads(report(run, "--format=json").stdout)
    return result, {r["name"]: (r["calls"], r["throttled_calls"]) for r in result["regions"]}


@uninstrumented
@pytest.mark.parametrize("ending", [[], ["kill"]])
def test_throttled_calls_are_still_counted(run, compiler, ending):
    outcome = run(build(compiler), "often", 3_000_000, *ending, status=None)
    outcome.warning("countdown", "PAPITRACE_THROTTLE=off")
    if ending:
        run.finish()
    result, calls = calls_in(run)
    total, throttled = calls["countdown"]
    batches, rest = divmod(total - throttled, 10_000)
    assert (total, rest, calls["branch"]) == (12_000_000, 0, (1, 0))

    # Each of two threads records one batch of calls, and another only after one that was slow.
    seconds = sum(p["inclusive_seconds"] for p in result["call_tree"] if p["name"] == "countdown")
    assert 2 <= batches <= 2 + seconds / (10_000 * 4.9e-6)
    finding = f"countdown ({throttled} calls)"
    assert any("throttled" in line and finding in line for line in result["notes"])
    assert sum(path.stat().st_size for path in run.folder.rglob("*.evt")) < batches * 3e5


def test_throttling_can_be_turned_off(run, compiler):
    assert run(build(compiler), "often", 60_000, THROTTLE="off").warnings == []
    assert calls_in(run)[1]["countdown"] == (240_000, 0)


@each_compiler
@pytest.mark.parametrize(
    "flags", ["-O0", "-O2 -fno-plt", "-O2 -fcf-protection -Wl,-z,now,-z,ibtplt"]
)
def test_coverage_lists_what_never_ran(run, compiler, cc, flags):
    if "ibt" in flags and BUILD.cpu != "x86_64":
        pytest.skip("these flags are for x86-64")
    program = build(compiler, *flags.split(), cc=cc)
    run(program, "plain", EXCLUDE="leaf")
    source = (PROGRAMS / "functions.c").read_text()
    defined = set(re.findall(r"^(?:APART )?(?:static )?void \*?(\w+)\(", source, re.M))
    result = json.loads(report(run, "--coverage", program, "--format=json").stdout)
    never_ran = Counter(function["name"] for function in result["never_ran"])
    assert never_ran == Counter(defined - {"plain", "branch", "leaf", "countdown"})
    assert result["functions"] == len(defined)


@each_compiler
@pytest.mark.parametrize("room", [200, 440, 5000, 60000])
def test_a_jump_is_noticed_from_a_frame_of_any_size(run, compiler, cc, room):
    trace = run(build(compiler, f"-DROOM={room}", cc=cc), "jumps").trace
    assert [visit.name for visit in trace.visits("jumps")[0].children] == ["doomed"] * 3 + ["roomy"]


def test_coverage_as_text_and_its_mistakes(run, compiler, tmp_path):
    program = build(compiler, source="functions.cpp", cc=BUILD.cxx)
    run(program)
    title, line = report(run, "--coverage", program).lines
    assert title == "1 of 5 instrumented functions never ran:" and "mesh::unused(long)" in line
    assert (
        report(run, "--coverage", program, "--format=csv")
        .lines[1]
        .startswith('"mesh::unused(long)",')
    )
    subprocess.run([BUILD.strip, "-o", tmp_path / "bare", program], check=True)
    (tmp_path / "cut").write_bytes(program.read_bytes()[:5000])
    for binary, remedy in [
        (TOOL, "-finstrument-functions"),
        ("cut", "-finstrument-functions"),
        ("bare", "stripped"),
        (PROGRAMS / "functions.c", "no ELF file"),
        ("missing", "No such file"),
    ]:
        assert remedy in report(run, "--coverage", binary, status=1).stderr
