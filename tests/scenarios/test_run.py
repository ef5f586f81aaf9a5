"""papitrace run, and programs that are linked in ways that cannot be traced."""

import shutil
import signal
import subprocess

import pytest
from harness import ARCHIVE, BUILD, LINK, SOURCE, TOOL, listing, needs_mpi, slow
from traces import Trace


@needs_mpi
def test_an_unmodified_program_behind_a_script(run, compiler):
    ring = compiler.mpi("ring.c", libraries=())
    (run.directory / "elsewhere").mkdir()
    script = f"ls >/dev/null; cd elsewhere; {ring}; true"
    options = ("-o", "out", "-e", "perf::TASK-CLOCK", "--events=perf::PAGE-FAULTS")
    outcome = run(TOOL, "run", *options, "--", "sh", "-c", script, ranks=3)
    trace = Trace(run.directory / "out")
    assert len(trace.messages) == 12
    assert list(trace.counters) == ["perf::TASK-CLOCK", "perf::PAGE-FAULTS"]
    assert set(listing(run.directory / "out")) - {"traces.profile"} == set(ARCHIVE)
    assert len(outcome.said) == 1


def test_status_signals_and_streams_are_the_programs_own(run):
    outcome = run(TOOL, "run", "sh", "-c", "echo out -o; echo err >&2; exit 7", status=7)
    assert (outcome.stdout, outcome.stderr) == ("out -o\n", "err\n")
    run(TOOL, "run", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)
    assert run("sh", "-c", f"echo in | {TOOL} run cat").stdout == "in\n"
    assert listing(run.directory) == []


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ("run", 2, "name the program"),
        ("run -o", 2, "-o needs a value"),
        ("run --fast true", 2, "--fast is not an option"),
        ("run --profile=yes true", 2, "--profile takes no value"),
        ("run ./absent", 127, "cannot run ./absent"),
        ("run /", 126, "cannot run /"),
        ("rum", 2, "Did you mean run?"),
    ],
)
def test_mistakes_are_explained(run, arguments, status, message):
    assert message in run(TOOL, *arguments.split(), status=status).stderr


def test_help_version_and_man_page(run):
    assert run(TOOL, "--version").stdout.startswith("papitrace 0.")
    overview = run(TOOL, "--help").stdout
    assert "PAPITRACE_EVENTS" in overview
    manual = (SOURCE / "doc/papitrace.1").read_text().replace("\\-", "-")
    commands = overview.split("--help:\n")[1].split("\n\n")[0].splitlines()
    for command in (line.split()[0] for line in commands):
        assert f".SS {command}\n" in manual
        words = run(TOOL, command, "--help").stdout.split()
        assert [w for w in words if w.startswith("--") and w.rstrip(",.") not in manual] == []


@needs_mpi
def test_a_wrong_link_order_is_reported_once(run, compiler):
    shown = subprocess.run([*BUILD.mpicc.split(), "-show"], capture_output=True, text=True).stdout
    mpi_first = [flag for flag in shown.split() if flag.startswith(("-L", "-l"))]
    program = compiler.script(mpi=True, libraries=(*mpi_first, *LINK))
    outcome = run(program, *"mpi_init pairs a 1 mpi_finalize".split(), ranks=3)
    assert sum("mpicc app.c -lpapitrace" in line for line in outcome.said) == 1
    assert Trace(run.folder / "rank-2").shape() == "a"


@needs_mpi
@slow
def test_hpcc(run):
    if not shutil.which("hpcc") or "mpich" in BUILD.mpicc:
        pytest.skip("this needs Debian's hpcc, which uses Open MPI")
    (run.directory / "hpccinf.txt").write_text(
        (SOURCE / "bench/hpccinf.txt").read_text().replace("1000 ", "200 ", 1)
    )
    outcome = run(TOOL, "run", "hpcc", ranks=2)
    assert "Success=1" in (run.directory / "hpccoutf.txt").read_text()
    assert outcome.warnings == []
    assert outcome.trace.complete and len(outcome.trace.messages) > 1000


@needs_mpi
def test_vite_draws_the_messages(run, compiler):
    if not shutil.which("vite"):
        pytest.skip("ViTE is not installed")
    trace = run(compiler.mpi("../../examples/stencil.c"), ranks=4).trace
    run("vite", trace.anchor, "-e", "out.svg", env={"QT_QPA_PLATFORM": "offscreen"})
    assert (run.directory / "out.svg").read_text().count("<line ") == len(trace.messages)


@pytest.mark.parametrize("name", ["./bin/empty", "empty"])
def test_a_static_program_draws_a_warning(run, name):
    (run.directory / "bin").mkdir()
    (run.directory / "empty.c").write_text("int main(void) { return 7; }")
    run("gcc", "-static", "empty.c", "-o", "bin/empty")
    outcome = run(TOOL, "run", name, env={"PATH": "/nowhere::bin"}, status=7)
    outcome.warning(name, "link it dynamically")
