"""Instrumented functions, and the same work under the other tracers that are installed."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path

from chart import Panel, draw
from measure import BUILD, CLOCK, MPIEXEC, SOURCE, TOOL, Round, Unavailable, compare, heading, run

CC = os.environ.get("CC", "cc").split()
MPICC = os.environ.get("MPICC", "").split()
PAPI = os.environ.get("PAPI_FLAGS", "").split()
LIBRARY = [f"-L{BUILD}/lib/.libs", f"-Wl,-rpath,{BUILD}/lib/.libs", "-lpapitrace"]
COUNTERS = "perf::TASK-CLOCK,perf::PAGE-FAULTS"
CALLS = 2_000_000
FEW_CALLS = 50_000

# Both keep a whole run in memory, so their figures leave out the writing that ours include.
SCORE_P = {
    "SCOREP_ENABLE_TRACING": "1",
    "SCOREP_ENABLE_PROFILING": "0",
    "SCOREP_TOTAL_MEMORY": "1G",
}
CALIPER = "event,timer,trace,recorder"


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


def function_calls() -> Panel:
    hooked = built("hooks", *CC, "-finstrument-functions")
    rounds = {
        "papitrace": timed(TOOL, "run", hooked, CALLS, env={"PAPITRACE_THROTTLE": "off"}),
        "uftrace": timed("uftrace", "record", "--no-libcall", hooked, CALLS),
        "Score-P": timed(built("score-p-hooks", "scorep", *CC), CALLS, env=SCORE_P),
    }
    return panel("A function call", CLOCK, rounds)


def regions() -> list[Panel]:
    ours = built("papitrace", *CC, "-DWITH_PAPITRACE", *LIBRARY)
    score_p = built("score-p", "scorep", "--user", "--nocompiler", *CC)
    caliper = built("caliper", *CC, "-DWITH_CALIPER", "-lcaliper")
    papi = built("papi", *CC, "-DWITH_PAPI", *PAPI, "-lpapi")
    plain = {
        "papitrace": timed(ours, CALLS),
        "Score-P": timed(score_p, CALLS, env=SCORE_P),
        "Caliper": timed(caliper, CALLS // 10, env={"CALI_SERVICES_ENABLE": CALIPER}),
    }
    caliper_counters = {"CALI_SERVICES_ENABLE": f"{CALIPER},papi", "CALI_PAPI_COUNTERS": COUNTERS}
    counted = {
        "papitrace": timed(ours, CALLS, env={"PAPITRACE_EVENTS": COUNTERS}),
        "Score-P": timed(score_p, FEW_CALLS, env={**SCORE_P, "SCOREP_METRIC_PAPI": COUNTERS}),
        "Caliper": timed(caliper, FEW_CALLS, env=caliper_counters),
        "PAPI high-level API": timed(papi, FEW_CALLS, env={"PAPI_EVENTS": COUNTERS}),
    }
    return [
        panel("A region with two counters", CLOCK, counted),
        panel("A region without counters", CLOCK, plain),
    ]


def ping_pong() -> Panel:
    plain = built("messages", *MPICC, source="messages.c")
    score_p = built("score-p-messages", "scorep", "--nocompiler", *MPICC, source="messages.c")
    # Caliper patches the linkage table, which only such code uses for a function's address.
    flags = ("-DWITH_CALIPER", "-fno-pie", "-no-pie", "-lcaliper")
    caliper = built("caliper-messages", *MPICC, *flags, source="messages.c")
    caliper_calls = {"CALI_SERVICES_ENABLE": f"{CALIPER},mpi", "CALI_MPI_WHITELIST": "all"}
    module = "mpich" if "mpich" in MPIEXEC[0] else "openmpi"
    launch = (*MPIEXEC, "-n", 2)
    rounds = {
        "papitrace": timed(*launch, TOOL, "run", plain),
        "Score-P": timed(*launch, score_p, env=SCORE_P),
        "Caliper": timed(*launch, caliper, env={**caliper_calls, "CALI_MPI_MSG_TRACING": "true"}),
        "EZTrace": timed(*launch, shutil.which("eztrace"), "-t", module, plain),
    }
    return panel("An 8-byte ping-pong", "the untraced one", rounds)


def peers() -> None:
    panels = [*regions(), function_calls(), *([ping_pong()] if MPIEXEC else [])]
    chart = BUILD / "bench/peers.svg"
    chart.write_text(draw([each for each in panels if len(each.ratios) > 1]))
    print(f"\nThe chart is in {chart}")
