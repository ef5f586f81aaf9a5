"""Keeps the traces of multiprocessing's workers with their parent's."""

from __future__ import annotations

import os
import sys
import time

from . import _native

# Spawned workers learn from this which folder their parent uses if PAPITRACE_OUTPUT is unset.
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
