"""make bench: run.py BUILD_FOLDER [SECTION...]"""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path

from always_on import profile
from file_calls import io
from measure import BUILD, CLOCK, MPIEXEC, ROUNDS, TOOL, Round, Run, best_of, compare, heading, run
from peers import functions, peers
from sampling import sampling
from scale import scale
from viewer import viewer

PAIRS = BUILD / "bench/pairs"
MESSAGES = BUILD / "bench/messages"
FAULTS = BUILD / "bench/faults"
MANY = 5_000_000
FEW = 100_000
DEFAULT_COUNTERS = {"PAPITRACE_EVENTS": ""}
TWO_COUNTERS = {"PAPITRACE_EVENTS": "perf::TASK-CLOCK,perf::PAGE-FAULTS"}


def pairs(floor: str, work: str, count: int = MANY, env: dict[str, str] | None = None) -> Round:
    return lambda: run(PAIRS, floor, work, count, env=env).printed


def whole_run() -> tuple[float, float]:
    floor, _ = run(PAIRS, "clock", "idle", MANY).printed
    return floor, run(PAIRS, "idle", "handle", 4 * MANY).seconds * 1e9 / (4 * MANY)


def two_threads() -> tuple[float, float]:
    """Each side is a ratio to its own clock reads, which cancels cores that slow each other."""
    alone, together = (run(PAIRS, "clock", "handle", MANY, n).printed for n in (1, 2))
    return alone[1] / alone[0], together[1] / together[0]


def peak_mib(*command: object) -> float:
    return float(run(BUILD / "bench/peak", *command).output.split()[-1])


def peak_memory() -> tuple[float, float]:
    short, long = (peak_mib(PAIRS, "idle", "handle", n) for n in (2_000_000, 20_000_000))
    return short, long


def regions() -> None:
    heading("One region pair")
    compare("By handle", CLOCK, pairs("clock", "handle"), 1.25)
    compare("By name", CLOCK, pairs("clock", "name"), 1.3)
    compare("By a name that is no literal", CLOCK, pairs("clock", "buffer"), 2.0)
    compare("Whole run, archive included", CLOCK, whole_run, 3.5)
    compare("Recording switched off", CLOCK, pairs("clock", "off"), 0.25)
    compare("In each of two threads", "one thread", two_threads, 1.1, "x")
    compare("Peak memory at 20 million pairs", "2 million", peak_memory, 1.1, "MiB")


def outstanding_requests() -> tuple[float, float]:
    """Each side is a ratio to the same work through PMPI."""
    few, many = (run(*MPIEXEC, "-n", 1, MESSAGES, "requests", n).printed for n in (10, 100_000))
    return few[1] / few[0], many[1] / many[0]


def among_requests(call: str) -> Round:
    return lambda: run(*MPIEXEC, "-n", 1, MESSAGES, call, 256).printed


def hpcc() -> None:
    files = {"hpccinf.txt": (Path(__file__).parent / "hpccinf.txt").read_text()}
    sizes: list[float] = []

    def traced() -> Run:
        done = run(*MPIEXEC, "-n", 2, TOOL, "run", "hpcc", files=files, env=DEFAULT_COUNTERS)
        sizes.append(done.trace_mb)
        return done

    def one_round() -> tuple[float, float]:
        return best_of(4, lambda: run(*MPIEXEC, "-n", 2, "hpcc", files=files), traced)

    compare("hpcc, N=1000, with all defaults", "no tracing", one_round, 1.05, "s")
    compare("Its largest trace", "the limit", lambda: (10.0, max(sizes)), 1.0, "MB")


def mpi() -> None:
    if not MPIEXEC:
        return
    heading("MPI")
    compare("8-byte ping-pong, no counters", "PMPI", ping_pong(), 1.2)
    compare("A request among 100,000", "one among ten", outstanding_requests, 1.1, "x")
    compare("A failed Testany of 256 requests", "PMPI", among_requests("testany"))
    compare("A Waitany of 256 requests", "PMPI", among_requests("waitany"))
    if shutil.which("hpcc") and "mpich" not in MPIEXEC[0]:
        hpcc()
    else:
        print("hpcc is left out: it needs Debian's hpcc package and Open MPI")


def many_faults() -> tuple[float, float]:
    """The runs are apart, since any open counter makes a thread's faults dearer. Each side takes
    its best of three, as faults are at the mercy of the hypervisor."""
    return best_of(
        3,
        lambda: run(FAULTS, env={"PAPITRACE_ENABLE": "off"}),
        lambda: run(FAULTS, env=DEFAULT_COUNTERS),
    )


def ping_pong(env: dict[str, str] | None = None) -> Round:
    return lambda: run(*MPIEXEC, "-n", 2, MESSAGES, env=env).printed


def new_thread(at_once: int) -> Round:
    def one_round() -> tuple[float, float]:
        untraced, traced = run(BUILD / "bench/threads", at_once, env=DEFAULT_COUNTERS).printed
        return 300, traced - untraced

    return one_round


def threads() -> None:
    heading("CPU time that a new thread adds")
    compare("300 threads in turn", "the limit", new_thread(1), 1.0, "us")
    compare("300 threads at once", "the limit", new_thread(300), 1.0, "us")


def counters() -> None:
    heading("With the default counters")
    compare("A region pair", CLOCK, pairs("clock", "handle", MANY, DEFAULT_COUNTERS), 2.0)
    compare("The same", "two PAPI_read", pairs("papi", "handle", FEW, DEFAULT_COUNTERS), 0.1)
    if MPIEXEC:
        compare("8-byte ping-pong", "PMPI", ping_pong(DEFAULT_COUNTERS), 1.5)
    compare("A million faults in ten regions", "no tracing", many_faults, 1.05, "s")

    heading("Two counters, by system call")
    by_papi = {**TWO_COUNTERS, "PAPITRACE_BACKEND": "papi"}
    compare("PAPITRACE_BACKEND=papi", "two PAPI_read", pairs("papi", "handle", FEW, by_papi))
    last = pairs("usage", "handle", FEW, TWO_COUNTERS)
    compare("getrusage and the CPU clock", "two of each call", last)


def report_speed(name: str, folder: Path) -> None:
    def one_core() -> tuple[float, float]:
        floor = run("otf2-print", "--silent", folder / "traces.otf2")
        return floor.seconds, run(TOOL, "report", "--jobs=1", folder).seconds

    compare(f"report, {name}", "otf2-print --silent", one_core, 1.5, "s")


def on_two_cores(folder: Path) -> None:
    def both() -> tuple[float, float]:
        alone, shared = (run(TOOL, "report", f"--jobs={n}", folder).seconds for n in (1, 2))
        return alone, shared

    compare("The same on two cores", "one", both, 1 / 1.6, "s")


def parallel_analysis() -> None:
    """Each step has one exchange, and so many region pairs."""
    with tempfile.TemporaryDirectory() as scratch:
        usual, few, many = (Path(scratch) / name for name in "abc")
        for folder, steps, regions in ((usual, 50_000, 50), (few, 100_000, 1), (many, 10**6, 1)):
            output = {"PAPITRACE_OUTPUT": str(folder)}
            run(*MPIEXEC, "-n", 2, BUILD / "bench/steps", steps, regions, env=output)
        for name, folder in (("50 pairs to a message", usual), ("one pair to a message", many)):
            report_speed(name, folder)
            on_two_cores(folder)

        def memory() -> tuple[float, float]:
            return peak_mib(TOOL, "report", few), peak_mib(TOOL, "report", many)

        compare("Its peak memory", "a tenth of them", memory, 1.1, "MiB")


def analysis() -> None:
    heading("Reading traces")
    with tempfile.TemporaryDirectory() as scratch:
        small, usual, wide = (Path(scratch) / name for name in "abc")
        for folder, count in ((small, 1_000_000), (usual, 10_000_000)):
            run(PAIRS, "idle", "handle", count, env={"PAPITRACE_OUTPUT": str(folder)})
        run(PAIRS, "idle", "threads", 4100, env={"PAPITRACE_OUTPUT": str(wide)})

        def memory() -> tuple[float, float]:
            return peak_mib(TOOL, "report", small), peak_mib(TOOL, "report", usual)

        report_speed("20 million events", usual)
        compare("Its peak memory", "2 million events", memory, 1.1, "MiB")
        peak = peak_mib("sh", "-c", 'ulimit -n 1024; exec "$@"', "sh", TOOL, "report", wide)
        compare("Its memory for 4,100 locations", "the limit", lambda: (954, peak), 1.0, "MiB")
    if MPIEXEC:
        parallel_analysis()


def python() -> None:
    if not (BUILD / "stage/papitrace").exists():
        return
    heading("Python")
    command = (sys.executable, "-B", Path(__file__).resolve().parent / "python_calls.py")
    env = {"PYTHONPATH": str(BUILD / "stage")}
    compare(
        "A region pair", "two empty calls", lambda: run(*command, "regions", env=env).printed, 3
    )
    compare("A profiled call", "cProfile", lambda: run(*command, "profiler", env=env).printed, 1)


SECTIONS = {
    section.__name__: section
    for section in (
        counters,
        profile,
        sampling,
        threads,
        regions,
        functions,
        mpi,
        io,
        analysis,
        viewer,
        python,
        scale,
        peers,
    )
}


def main() -> None:
    print(f"Each ratio is the median of {ROUNDS} rounds.")
    for name in sys.argv[2:] or SECTIONS:
        SECTIONS[name]()


if __name__ == "__main__":
    main()
