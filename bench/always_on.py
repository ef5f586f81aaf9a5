"""What profile mode costs, with the default counters."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from measure import BUILD, CLOCK, MPIEXEC, ROUNDS, TOOL, best_of, compare, heading, run

PAIRS = BUILD / "bench/pairs"
PROFILE = {"PAPITRACE_MODE": "profile", "PAPITRACE_EVENTS": ""}
MELT = Path("/usr/share/lammps/examples/melt/in.melt")
LAMMPS = ("lmp", "-in", "in.melt", "-screen", "none", "-log", "none")
HPCC_INPUT = Path(__file__).parent / "hpccinf.txt"


def whole_run() -> tuple[float, float]:
    count = 50_000_000
    floor, _ = run(PAIRS, "clock", "idle", count // 10).printed
    return floor, run(PAIRS, "idle", "handle", count, env=PROFILE).seconds * 1e9 / count


def figures_of(steps: int) -> dict[str, float]:
    done = run(*MPIEXEC, "-n", 2, BUILD / "bench/steps", steps, env=PROFILE)
    milliseconds, mib = done.printed
    return {"MB": done.trace_mb, "MiB": mib, "ms": milliseconds}


def at_ten_times_the_events() -> None:
    rounds = [(figures_of(200_000), figures_of(2_000_000)) for _ in range(ROUNDS)]
    for name, unit in (("Output", "MB"), ("Peak memory", "MiB"), ("MPI_Finalize", "ms")):
        results = iter([(few[unit], many[unit]) for few, many in rounds])
        compare(f"{name} at ten times the events", "the shorter run", results.__next__, 1.1, unit)


def melt(steps: int) -> dict[str, str]:
    return {"in.melt": re.sub(r"(?m)^run\s+\d+", f"run {steps}", MELT.read_text())}


def has_lammps() -> bool:
    if MPIEXEC and "mpich" not in MPIEXEC[0] and shutil.which("lmp") and MELT.exists():
        return True
    print("LAMMPS is left out: it needs Debian's lammps and lammps-examples, and Open MPI")
    return False


def lammps() -> None:
    traced = (*MPIEXEC, "-n", 2, TOOL, "run", *LAMMPS)
    sizes: list[float] = []

    def one_round() -> tuple[float, float]:
        plain = run(*MPIEXEC, "-n", 2, *LAMMPS, files=melt(5000))
        done = run(*traced, files=melt(5000), env=PROFILE)
        sizes.append(done.trace_mb)
        return plain.seconds, done.seconds

    compare("LAMMPS melt, 5,000 steps, two ranks", "no tracing", one_round, 1.01, "s")
    sizes.append(run(*traced, files=melt(20000), env=PROFILE).trace_mb)
    compare("Its output a rank, up to 20,000", "the limit", lambda: (4, max(sizes) / 2), 1.0, "MB")


def hpcc() -> tuple[float, float]:
    files = {"hpccinf.txt": HPCC_INPUT.read_text()}
    return best_of(
        4,
        lambda: run(*MPIEXEC, "-n", 2, "hpcc", files=files),
        lambda: run(*MPIEXEC, "-n", 2, TOOL, "run", "hpcc", files=files, env=PROFILE),
    )


def profile() -> None:
    heading("Profile mode, default counters")
    compare("Whole run for each pair", CLOCK, whole_run, 3.0)
    if not MPIEXEC:
        return
    at_ten_times_the_events()
    if has_lammps():
        lammps()
    if "mpich" not in MPIEXEC[0] and shutil.which("hpcc"):
        compare("hpcc, N=1000, two ranks", "no tracing", hpcc, 1.05, "s")
    else:
        print("hpcc is left out: it needs Debian's hpcc package and Open MPI")
