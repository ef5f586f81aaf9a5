"""What papitrace run costs with all its defaults, and how true its samples are."""

from __future__ import annotations

import json
import tempfile
from pathlib import Path

from always_on import LAMMPS, has_lammps, melt
from measure import BUILD, MPIEXEC, TOOL, best_of, compare, heading, run

PLANTED = BUILD / "bench/planted"
DEFAULTS = {"PAPITRACE_EVENTS": ""}
SHARES = {"seventy": 70, "twenty": 20, "ten": 10}
ALLOWED_POINTS = 5


def worst_share() -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder) / "trace"
        run(TOOL, "run", "-o", trace, PLANTED, "planted", 5000)
        report = json.loads(run(TOOL, "report", "--format=json", trace).output)
    found = {function["name"]: function["self_seconds"] for function in report["functions"]}
    errors = (abs(100 * found.get(name, 0) / 5 - share) for name, share in SHARES.items())
    return ALLOWED_POINTS, max(errors)


def lammps() -> tuple[float, float]:
    return best_of(
        2,
        lambda: run(*MPIEXEC, "-n", 2, *LAMMPS, files=melt(5000)),
        lambda: run(*MPIEXEC, "-n", 2, TOOL, "run", *LAMMPS, files=melt(5000), env=DEFAULTS),
    )


def sampling() -> None:
    heading("papitrace run, with all defaults")
    compare("Planted functions, the worst error", "the limit", worst_share, 1.0, "pt", rounds=3)
    if has_lammps():
        compare("LAMMPS melt, 5,000 steps, two ranks", "no tracing", lammps, 1.02, "s")
