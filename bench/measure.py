"""Runs programs, and compares each cost with a floor that is measured right beside it."""

from __future__ import annotations

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

SOURCE = Path(__file__).resolve().parents[1]
BUILD = Path(sys.argv[1]).resolve()
TOOL = BUILD / "tools/papitrace"
MPIEXEC = os.environ.get("MPIEXEC", "").split()
ROUNDS = int(os.environ.get("ROUNDS", "7"))
UNAVAILABLE = 3
CLOCK = "two clock reads"
SETTINGS = {
    "PAPITRACE_OUTPUT": "trace",
    "PAPITRACE_EVENTS": "none",
    "PAPITRACE_QUIET": "on",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "UCX_TLS": "self,posix",
}


class Unavailable(Exception):
    """The work cannot be done on this machine."""


@dataclass
class Run:
    output: str
    seconds: float
    trace_mb: float

    @property
    def printed(self) -> tuple[float, float]:
        floor, cost = re.findall(r"^([\d.]+) (-?[\d.]+)$", self.output, re.M)[-1]
        return float(floor), float(cost)


def run(
    *command: object,
    env: dict[str, str] | None = None,
    files: dict[str, str] | None = None,
    quiet: bool = False,
) -> Run:
    """Runs in a fresh folder that holds `files`, by default without counters."""
    folder = Path(tempfile.mkdtemp(prefix="papitrace-bench-"))
    try:
        for name, content in (files or {}).items():
            (folder / name).write_text(content)
        started = time.perf_counter()
        child = subprocess.run(
            [str(word) for word in command],
            cwd=folder,
            env={**os.environ, **SETTINGS, **(env or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            text=True,
        )
        seconds = time.perf_counter() - started
        if child.returncode == UNAVAILABLE:
            raise Unavailable
        child.check_returncode()
        size = sum(path.stat().st_size for path in folder.glob("trace/**/*"))
        return Run(child.stdout, seconds, size / 1e6)
    finally:
        shutil.rmtree(folder)


def best_of(count: int, floor: Callable[[], Run], cost: Callable[[], Run]) -> tuple[float, float]:
    """Each side's least seconds, as the cores that a run is given can double its time."""
    floors, costs = zip(*((floor().seconds, cost().seconds) for _ in range(count)))
    return min(floors), min(costs)


Round = Callable[[], "tuple[float, float]"]


def compare(
    name: str,
    floor_name: str,
    one_round: Round,
    target: float | None = None,
    unit: str = "ns",
    rounds: int = ROUNDS,
) -> float | None:
    """Prints one row, from rounds that each give a floor and a cost."""
    try:
        results = [one_round() for _ in range(rounds)]
    except Unavailable:
        print(f"{name:<36} cannot be measured on this machine")
        return None
    ratios = [cost / floor for floor, cost in results]
    ratio = statistics.median(ratios)
    noise = f"±{statistics.median(abs(one - ratio) for one in ratios):.2f}" if rounds > 1 else ""
    floor, cost = (statistics.median(values) for values in zip(*results))
    verdict = f"{target:5.2f}x {'met' if ratio <= target else 'MISSED'}" if target else ""
    print(
        f"{name:<36}{ratio:6.2f}x {noise:<7}{verdict:<13} {cost:8.2f} {unit:<3} against"
        f" {floor:7.2f} for {floor_name}",
        flush=True,
    )
    return ratio


def heading(title: str) -> None:
    print(f"\n{title:<36}{'ratio':>7} noise  target")
