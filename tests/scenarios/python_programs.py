"""Runs Python code in the interpreter that the package was built for."""

import textwrap
from pathlib import Path

import pytest
from harness import BUILD

needs_python = pytest.mark.skipif(not BUILD.python, reason="the Python package was not built")
PACKAGE_PATH = {"PYTHONPATH": Path(BUILD.build) / "stage", "PYTHONDONTWRITEBYTECODE": "1"}


def python(run, code, prelude="import papitrace as pt\n", env=(), **options):
    (run.directory / "app.py").write_text(prelude + textwrap.dedent(code))
    return run(BUILD.python, "app.py", env={**PACKAGE_PATH, **dict(env)}, **options)


def shape(trace, **location):
    return trace.shape(**location).replace("__main__:", "")
