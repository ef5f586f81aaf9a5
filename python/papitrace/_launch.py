"""Runs a program as the interpreter itself would, with a profiler in it and in its workers."""

from __future__ import annotations

import atexit
import builtins
import importlib.machinery
import multiprocessing.spawn
import os
import pkgutil
import runpy
import sys
import types
from typing import Any

from .profiler import Profiler

# The launcher's own main module must outlive its place in sys.modules.
_replaced_modules: list[types.ModuleType] = []


class _StartInWorker:
    """Travels with what multiprocessing sends to a new interpreter, and acts as it is unpickled."""

    def __init__(self, profiler: Profiler) -> None:
        self.profiler = profiler

    def __reduce__(self) -> tuple[Any, ...]:
        return profile_until_exit, (self.profiler,)


def profile_until_exit(profiler: Profiler) -> None:
    """Exit handlers run after the last thread has ended, and the first to register runs last."""
    usual = multiprocessing.spawn.get_preparation_data

    def with_profiler(name: str) -> dict[str, Any]:
        return {**usual(name), "papitrace": _StartInWorker(profiler)}

    setattr(multiprocessing.spawn, "get_preparation_data", with_profiler)
    atexit.register(profiler.stop)
    profiler.start()


def _run_file(path: str, main: types.ModuleType) -> None:
    compiled = path.endswith(".pyc")
    machinery = importlib.machinery
    kind = machinery.SourcelessFileLoader if compiled else machinery.SourceFileLoader
    loader = kind("__main__", path)
    vars(main).update(__file__=path, __cached__=None, __loader__=loader)
    if compiled:
        code: Any = loader.get_code("__main__")
    else:
        code = compile(loader.get_data(path), path, "exec", dont_inherit=True)
    exec(code, vars(main))


def run_as_main(target: str, is_module: bool) -> None:
    """runpy's public functions take the main module away when its last line has run. Pending tasks
    and exit handlers could then no longer pickle its functions."""
    main = types.ModuleType("__main__")
    vars(main).update(__builtins__=builtins)
    _replaced_modules.append(sys.modules["__main__"])
    sys.modules["__main__"] = main
    run_module = getattr(runpy, "_run_module_as_main")
    if is_module:
        run_module(target)
    elif pkgutil.get_importer(target) is not None:  # a folder or a zip file
        sys.path[0] = os.path.abspath(target)
        run_module("__main__", alter_argv=False)
    else:
        sys.path[0] = os.path.dirname(os.path.realpath(target))
        _run_file(os.path.abspath(target), main)
