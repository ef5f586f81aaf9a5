"""python_calls.py regions | profiler: prints nanoseconds for a floor and for papitrace."""

from __future__ import annotations

import cProfile
import importlib
import sys
import time
from typing import Any, Callable

papitrace: Any = importlib.import_module("papitrace")
SLICES, COUNT = 20, 20000


def empty(name: str) -> None:
    pass


def pairs(begin: Callable[[str], None], end: Callable[[str], None]) -> float:
    started = time.perf_counter_ns()
    for _ in range(COUNT):
        begin("solver_iteration")
        end("solver_iteration")
    return (time.perf_counter_ns() - started) / COUNT


def one_slice() -> tuple[float, float]:
    if sys.argv[1] == "regions":
        return pairs(empty, empty), pairs(papitrace.region_begin, papitrace.region_end)
    with cProfile.Profile():
        floor = pairs(empty, empty) / 2
    with papitrace.Profiler():
        return floor, pairs(empty, empty) / 2


one_slice()
print(*(sum(side) / SLICES for side in zip(*(one_slice() for _ in range(SLICES)))))
