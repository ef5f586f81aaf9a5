"""make bench: run.py BUILD_FOLDER [SECTION...]"""

from __future__ import annotations

import sys
from pathlib import Path

from measure import ROUNDS, Round, Unavailable, compare, heading, run

BUILD = Path(sys.argv[1]).resolve()
PAIRS = BUILD / "bench/pairs"
MANY = 5_000_000
FEW = 100_000
TWO_COUNTERS = {"PAPITRACE_EVENTS": "perf::TASK-CLOCK,perf::PAGE-FAULTS"}
CLOCK = "two clock reads"


def pairs(floor: str, work: str, count: int = MANY, env: dict[str, str] | None = None) -> Round:
    return lambda: run(PAIRS, floor, work, count, env=env).printed


def with_counters() -> tuple[str, Round]:
    try:
        run(PAIRS, "papi", "idle", FEW)
    except Unavailable:
        return "two bare reads", pairs("read", "handle", FEW, TWO_COUNTERS)
    return "two PAPI_read", pairs("papi", "handle", FEW, TWO_COUNTERS)


def whole_run() -> tuple[float, float]:
    floor, _ = run(PAIRS, "clock", "idle", MANY).printed
    return floor, run(PAIRS, "idle", "handle", 4 * MANY).seconds * 1e9 / (4 * MANY)


def two_threads() -> tuple[float, float]:
    """Each side is a ratio to its own clock reads, which cancels cores that slow each other."""
    alone, together = (run(PAIRS, "clock", "handle", MANY, n).printed for n in (1, 2))
    return alone[1] / alone[0], together[1] / together[0]


def peak_memory() -> tuple[float, float]:
    short, long = (run(PAIRS, "idle", "handle", n).peak_mib for n in (2_000_000, 20_000_000))
    return short, long


def regions() -> None:
    heading("One region pair")
    compare("By handle", CLOCK, pairs("clock", "handle"), 2.0)
    compare("By name", CLOCK, pairs("clock", "name"), 2.5)
    compare("With two counters", *with_counters(), 1.15)
    compare("Whole run, archive included", CLOCK, whole_run, 6.0)
    compare("In each of two threads", "one thread", two_threads, 1.1, "x")
    compare("Peak memory at 20 million pairs", "2 million", peak_memory, 1.1, "MiB")


SECTIONS = {"regions": regions}


def main() -> None:
    print(f"Each ratio is the median of {ROUNDS} rounds.")
    for name in sys.argv[2:] or SECTIONS:
        SECTIONS[name]()


if __name__ == "__main__":
    main()
