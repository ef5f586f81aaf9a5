"""A sampled program behaves as it does untraced."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from harness import STATIC_LINK, TOOL, listing, needs_mpi, needs_program, needs_static
from sampling import OPTIMISED, folded, functions_of, hottest, sampled_report, workload
from traces import Trace


@pytest.mark.parametrize("case", ["two_workers", "main_leaves_first"])
def test_threads_that_never_call_the_library(run, compiler, case):
    run(TOOL, "run", workload(compiler), case, 400)
    assert hottest(sampled_report(run)) == "twenty"
    assert any("work_on_thread;twenty" in path for path in folded(run))


def test_a_thousand_threads_on_tiny_stacks(run, compiler):
    outcome = run(TOOL, "run", workload(compiler), "thousand_threads", 600)
    allowed = int(Path("/proc/sys/kernel/perf_event_mlock_kb").read_text()) * 1024 * os.cpu_count()
    assert 0 < int(outcome.stdout) <= allowed and outcome.warnings == []
    assert functions_of(sampled_report(run))["twenty"]["samples"] > 0


@needs_program("strace")
def test_the_programs_own_timer_gives_the_only_signals(run, compiler):
    watch = ("strace", "-f", "-o", "calls", "-e", "trace=rt_sigaction,setitimer,timer_create")
    outcome = run(*watch, TOOL, "run", workload(compiler), "own_timer", 300)
    seen = (run.directory / "calls").read_text()
    assert seen.count("--- SIG") == seen.count("--- SIGPROF") == int(outcome.stdout) > 0
    assert seen.count("setitimer(") == 2 and "timer_create" not in seen
    assert hottest(sampled_report(run)) == "seventy"


def test_children_of_an_unmodified_program_write_nothing(run, compiler):
    outcome = run(TOOL, "run", workload(compiler), "forking", 400)
    assert outcome.warnings == [] and not (run.folder / "children").exists()
    report = sampled_report(run)
    assert hottest(report) == "seventy" and "ten" not in functions_of(report)


def test_a_child_that_records_has_samples_of_its_own(run, compiler):
    run(workload(compiler, marked=True), "forking", 300, SAMPLE="on")
    children = [sampled_report(run, folder=child) for child in (run.folder / "children").iterdir()]
    assert len(children) == 20 and not any("seventy" in functions_of(c) for c in children)
    assert hottest(max(children, key=lambda child: child["sampling"]["samples"])) == "ten"
    assert hottest(sampled_report(run)) == "seventy"


def test_libraries_that_come_and_go(run, compiler):
    shared = (*OPTIMISED, "-shared", "-fPIC")
    plugins = [
        compiler.build("sampled_plugin.c", flags=(*shared, f"-DNAME={name}"), libraries=())
        for name in ("alpha", "bravo")
    ]
    run(TOOL, "run", workload(compiler), "plugins", 150, *plugins, plugins[0])
    functions = functions_of(sampled_report(run))
    assert functions["alpha"]["samples"] > 0 and functions["bravo"]["samples"] > 0
    assert all("plugins;plugin_work;" in p for p in folded(run) if "alpha" in p or "bravo" in p)


@pytest.mark.parametrize("way", ["setenv", "papitrace_set"])
def test_settings_that_come_after_the_first_samples_still_hold(run, compiler, way):
    outcome = run(TOOL, "run", workload(compiler, marked=True), "late_settings", 300, way, "mine")
    assert outcome.warnings == [] and listing(run.directory) == ["mine"]
    assert Trace(run.directory / "mine").shape() == "first second"
    assert functions_of(sampled_report(run, folder="mine"))["ten"]["samples"] > 0


@needs_mpi
def test_a_script_that_starts_the_job_leaves_it_the_folder(run, compiler):
    ring = compiler.mpi("ring.c", libraries=())
    workload(compiler)
    script = f"""if True:
        import glob, subprocess
        while not glob.glob("trace/start-*/log"):
            sum(range(100000))
        subprocess.run(["{ring}"], check=True)
    """
    outcome = run(TOOL, "run", sys.executable, "-c", script)
    assert outcome.trace.shape().startswith("MPI_Init")
    (own,) = (run.folder / "children").iterdir()
    assert sampled_report(run, folder=own)["sampling"]["samples"] > 0


@needs_program("strace")
@pytest.mark.parametrize("marked", [False, True])
def test_where_perf_is_refused_it_says_so_once(run, compiler, marked):
    refuse = ("strace", "-f", "-o", "calls", "-e", "inject=perf_event_open:error=EACCES")
    outcome = run(*refuse, TOOL, "run", workload(compiler, marked), "planted", 20, STRICT="on")
    outcome.warning("functions are not sampled", "perf_event", "PAPITRACE_SAMPLE=off")
    assert run.folder.exists() == marked


@needs_static
def test_a_program_with_its_own_copy_of_the_library_writes_one_trace(run, compiler):
    workload(compiler)
    flags = (*OPTIMISED, "-DMARKED")
    program = compiler.build("sampled.c", flags=flags, libraries=tuple(STATIC_LINK))
    assert len(run(TOOL, "run", program, "planted", 400).said) == 1
    assert hottest(sampled_report(run)) == "seventy" and not (run.folder / "children").exists()


def test_a_program_that_is_named_like_a_launcher(run, compiler):
    shutil.copy(workload(compiler), run.directory / "flux.x")
    run(TOOL, "run", "./flux.x", "planted", 400)
    assert hottest(sampled_report(run)) == "seventy"


@needs_program("gfortran")
def test_output_after_the_exit_handler_begins_no_trace(run):
    (run.directory / "brief.f90").write_text("print *, 'usage'\nend\n")
    run("gfortran", "brief.f90", "-o", "brief")
    outcome = run(TOOL, "run", "sh", "-c", f"exec {TOOL} run ./brief >out", SAMPLE="off")
    assert (run.directory / "out").read_text().split() == ["usage"]
    assert outcome.warnings == [] and not list(run.folder.glob("start-*"))


def test_a_file_that_is_opened_before_the_first_event_still_counts(run, compiler):
    source = run.directory / "early.c"
    source.write_text(
        """#include <papitrace.h>
        #include <stdio.h>
        int main(void) {
            papitrace_init();
            FILE *out = fopen("out", "w");
            papitrace_region_begin("a");
            fputs("12345", out);
            papitrace_region_end("a");
            return fclose(out);
        }"""
    )
    run(TOOL, "run", "sh", "-c", f"{compiler.build(source)}; true")
    assert [file["bytes_written"] for file in sampled_report(run)["files"]] == [5]
