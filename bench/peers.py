"""Instrumented functions, and the same work under the other tracers that are installed."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path

from chart import Panel, draw
from measure import BUILD, MPIEXEC, SOURCE, TOOL, Round, Unavailable, compare, heading, run

CC = os.environ.get("CC", "cc").split()
MPICC = os.environ.get("MPICC", "").split()
PAPI = os.environ.get("PAPI_FLAGS", "").split()
LIBRARY = [f"-L{BUILD}/lib/.libs", f"-Wl,-rpath,{BUILD}/lib/.libs", "-lpapitrace"]
COUNTERS = "perf::TASK-CLOCK,perf::PAGE-FAULTS"
CLOCK = "two clock reads"
CALLS = 2_000_000
FEW_CALLS = 50_000


def built(name: str, *command: str, source: str = "peer.c") -> Path | None:
    """The program, or None where its tracer is not installed."""
    program = BUILD / "bench" / f"peer-{name}"
    line = [*command, "-O2", f"-I{SOURCE}/include", "-o", str(program)]
    libraries = [word for word in line if word.startswith("-l")]
    line = [word for word in line if word not in libraries] + [f"{SOURCE}/bench/{source}"]
    if (
        not shutil.which(line[0])
        or subprocess.run(line + libraries, capture_output=True).returncode
    ):
        return None
    return program


def timed(*command: object, env: dict[str, str] | None = None) -> Round:
    def one_round() -> tuple[float, float]:
        if None in command or not shutil.which(str(command[0])):
            raise Unavailable
        return run(*command, env=env, quiet=True).printed

    return one_round


def functions() -> None:
    heading("An instrumented call")
    hooked = built("hooks", *CC, "-finstrument-functions")
    command = (TOOL, "run", hooked, CALLS)
    compare("Recorded", CLOCK, timed(*command, env={"PAPITRACE_THROTTLE": "off"}), 2.5)
    compare("Throttled", CLOCK, timed(*command[:-1], 10 * CALLS))
    compare("Filtered", CLOCK, timed(*command, env={"PAPITRACE_EXCLUDE": "traced"}), 0.5)

    def whole_runs() -> tuple[float, float]:
        if not shutil.which("uftrace"):
            raise Unavailable
        theirs = run("uftrace", "record", "--no-libcall", hooked, 5 * CALLS)
        ours = run(TOOL, "run", hooked, 5 * CALLS, env={"PAPITRACE_THROTTLE": "off"})
        return theirs.seconds, ours.seconds

    compare("Whole run, archive included", "uftrace", whole_runs, 1.0, "s")


def panel(title: str, floor_name: str, rounds: dict[str, Round]) -> Panel:
    heading(title)
    ratios = {name: compare(name, floor_name, one_round) for name, one_round in rounds.items()}
    return Panel(title, floor_name, {name: ratio for name, ratio in ratios.items() if ratio})


def peers() -> None:
    hooked = built("hooks", *CC, "-finstrument-functions")
    ours = built("papitrace", *CC, "-DWITH_PAPITRACE", *LIBRARY)
    score_p = {
        "SCOREP_ENABLE_TRACING": "1",
        "SCOREP_ENABLE_PROFILING": "0",
        "SCOREP_TOTAL_MEMORY": "1G",
    }
    calls = {
        "papitrace": timed(TOOL, "run", hooked, CALLS, env={"PAPITRACE_THROTTLE": "off"}),
        "uftrace": timed("uftrace", "record", "--no-libcall", hooked, CALLS),
    }
    regions = {
        "papitrace": timed(ours, CALLS),
        "Caliper": timed(
            built("caliper", *CC, "-DWITH_CALIPER", "-lcaliper"),
            CALLS,
            env={"CALI_CONFIG": "event-trace"},
        ),
        "Score-P": timed(
            built("score-p", "scorep", "--user", "--nocompiler", *CC), CALLS, env=score_p
        ),
    }
    counted = {
        "papitrace": timed(ours, CALLS, env={"PAPITRACE_EVENTS": COUNTERS}),
        "PAPI high-level API": timed(
            built("papi", *CC, "-DWITH_PAPI", *PAPI, "-lpapi"),
            FEW_CALLS,
            env={"PAPI_EVENTS": COUNTERS},
        ),
    }
    panels = [
        panel("A function call", CLOCK, calls),
        panel("A region by name", CLOCK, regions),
        panel("A region with two counters", CLOCK, counted),
    ]
    if MPIEXEC:
        plain = built("messages", *MPICC, source="messages.c")
        module = "mpich" if "mpich" in MPIEXEC[0] else "openmpi"
        launch = (*MPIEXEC, "-n", 2)
        messages = {
            "papitrace": timed(*launch, TOOL, "run", plain),
            "EZTrace": timed(*launch, shutil.which("eztrace"), "-t", module, plain),
        }
        panels.append(panel("An 8-byte ping-pong", "the untraced one", messages))
    chart = BUILD / "bench/peers.svg"
    chart.write_text(draw([each for each in panels if len(each.ratios) > 1]))
    print(f"\nThe chart is in {chart}")
