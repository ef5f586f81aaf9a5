"""Runs a program as the interpreter itself would, with a profiler in it and in its workers."""

from __future__ import annotations

import atexit
import builtins
import importlib.machinery
import os
import pkgutil
import runpy
import sys
import types
from typing import Any

from .profiler import Profiler

# What the launcher runs on must outlive its place in sys.modules.
_replaced_modules: list[types.ModuleType] = []


SPAWN = "multiprocessing.spawn"

# A new interpreter runs this before it has its parent's sys.path.
START_IN_WORKER = """
import pickle, sys
sys.path.append(package_home)
try:
    from papitrace._launch import profile_until_exit
except ImportError as error:
    print("papitrace: a worker is not profiled:", error, file=sys.stderr)
else:
    profile_until_exit(pickle.loads(profiler))
"""
PACKAGE_HOME = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


class _WorkerProfiling:
    """Adds itself to what multiprocessing sends to a new interpreter, and acts as it is unpickled.

    It waits in sys.meta_path for the program's own import, which takes note of the main module.
    """

    def __init__(self, profiler: Profiler) -> None:
        self.profiler = profiler

    def __reduce__(self) -> tuple[Any, ...]:
        pickled = sys.modules["multiprocessing.reduction"].pickle.dumps(self.profiler)
        return exec, (START_IN_WORKER, {"package_home": PACKAGE_HOME, "profiler": pickled})

    def join(self, spawn: Any) -> None:
        usual = spawn.get_preparation_data
        spawn.get_preparation_data = lambda name: {**usual(name), "papitrace": self}

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path) if name == SPAWN else None
        if spec is not None:
            usual = spec.loader.exec_module

            def load(module: types.ModuleType) -> None:
                usual(module)
                if module.__name__ == SPAWN:
                    self.join(module)

            spec.loader.exec_module = load
        return spec


def profile_until_exit(profiler: Profiler) -> None:
    """Exit handlers run after the last thread has ended, and the first to register runs last."""
    if SPAWN in sys.modules:
        _WorkerProfiling(profiler).join(sys.modules[SPAWN])
    else:
        sys.meta_path.insert(0, _WorkerProfiling(profiler))
    atexit.register(profiler.stop)
    profiler.start()


def _has_namesake(package: str, folder: str) -> bool:
    spec = importlib.machinery.PathFinder.find_spec(package, [folder])
    loaded: str | None = getattr(sys.modules.get(package), "__file__", None)
    if not spec or not spec.origin or not loaded or package in ("__main__", "papitrace"):
        return False
    return os.path.realpath(spec.origin) != os.path.realpath(loaded)


def _enter_folder(folder: str) -> None:
    """The program's own modules win over namesakes that only papitrace has imported."""
    sys.path[0] = folder
    names = list(sys.modules)
    since_startup = names[names.index("site" if "site" in names else "__main__") + 1 :]
    for name in [n for n in since_startup if _has_namesake(n.partition(".")[0], folder)]:
        _replaced_modules.append(sys.modules.pop(name))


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
    for name in {"__main__", "__mp_main__"} & set(sys.modules):
        sys.modules[name] = main
    run_module = getattr(runpy, "_run_module_as_main")
    if is_module:
        run_module(target)
    elif pkgutil.get_importer(target) is not None:  # a folder or a zip file
        _enter_folder(os.path.abspath(target))
        run_module("__main__", alter_argv=False)
    else:
        _enter_folder(os.path.dirname(os.path.realpath(target)))
        _run_file(os.path.abspath(target), main)
