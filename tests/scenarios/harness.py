"""Builds test programs against the library in the build tree, and runs them."""

import contextlib
import functools
import json
import os
import shlex
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest
from traces import Trace

BUILD = SimpleNamespace(**json.loads(Path(os.environ["BUILD_FACTS"]).read_text()))
SOURCE = Path(BUILD.source)
PROGRAMS = SOURCE / "tests/programs"
LIBRARY_DIR = Path(BUILD.build) / "lib/.libs"
TOOL = Path(BUILD.build) / "tools/papitrace"
SHARED = BUILD.shared == "yes"
SHARED_LINK = [f"-L{LIBRARY_DIR}", f"-Wl,-rpath,{LIBRARY_DIR}", "-lpapitrace"]
STATIC_LINK = [f"{BUILD.build}/lib/libpapitrace.a", *BUILD.static_libs.split()]
LINK = SHARED_LINK if SHARED else STATIC_LINK
PAPI = [*BUILD.papi_cppflags.split(), f"-L{BUILD.papi_libdir}", f"-Wl,-rpath,{BUILD.papi_libdir}"]
# This only ends a hang, so it is many times what the longest program needs.
TIMEOUT = int(os.environ.get("TEST_TIMEOUT", "900" if BUILD.emulator else "180"))
ARCHIVE = ["traces", "traces.def", "traces.otf2"]

needs_mpi = pytest.mark.skipif(not BUILD.mpicc, reason="papitrace was built without MPI")

THOROUGH = bool(os.environ.get("SLOW_TESTS"))
slow = pytest.mark.skipif(
    not THOROUGH,
    reason="this takes long or much memory; scripts/test-all runs it",
)

SANITIZED = "-fsanitize" in BUILD.cflags
SANITIZER_TROUBLE = "a sanitizer's own page faults, signals or interposed calls get in the way"
uninstrumented = pytest.mark.skipif(SANITIZED, reason=SANITIZER_TROUBLE)

EMULATOR_TROUBLE = "qemu-user has no perf_event_open or exec, and its own pages and threads"
native = pytest.mark.skipif(bool(BUILD.emulator), reason=EMULATOR_TROUBLE)

NOT_SHARED = "papitrace was built without its shared library"
needs_shared = pytest.mark.skipif(not SHARED, reason=NOT_SHARED)
needs_static = pytest.mark.skipif(BUILD.static != "yes", reason="the static library was not built")
NO_LIBDW = "functions have no files and lines"
NO_UNWINDER = "samples lack their callers"
needs_libdw = pytest.mark.skipif(not BUILD.libdw, reason="papitrace was built without libdw")
needs_clang = pytest.mark.skipif(
    SANITIZED or bool(BUILD.emulator) or not shutil.which("clang"),
    reason="this needs clang, and neither a sanitizer of GCC's nor a cross-build",
)
each_compiler = pytest.mark.parametrize("cc", ["gcc", pytest.param("clang", marks=needs_clang)])

# Shared memory and loopback only, on more ranks than cores, and as root in a container.
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "UCX_TLS": "self,posix",
    "UCX_LOG_LEVEL": "error",
    "HWLOC_COMPONENTS": "-gl,-opencl",
}

# Makes libpfm4 forget every CPU, so PAPI behaves as on one that is newer than itself.
HIDDEN_CPU = {"LIBPFM_DISABLED_PMUS": ",".join("abcdghijklmnoqstuvwxyz")}


def needs_program(name):
    return pytest.mark.skipif(not shutil.which(name), reason=f"this needs {name}")


def skip_under_sanitizer():
    if SANITIZED:
        pytest.skip(SANITIZER_TROUBLE)


def skip_under_emulator():
    if BUILD.emulator:
        pytest.skip(EMULATOR_TROUBLE)


def wait_until(condition, pause=0.005):
    """The only way for a test to wait: the deadline ends a hang, and decides nothing else."""
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "the awaited state never came"
        time.sleep(pause)


def machine_of(path):
    with contextlib.suppress(OSError, ValueError), open(path, "rb") as file:
        header = file.read(20)
        return header[18:] if header.startswith(b"\x7fELF") else None


def runnable(*command):
    """The command's words, with the emulator before the first cross-compiled program."""
    words = [str(word) for word in command]
    for place, word in enumerate(words if BUILD.emulator else []):
        if os.path.isfile(word) and machine_of(word) == machine_of(TOOL):
            return [*words[:place], *BUILD.emulator.split(), *words[place:]]
    return words


def base_environment():
    foreign = ("PAPITRACE_", "PAPI_", "SLURM_", "PMI", "OMPI_COMM", "PBS_")
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(foreign)}
    return {**inherited, **MPI_ENVIRONMENT}


class Compiler:
    """Compiles each program once for a whole test run."""

    def __init__(self, directory):
        self.directory = directory
        self.count = 0

    @functools.lru_cache(maxsize=None)
    def build(self, *sources, compiler=BUILD.cc, flags=(), libraries=tuple(LINK)):
        compiler = BUILD.cc if BUILD.emulator and compiler == "gcc" else compiler
        self.count += 1
        folder = self.directory / str(self.count)
        folder.mkdir()
        program = folder / Path(sources[0]).stem
        command = [*compiler.split(), *BUILD.cflags.split(), "-D_GNU_SOURCE", "-pthread"]
        command += [f"-I{SOURCE}/include", *flags, *(PROGRAMS / s for s in sources)]
        # Before glibc 2.34, dlopen has a library of its own.
        subprocess.run([*command, "-o", program, *libraries, "-ldl"], check=True, cwd=folder)
        return program

    def mpi(self, *sources, **options):
        return self.build(*sources, compiler=BUILD.mpicc + " -DWITH_MPI", **options)

    def script(self, *extra_sources, mpi=False, **options):
        sources = ("script.c", "script_api.c", "script_host.c", "script_mpi.c")
        sources += ("script_hostile.c", *extra_sources)
        # Clang has no noplt, and binding the first end lazily can take a page fault of its own.
        if "clang" in options.get("compiler", BUILD.cc):
            options["flags"] = (*options.get("flags", ()), "-Wl,-z,now")
        return (self.mpi if mpi else self.build)(*sources, **options)


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str
    folder: Path
    seconds: float  # no interval of the program's can be longer

    @functools.cached_property
    def trace(self):
        return Trace(self.folder)

    @property
    def lines(self):
        return self.stdout.splitlines()

    @property
    def said(self):
        """What papitrace printed."""
        prefix = "papitrace: "
        return [s[len(prefix) :] for s in self.stderr.splitlines() if s.startswith(prefix)]

    @property
    def warnings(self):
        routine = ("trace written",) if BUILD.libdw else ("trace written", NO_LIBDW, NO_UNWINDER)
        return [line for line in self.said if not line.startswith(routine)]

    def warning(self, *parts):
        """Asserts that there is just one warning, that it has these parts, and returns it."""
        (line,) = self.warnings
        assert all(part in line for part in parts), line
        return line


class Runner:
    """Runs programs in one test's own directory. An upper-case keyword sets PAPITRACE_KEYWORD."""

    def __init__(self, directory, compiler):
        self.directory = directory
        self.compiler = compiler
        self.folder = directory / "trace"
        self.children = []

    def start(self, *command, ranks=None, env=None, preexec_fn=None, **settings):
        if TOOL in command and "run" in command:
            skip_under_sanitizer()
            skip_under_emulator()
            if not SHARED:
                pytest.skip(NOT_SHARED)
        settings = {"OUTPUT": self.folder, "EVENTS": "none", **settings}
        environment = {**base_environment(), **{f"PAPITRACE_{k}": v for k, v in settings.items()}}
        environment.update(env or {})
        launcher = [*BUILD.mpiexec.split(), "-n", str(ranks)] if ranks else []
        started = time.monotonic()
        self.children.append(
            subprocess.Popen(
                runnable(*launcher, *command),
                env={k: str(v) for k, v in environment.items() if v is not None},
                cwd=self.directory,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                errors="surrogateescape",
                start_new_session=True,
                preexec_fn=preexec_fn,
            )
        )
        self.children[-1].started = started
        return self.children[-1]

    def wait(self, child, status=0):
        stdout, stderr = child.communicate(timeout=TIMEOUT)
        print(stdout[-3000:], stderr[-6000:])
        assert status is None or child.returncode == status
        seconds = time.monotonic() - child.started
        return Outcome(child.returncode, stdout, stderr, self.folder, seconds)

    def __call__(self, *command, status=0, **options):
        return self.wait(self.start(*command, **options), status)

    def script_command(self, script):
        words = shlex.split(script) if isinstance(script, str) else script
        return [self.compiler.script(mpi="mpi_init" in words), *words]

    def script(self, script, **options):
        """Runs the little language of tests/programs/script.c."""
        return self(*self.script_command(script), **options)

    def start_script(self, script, ready=1, **options):
        """Returns once the script has said "ready" that many times."""
        child = self.start(*self.script_command(script), **options)
        assert [child.stdout.readline() for _ in range(ready)] == ["ready\n"] * ready
        return child

    def finish(self, *arguments, **options):
        return self(TOOL, "finish", *arguments, self.folder, **options)

    def wait_until_seen(self, *places):
        """Waits for a live job to reach places such as "rank 0: solve > MPI_Barrier"."""

        def is_there():
            seen = self.finish("--snapshot", "-o", "glimpse", status=None).lines
            shutil.rmtree(self.directory / "glimpse", ignore_errors=True)
            return {f"  {place}" for place in places} <= set(seen)

        wait_until(is_there)

    def kill(self, child):
        """Kills the traced processes as a batch system would: all at once, and without warning."""
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (entry / "cwd").resolve() == self.directory.resolve():
                    os.kill(int(entry.name), signal.SIGKILL)
        child.communicate(timeout=TIMEOUT)

    def stop_all(self):
        for child in self.children:
            if child.poll() is None:
                self.kill(child)


def output_of(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


def line_with(path, text):
    (number,) = [i for i, line in enumerate(path.read_text().splitlines(), 1) if text in line]
    return number
