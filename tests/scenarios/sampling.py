"""What the tests of sampling and of call sites share."""

import functools
import subprocess
import tempfile

import pytest
from harness import BUILD, LINK, SANITIZED, TOOL, base_environment, runnable
from profiles import report_of

# These leave the unwinder only the tables that exceptions use.
OPTIMISED = ("-O2", "-g", "-fomit-frame-pointer")
WITHOUT_STACK = ("(off the CPU)", "(in the kernel)", "(not sampled)")


@functools.lru_cache(maxsize=None)
def refusal(program):
    with tempfile.TemporaryDirectory() as folder:
        settings = {"PAPITRACE_SAMPLE": "on", "PAPITRACE_EVENTS": "none"}
        said = subprocess.run(
            runnable(program, "planted", 0),
            env={**base_environment(), **settings},
            cwd=folder,
            capture_output=True,
            text=True,
        ).stderr
    return "perf_event" in said and said


def workload(compiler, marked=False, mpi=False):
    """tests/programs/sampled.c. The test is skipped where the kernel gives no samples."""
    if SANITIZED or BUILD.emulator or not BUILD.libdw:
        pytest.skip("sampling needs libdw, and neither a sanitizer's frames nor an emulator")
    linked = compiler.build("sampled.c", flags=(*OPTIMISED, "-DMARKED"), libraries=tuple(LINK))
    if refusal(linked):
        pytest.skip(refusal(linked))
    if marked:
        return linked
    return (compiler.mpi if mpi else compiler.build)("sampled.c", flags=OPTIMISED, libraries=())


def sampled_report(run, *options, folder=None):
    """Also asserts that each function's time is that of its own samples."""
    report = report_of(run, *options, folder=folder)
    for function in (f for f in report["functions"] if f["name"] not in WITHOUT_STACK):
        period = report["sampling"]["period_seconds"]
        assert function["self_seconds"] == pytest.approx(function["samples"] * period)
    return report


def functions_of(report):
    return {function["name"]: function for function in report["functions"]}


def hottest(report):
    return next(f["name"] for f in report["functions"] if f["name"] not in WITHOUT_STACK)


def parts(function, key):
    return {part["name"]: part["seconds"] for part in function[key]}


def folded(run):
    lines = run(TOOL, "export", "--format=folded", run.folder).lines
    return {line.rpartition(" ")[0]: int(line.rpartition(" ")[2]) for line in lines}
