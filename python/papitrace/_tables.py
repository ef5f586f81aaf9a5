"""Reads a trace into pandas, through the tables of papitrace export."""

from __future__ import annotations

import csv
import functools
import importlib
import os
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import Any

from ._native import Error

TEXT_COLUMNS = ("region", "path", "call", "communicator", "kind", "pattern")
WHOLE_COLUMNS = ("for_rank", "for_thread")

# The apostrophe that the command puts before a text that a spreadsheet would run.
FORMULA_GUARD = r"^'(?='* *[=+\-@])"


def _command() -> str:
    """The one that was built or installed with this package comes before any other."""
    above = list(Path(__file__).absolute().parents)[2:6]
    folders = [str(top / "tools") for top in above[:1]] + [str(top / "bin") for top in above[1:]]
    found = shutil.which("papitrace", path=os.pathsep.join([*folders, *os.get_exec_path()]))
    if not found:
        raise Error("papitrace.load needs the papitrace command. Add its folder to PATH")
    return found


class Tables:
    """A trace's tables as DataFrames. Each is read when it is first used."""

    def __init__(self, trace: str | os.PathLike[str], selection: dict[str, object]) -> None:
        if not os.path.exists(trace):
            raise FileNotFoundError(f"there is no trace at {os.fspath(trace)}")
        options = [f"{option}={value}" for option, value in selection.items() if value is not None]
        self._arguments = [*options, os.path.abspath(trace)]

    def __getitem__(self, table: str) -> Any:
        if table not in ("paths", "visits", "messages", "waits"):
            raise KeyError(f"{table}: the tables are paths, visits, messages and waits")
        return getattr(self, table)

    @functools.cached_property
    def paths(self) -> Any:
        return self._read("paths")

    @functools.cached_property
    def visits(self) -> Any:
        return self._read("visits")

    @functools.cached_property
    def messages(self) -> Any:
        return self._read("messages")

    @functools.cached_property
    def waits(self) -> Any:
        return self._read("waits")

    def _read(self, table: str) -> Any:
        pandas = importlib.import_module("pandas")
        command = [_command(), "export", "--format=csv", f"--table={table}", *self._arguments]
        with tempfile.TemporaryFile("w+", encoding="utf-8") as file:
            done = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, text=True)
            if done.returncode != 0:
                raise Error(done.stderr.strip())
            for note in done.stderr.splitlines():
                warnings.warn(note, stacklevel=4)
            file.seek(0)
            names = next(csv.reader(file))
            texts = [n for n in names if n in TEXT_COLUMNS or n.startswith("text_parameter_")]
            wholes = [n for n in names if n in WHOLE_COLUMNS or n.startswith("parameter_")]
            file.seek(0)
            frame = pandas.read_csv(
                file, dtype=dict.fromkeys(texts + wholes, str), keep_default_na=False, na_values=""
            )
        for name in texts:
            frame[name] = frame[name].str.replace(FORMULA_GUARD, "", regex=True)
        for name in wholes:
            numbers = [int(cell) if isinstance(cell, str) else None for cell in frame[name]]
            fits = all(number is None or number < 2**63 for number in numbers)
            frame[name] = pandas.array(numbers, dtype="Int64" if fits else "UInt64")
        return frame
