"""Records Python regions, PAPI counters and MPI calls into the same OTF2 trace as C and Fortran."""

from __future__ import annotations

import numbers
import os
from typing import TYPE_CHECKING

from . import _native, _workers
from ._native import Error, is_finalized, is_initialized, recording_enabled
from ._native import region_begin, region_end, region_init
from ._regions import region
from .config import config
from .coverage import Coverage
from .profiler import Profiler, noprofile, profile

if TYPE_CHECKING:
    from ._tables import Tables

__all__ = [
    "Coverage",
    "Error",
    "Profiler",
    "config",
    "disable_recording",
    "enable_recording",
    "finalize",
    "initialize",
    "is_finalized",
    "is_initialized",
    "load",
    "metric",
    "noprofile",
    "parameter",
    "profile",
    "recording_enabled",
    "region",
    "region_begin",
    "region_end",
    "region_enter",
    "region_init",
    "region_sample",
    "rewind_region_end",
    "rewind_region_enter",
]

region_enter = region_begin


def initialize() -> None:
    """Reads the settings now. After finalize(), starts a new trace."""
    _native.init()


def finalize() -> None:
    """Writes the trace, as the end of the program or MPI_Finalize otherwise would."""
    _native.finalize()


def enable_recording() -> None:
    _native.recording_enable()


def disable_recording() -> None:
    _native.recording_disable()


def rewind_region_enter(name: str) -> None:
    """Marks a point to which rewind_region_end may take this thread's trace back."""
    _native.rewind_begin(name)


def rewind_region_end(name: str, keep: bool) -> None:
    _native.rewind_end(name, "", keep)


def region_sample(name: str) -> None:
    """Reads the counters in the middle of an open region."""
    _native.region_sample(name)


def metric(name: str, value: float, unit: str = "") -> None:
    """Records a value of your own at this moment, as an integer or a double."""
    if isinstance(value, numbers.Integral):
        _native.metric_int(name, unit, int(value))
    else:
        _native.metric_double(name, unit, value)


def parameter(name: str, value: object) -> None:
    """Describes this visit to the innermost region, with an integer or else a text."""
    if isinstance(value, numbers.Integral) and -(2**63) <= int(value) < 2**63:
        _native.parameter_int(name, "", int(value))
    else:
        _native.parameter_string(name, str(value))


def load(
    trace: str | os.PathLike[str],
    ranks: str | None = None,
    start: float | None = None,
    end: float | None = None,
) -> Tables:
    """A trace's `paths`, `visits`, `messages` and `waits` as pandas DataFrames.

    `ranks` is a list such as "0-3,8", and `start` and `end` are seconds into the trace.
    """
    # A traced program is spared the modules that only this needs.
    from ._tables import Tables

    return Tables(trace, {"--ranks": ranks, "--from": start, "--to": end})


_workers.join_family()
_native.attach_mpi()
