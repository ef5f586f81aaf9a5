"""Records Python calls as regions named MODULE:FUNCTION."""

from __future__ import annotations

import inspect
import os
import sys
import threading
from fnmatch import fnmatchcase
from types import CodeType, FrameType
from typing import Any, Iterable, overload

from . import _native
from ._regions import Function, Scope
from ._workers import renew_lock_in_children

OWN_FOLDER = os.path.dirname(__file__) + os.sep
MONITORING: Any = getattr(sys, "monitoring", None)
PYTHON_EVENTS = {
    **dict.fromkeys(("PY_START", "PY_RESUME", "PY_THROW"), _native.on_start),
    **dict.fromkeys(("PY_RETURN", "PY_YIELD", "PY_UNWIND"), _native.on_return),
}
C_EVENTS = {"CALL": _native.on_call, **dict.fromkeys(("C_RETURN", "C_RAISE"), _native.on_c_return)}
Globs = Iterable[str]


def as_list(globs: Globs) -> list[str]:
    return [globs] if isinstance(globs, str) else list(globs)


def record_arguments(code: CodeType, frame: FrameType) -> None:
    """Other objects show only their type, since their own methods could change the program."""
    stars = bool(code.co_flags & inspect.CO_VARARGS) + bool(code.co_flags & inspect.CO_VARKEYWORDS)
    values = frame.f_locals
    # Before Python 3.13 this is a copy that would keep the objects alive. A generator may hold it.
    is_ours = type(values) is dict and sys.getrefcount(values) <= 3
    for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + stars]:
        value = values.pop(name, None) if is_ours else values.get(name)
        if type(value) is int and -(2**63) <= value < 2**63:
            _native.parameter_int(name[:30], "", value)
        else:
            plain = type(value) in (str, float, bool, type(None))
            text = str(value) if plain else type(value).__name__
            _native.parameter_string(name[:30], text[:80].replace("\0", " "))


def other_profiler_runs() -> bool:
    """A hook written in Python is put back afterwards, which cProfile's cannot be."""
    if MONITORING is not None:
        return bool(MONITORING.get_tool(MONITORING.PROFILER_ID))
    hook: object = sys.getprofile()
    return hook is not None and not callable(hook)


class Profiler(Scope):
    """Profiles all threads between start() and stop(), in a with block, or in a decorated function.

    Filters are globs. A function must match each include list that is given, and no exclude list.
    While one profiler runs, starting another only keeps the first one running.
    """

    _lock = threading.RLock()
    _starts = 0
    _earlier_hook: Any = None
    _starting_thread = 0

    def __init__(
        self,
        *,
        include_functions: Globs = (),
        exclude_functions: Globs = (),
        include_modules: Globs = (),
        exclude_modules: Globs = (),
        include_files: Globs = (),
        exclude_files: Globs = (),
        max_depth: int = sys.maxsize,
        c_calls: bool = False,
        arguments: bool = False,
    ) -> None:
        if max_depth < 0:
            raise ValueError("max_depth must not be negative")
        self._includes = [as_list(g) for g in (include_functions, include_modules, include_files)]
        self._excludes = [as_list(g) for g in (exclude_functions, exclude_modules, exclude_files)]
        self._max_depth = max_depth
        self._c_calls = c_calls
        self._arguments = arguments

    def _decide(self, function: Any, frame: FrameType) -> int:
        if isinstance(function, CodeType):
            name = getattr(function, "co_qualname", function.co_name)
            module = str(frame.f_globals.get("__name__", ""))
            file, line = function.co_filename, function.co_firstlineno
        else:
            name, file, line = function.__qualname__, "", 0
            module = str(getattr(function, "__module__", None) or "builtins")
        if file.startswith(OWN_FOLDER) or module.startswith("papitrace."):
            return 0
        subjects = ((name, name.rpartition(".")[2]), (module,), (file, os.path.basename(file)))
        for forms, includes, excludes in zip(subjects, self._includes, self._excludes):
            wanted, unwanted = (
                any(fnmatchcase(form, glob) for form in forms for glob in globs)
                for globs in (includes, excludes)
            )
            if unwanted or (includes and not wanted):
                return 0
        return _native.define(f"{module}:{name}", file, line, True)

    def _install(self) -> None:
        if MONITORING is None:
            hook = sys.getprofile()
            Profiler._earlier_hook = None if hook is _native.profiler_hook_thread else hook
            Profiler._starting_thread = threading.get_ident()
            threading.setprofile(_native.profiler_hook_thread)
            _native.profiler_hook_thread()
            return
        events = {**PYTHON_EVENTS, **(C_EVENTS if self._c_calls else {})}
        for event, callback in events.items():
            code = getattr(MONITORING.events, event)
            MONITORING.register_callback(MONITORING.PROFILER_ID, code, callback)
        MONITORING.set_events(
            MONITORING.PROFILER_ID, sum(getattr(MONITORING.events, e) for e in events)
        )

    def start(self) -> None:
        with self._lock:
            if Profiler._starts == 0 and other_profiler_runs():
                raise _native.Error("another profiler is running; stop that one first")
            if Profiler._starts == 0 and MONITORING is not None:
                MONITORING.use_tool_id(MONITORING.PROFILER_ID, "papitrace")
            Profiler._starts += 1
            first = Profiler._starts == 1
        if first:
            on_entry = record_arguments if self._arguments else None
            _native.profiler_start(self._decide, on_entry, self._max_depth, self._c_calls)
            self._install()
        elif MONITORING is None:
            _native.profiler_hook_thread()

    def stop(self) -> None:
        if Profiler._starts == 0:
            raise _native.Error("the profiler is not running")
        Profiler._starts -= 1
        if Profiler._starts > 0:
            return
        _native.profiler_stop()
        if MONITORING is None:
            replaced = sys.getprofile() is not _native.profiler_hook_thread
            if replaced and threading.get_ident() == Profiler._starting_thread:
                print(
                    "papitrace: another profiler took over, so later calls are missing. Run one "
                    "profiler at a time",
                    file=sys.stderr,
                )
            sys.setprofile(Profiler._earlier_hook)
            threading.setprofile(None)
        else:
            MONITORING.set_events(MONITORING.PROFILER_ID, 0)
            MONITORING.free_tool_id(MONITORING.PROFILER_ID)

    def __enter__(self) -> Profiler:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()


renew_lock_in_children(Profiler)


class Pause(Scope):
    def __enter__(self) -> None:
        _native.profiler_pause(1)

    def __exit__(self, *exception: object) -> None:
        _native.profiler_pause(-1)


@overload
def profile(function: Function, /) -> Function:
    ...


@overload
def profile(**options: Any) -> Profiler:
    ...


def profile(function: Any = None, /, **options: Any) -> Any:
    """A Profiler with these options; as a decorator it may also stand without parentheses."""
    return Profiler(**options)(function) if function else Profiler(**options)


@overload
def noprofile(function: Function, /) -> Function:
    ...


@overload
def noprofile() -> Pause:
    ...


def noprofile(function: Any = None, /) -> Any:
    """Leaves the calls in a with block, or of a decorated function, out of the profile."""
    return Pause()(function) if function else Pause()
