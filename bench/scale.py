"""How time and memory grow with the number of processes."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from measure import BUILD, MPIEXEC, TOOL, compare, heading, run

EMPTY = BUILD / "bench/empty"
DEFAULT_COUNTERS = {"PAPITRACE_EVENTS": ""}


def empty_program() -> None:
    def added() -> tuple[float, float]:
        plain = run(*MPIEXEC, "-n", 2, EMPTY)
        traced = run(*MPIEXEC, "-n", 2, TOOL, "run", EMPTY, env=DEFAULT_COUNTERS)
        return 1000 * (traced.seconds - plain.seconds), 1.048576 * (
            float(traced.output) - float(plain.output)
        )

    def crowd() -> tuple[float, float]:
        launch = (*MPIEXEC, "-n", 64)
        return (
            run(*launch, EMPTY).seconds,
            run(*launch, TOOL, "run", EMPTY, env=DEFAULT_COUNTERS).seconds,
        )

    compare("Added to an empty MPI program", "the limit", lambda: (50, added()[0]), 1.0, "ms")
    compare("Added to its peak memory", "the limit", lambda: (10, added()[1]), 1.0, "MB")
    compare("The same on 64 ranks", "no tracing", crowd, None, "s", rounds=3)


def costs(processes: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "trace"
        run(BUILD / "bench/synthesize", folder, processes)
        measured = {}
        for command in ("finish", "report"):
            os.sync()
            done = run(BUILD / "bench/peak", TOOL, command, folder, quiet=True)
            measured[f"{command}, time:s"] = done.seconds
            measured[f"{command}, peak memory:MiB"] = float(done.output.split()[-1])
        return measured


def scale() -> None:
    if MPIEXEC:
        heading("Start and end")
        empty_program()
    heading("10,000 processes")
    pairs = [(costs(1_000), costs(10_000)) for _ in range(3)]
    for key in pairs[0][0]:
        name, unit = key.split(":")
        rounds = iter([(10 * few[key], many[key]) for few, many in pairs])
        compare(name, "ten times 1,000", rounds.__next__, 1.0, unit, len(pairs))
