"""What samples say of a program. Its workloads are set in CPU time, which a busy machine does not
change. That machine may make the sampler lose samples, so no test needs more than some of them."""

import re
import shutil


import otf2
import pytest
from harness import PROGRAMS, TOOL, line_with, needs_mpi, wait_until
from sampling import OPTIMISED, folded, functions_of, hottest, parts, sampled_report, workload


def test_an_unmodified_program_is_split_into_functions(run, compiler):
    outcome = run(TOOL, "run", workload(compiler), "planted", 1000)
    assert outcome.warnings == []
    report = sampled_report(run)
    functions = functions_of(report)
    seventy, twenty, ten = (functions[name] for name in ("seventy", "twenty", "ten"))
    assert seventy["self_seconds"] > twenty["self_seconds"] > 0 < ten["self_seconds"]
    assert report["sampling"]["period_seconds"] == pytest.approx(0.01, rel=0.01)
    assert seventy["self_seconds"] == pytest.approx(seventy["samples"] * 0.01, rel=0.01)
    assert functions["solve"]["total_seconds"] == pytest.approx(
        seventy["total_seconds"] + twenty["total_seconds"]
    )
    assert list(parts(seventy, "callers")) == ["solve"]
    assert seventy["inlined"][0]["name"] == "spin"
    header = PROGRAMS / "sampled.h"
    line = seventy["lines"][0]
    assert (line["file"], line["line"]) == (str(header), line_with(header, "the hot line"))
    assert 1 <= report["seconds"] <= outcome.seconds and report["sampling"]["cpu_seconds"] > 0.9
    assert any(";main;planted;solve;seventy;spin" in path for path in folded(run))
    text = run(TOOL, "report", run.folder).stdout
    assert "Most CPU time goes to seventy: " in text and "100%  called by solve\n" in text
    assert outcome.trace.shape() == ""


def test_a_trace_may_begin_while_the_helper_is_at_work(run):
    """This one needs no samples, so that ThreadSanitizer sees it too."""
    assert run.script("sleep 200 pairs a 1", SAMPLE="on").trace.shape() == "a"


def test_overhead_is_a_share_of_the_sampled_run_too(run, compiler):
    """Sampling begins at load, and the timeline only with the first region."""
    workload(compiler)  # which skips the test where there are no samples
    run.script("sleep 200 pairs a 50000", SAMPLE="on")
    report = sampled_report(run)
    (note,) = [note for note in report["notes"] if "overhead" in note]
    share = float(re.search(r"([\d.]+)% of the threads", note)[1])
    assert share == pytest.approx(100 * report["overhead_seconds"] / report["seconds"], abs=0.06)


def test_a_sample_belongs_to_the_regions_of_its_time(run, compiler):
    run(workload(compiler, marked=True), "alternating", 600, SAMPLE=1000, MAX_SIZE="1M")
    functions = functions_of(sampled_report(run))
    for function, right, wrong in ("seventy", "first", "second"), ("twenty", "second", "first"):
        regions = parts(functions[function], "regions")
        assert regions[right] > 9 * regions.get(wrong, 0)


def test_folded_stacks_keep_the_exact_times_of_regions(run, compiler):
    run(workload(compiler, marked=True), "planted", 400, SAMPLE="on")
    stacks = folded(run)
    for region in sampled_report(run)["regions"]:
        inside = [ns for path, ns in stacks.items() if path.split(";")[0] == region["name"]]
        assert sum(inside) == pytest.approx(region["inclusive_seconds"] * 1e9, abs=len(inside) + 1)
    assert any(re.fullmatch("first;.*;solve;seventy;spin", path) for path in stacks)


@pytest.mark.parametrize(
    "setting, period", [(None, None), ("off", None), ("on", 0.01), (" 1 kHz\r", 0.001)]
)
def test_a_linked_program_is_sampled_only_if_asked(run, compiler, setting, period):
    outcome = run(workload(compiler, marked=True), "planted", 20, SAMPLE=setting)
    sampling = sampled_report(run)["sampling"]
    assert outcome.warnings == [] and outcome.trace.shape() == "first second"
    assert (sampling and round(sampling["period_seconds"], 3)) == period
    assert (run.folder / "traces.profile").exists() == bool(period)


def test_switched_off_under_run_there_is_no_trace(run, compiler):
    outcome = run(TOOL, "run", workload(compiler), "planted", 200, SAMPLE="off")
    assert outcome.said == [] and not run.folder.exists()


def test_a_rate_that_is_not_understood(run):
    run.script("pairs a 1", SAMPLE="fast").warning("PAPITRACE_SAMPLE=fast", "from 2 to 10000")


def test_time_off_the_cpu_is_shown_as_such(run, compiler):
    outcome = run(workload(compiler, marked=True), "napping", 300, SAMPLE="on")
    off = functions_of(sampled_report(run))["(off the CPU)"]
    assert 0.25 <= off["self_seconds"] <= outcome.seconds and off["samples"] == 0
    assert set(parts(off, "regions")) <= {"nap", "(not known)"}


def test_time_in_the_kernel_is_shown_as_such(run, compiler):
    run(TOOL, "run", workload(compiler), "system_calls", 400)
    functions = functions_of(sampled_report(run))
    missed = functions.get("(not sampled)", {"self_seconds": 0})["self_seconds"]
    assert functions["(in the kernel)"]["self_seconds"] + missed > 0.2


def test_nothing_is_sampled_while_recording_is_off(run, compiler):
    run(workload(compiler, marked=True), "paused", 200, SAMPLE="on")
    report = sampled_report(run)
    assert hottest(report) == "seventy" and "twenty" not in functions_of(report)
    assert report["sampling"]["cpu_seconds"] < 0.35


def test_a_stack_deeper_than_the_copy_is_marked(run, compiler):
    run(TOOL, "run", workload(compiler), "deep", 300)
    report = sampled_report(run)
    assert report["sampling"]["cut"] >= functions_of(report)["seventy"]["samples"] > 0
    paths = [path for path in folded(run) if "seventy" in path]
    assert paths and all(path.startswith("(unknown callers);descend;descend;") for path in paths)


def test_a_stripped_function_is_one_row(run, compiler):
    program = workload(compiler)
    (start,) = [line.split()[0] for line in run("nm", program).lines if line.endswith(" seventy")]
    run("strip", program, "-o", "bare")
    run(TOOL, "run", "./bare", "planted", 400)
    assert hottest(sampled_report(run)) == f"bare+0x{int(start, 16):x}"


def test_names_come_from_a_separate_debug_file(run, compiler):
    run("objcopy", "--only-keep-debug", workload(compiler), "bare.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=bare.debug", workload(compiler), "bare")
    run(TOOL, "run", "./bare", "planted", 400)
    assert functions_of(sampled_report(run))["seventy"]["lines"]


def test_a_rebuilt_program_gives_no_wrong_names(run, compiler):
    shutil.copy(workload(compiler), run.directory / "app")
    run(TOOL, "run", "./app", "planted", 400, FINISH="later")
    shutil.copy(workload(compiler, marked=True), run.directory / "app")
    assert "is gone or was rebuilt" in run.finish().stderr
    assert hottest(sampled_report(run)).startswith("app+0x")


@pytest.mark.parametrize(
    "source, driver, name, caller",
    [
        ("sampled.cpp", "g++", "mesh::Cell<double>::relax(long)", "main"),
        ("sampled.f90", "gfortran", "physics::relax", "sampled"),
    ],
)
def test_other_languages(run, compiler, source, driver, name, caller):
    workload(compiler)
    if not shutil.which(driver):
        pytest.skip(f"this needs {driver}")
    run(driver, *OPTIMISED, "-fno-inline", "-fno-ipa-cp", PROGRAMS / source, "-o", "program")
    run(TOOL, "run", "./program")
    report = sampled_report(run)
    assert hottest(report) == name and report["sampling"]["cut"] == 0
    assert list(parts(functions_of(report)[name], "callers")) == [caller]


@pytest.mark.parametrize("is_torn", [False, True])
def test_samples_survive_a_kill_even_in_a_save(run, compiler, is_torn):
    child = run.start(TOOL, "run", workload(compiler), "endless", 100)
    wait_until(lambda: [p for p in run.folder.glob("start-*/samples-1") if p.stat().st_size])
    run.kill(child)
    (newest,) = run.folder.glob("start-*/samples-1")
    newest.write_bytes(newest.read_bytes()[: 20 if is_torn else None])
    run.finish()
    assert hottest(sampled_report(run)) == "seventy"


def test_lost_samples_are_counted(run, compiler):
    """The helper is held up by a save that blocks, until the program has used its time."""
    program = workload(compiler, marked=True)
    stall = compiler.build("stalled_helper.c", flags=("-shared", "-fPIC"), libraries=())
    run(program, "planted", 600, SAMPLE=1000, env={"LD_PRELOAD": stall})
    report = sampled_report(run)
    assert report["sampling"]["lost"] > 100
    assert functions_of(report)["(not sampled)"]["self_seconds"] > 0.1
    assert " more were lost" in run(TOOL, "report", run.folder).stdout


def test_without_the_profile_the_events_are_still_reported(run, compiler):
    run(workload(compiler, marked=True), "planted", 20, SAMPLE="on")
    assert "only without --from" in run(TOOL, "report", "--from=0", run.folder).stdout
    (run.folder / "traces.profile").unlink()
    outcome = run(TOOL, "report", run.folder)
    assert "traces.profile is missing" in outcome.stderr and " first\n" in outcome.stdout


def test_calling_contexts(run, compiler):
    run(workload(compiler, marked=True), "planted", 400, SAMPLE="on", CONTEXTS="on")
    open_regions, stacks = [], set()
    with otf2.reader.open(str(run.folder / "traces.otf2")) as reader:
        for _, event in reader.events:
            kind = type(event).__name__
            assert kind not in ("Enter", "Leave")
            if kind == "CallingContextEnter":
                open_regions.append(event.calling_context.region.name)
            elif kind == "CallingContextLeave":
                assert open_regions.pop() == event.calling_context.region.name
            elif kind == "CallingContextSample":
                names, context = [], event.calling_context
                while context:
                    names, context = [context.region.name, *names], context.parent
                assert names[: len(open_regions)] == open_regions
                stacks.add((names[0], *names[-2:]))
    assert ("first", "solve", "seventy") in stacks
    report = sampled_report(run)
    assert [region["name"] for region in report["regions"]] == ["first", "second"]
    assert hottest(report) == "seventy"


@needs_mpi
@pytest.mark.parametrize("finish", ["now", "later"])
def test_time_inside_mpi_stays_mpis(run, compiler, finish):
    run(TOOL, "run", workload(compiler, mpi=True), "mpi_ranks", 150, 1, ranks=2, FINISH=finish)
    if finish == "later":
        run.finish()
    functions = functions_of(sampled_report(run))
    spread = functions["seventy"]["self_seconds_per_rank"]
    assert (spread["min"], spread["max_rank"]) == (0, 1)
    assert "seventy" not in functions_of(sampled_report(run, "--ranks=0"))
    for path in folded(run):
        assert re.fullmatch(r"(;\(.*\))?", path.partition("MPI_Recv")[2])
        assert "exchange;" not in path or re.search("exchange;(seventy|MPI_|main)", path)
