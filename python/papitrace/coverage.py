"""Counts how often each function and line runs."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections import Counter, defaultdict
from fnmatch import fnmatchcase
from types import FrameType
from typing import Any

from ._regions import Scope
from ._workers import renew_lock_in_children
from .profiler import OWN_FOLDER, Globs, as_list

FORMAT = 1


class Coverage(Scope):
    """Counts in this thread, and those started later, between start() and stop().

    `lines[file][number]` and `functions[file]["name:first line"]` hold the counts. Each resumption
    of a generator counts as a call.
    """

    _lock = threading.RLock()

    def __init__(self, include_files: Globs = "*", exclude_files: Globs = ()) -> None:
        self.lines: dict[str, Counter[int]] = defaultdict(Counter)
        self.functions: dict[str, Counter[str]] = defaultdict(Counter)
        self._includes = as_list(include_files)
        self._excludes = [*as_list(exclude_files), OWN_FOLDER + "*"]
        self._wanted: dict[str, bool] = {}
        self._earlier: list[Any] = []

    def _wants(self, file: str) -> bool:
        if file not in self._wanted:
            included, excluded = (
                any(fnmatchcase(form, g) for form in (file, os.path.basename(file)) for g in globs)
                for globs in (self._includes, self._excludes)
            )
            self._wanted[file] = included and not excluded
        return self._wanted[file]

    def _on_event(self, frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if not self._earlier or not self._wants(code.co_filename):
            return None
        with self._lock:
            if event == "line":
                self.lines[code.co_filename][frame.f_lineno] += 1
            elif event == "call":
                name = getattr(code, "co_qualname", code.co_name)
                self.functions[code.co_filename][f"{name}:{code.co_firstlineno}"] += 1
        return self._on_event

    def start(self) -> None:
        self._earlier.append(sys.gettrace())
        threading.settrace(self._on_event)
        sys.settrace(self._on_event)

    def stop(self) -> None:
        sys.settrace(self._earlier.pop())
        threading.settrace(sys.gettrace())  # type: ignore[arg-type]

    def __enter__(self) -> Coverage:
        caller = sys._getframe(1)
        self.start()
        caller.f_trace = self._on_event
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def merge(self, *others: Coverage) -> Coverage:
        """Adds the counts of other runs or ranks to these."""
        for other in others:
            self._add(other.as_dict())
        return self

    def as_dict(self) -> dict[str, Any]:
        files = {
            file: {"functions": dict(self.functions[file]), "lines": dict(self.lines[file])}
            for file in sorted({*self.lines, *self.functions})
        }
        return {"format": FORMAT, "files": files}

    def _add(self, data: dict[str, Any]) -> None:
        for file, counts in data["files"].items():
            self.functions[file].update(counts["functions"])
            self.lines[file].update({int(line): count for line, count in counts["lines"].items()})

    def __getstate__(self) -> dict[str, Any]:
        """Only the counts are pickled, which lets mpi4py gather them."""
        return self.as_dict()

    def __setstate__(self, data: dict[str, Any]) -> None:
        Coverage.__init__(self)
        self._add(data)

    def save(self, path: str | os.PathLike[str]) -> None:
        with open(path, "w", encoding="utf-8") as file:
            json.dump(self.as_dict(), file, indent=1)

    @classmethod
    def load(cls, *paths: str | os.PathLike[str]) -> Coverage:
        """The sum of the saved results."""
        total = cls()
        for path in paths:
            with open(path, encoding="utf-8-sig") as file:
                try:
                    data = json.load(file)
                    if data["format"] != FORMAT:
                        raise ValueError(f"format {data['format']}")
                    total._add(data)
                except (ValueError, KeyError, TypeError, AttributeError) as error:
                    raise ValueError(
                        f"{path} is not coverage that papitrace saved: {error}"
                    ) from None
        return total


renew_lock_in_children(Coverage)
