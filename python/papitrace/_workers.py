"""Keeps the traces of multiprocessing's workers with their parent's."""

from __future__ import annotations

import os
import sys
import threading
import time

from . import _native

# Spawned workers learn from this which folder their parent uses if PAPITRACE_OUTPUT is unset,
# and so from which directory a relative one counts.
FAMILY_FOLDER = "_PAPITRACE_FAMILY_FOLDER"


def is_worker() -> bool:
    """True also while a spawned worker, or a fork server, is still importing the main module."""
    process = sys.modules.get("multiprocessing.process")
    return process is not None and (
        process.parent_process() is not None or hasattr(process.current_process(), "_inheriting")
    )


def join_family(program: str = "") -> None:
    if not is_worker() or FAMILY_FOLDER not in os.environ:
        program = program or getattr(sys, "argv", [""])[0]
        name = os.path.splitext(os.path.basename(program))[0].lstrip("-")
        folder = f"papitrace-{name if len(name) > 1 else 'python'}-{time.strftime('%Y%m%d-%H%M%S')}"
        os.environ[FAMILY_FOLDER] = os.path.abspath(folder)
    _native.join_family(os.environ[FAMILY_FOLDER], "", is_worker())


def anchor_here() -> None:
    """From now on a relative output folder counts from the present directory."""
    if not is_worker():
        folder = os.path.basename(os.environ.get(FAMILY_FOLDER, "papitrace-python"))
        os.environ[FAMILY_FOLDER] = os.path.abspath(folder)
        _native.join_family(os.environ[FAMILY_FOLDER], "", False)


def renew_lock_in_children(owner: type) -> None:
    """The thread that holds the class's `_lock` does not exist in a forked child."""
    os.register_at_fork(after_in_child=lambda: setattr(owner, "_lock", threading.RLock()))
