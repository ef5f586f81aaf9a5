"""What recording file I/O costs a loop of small calls, with the default counters."""

from __future__ import annotations

from measure import BUILD, TOOL, Round, compare, heading, run


def a_million(call: str) -> Round:
    command = (TOOL, "run", BUILD / "bench/file_calls", call, 1_000_000)
    return lambda: run(*command, env={"PAPITRACE_EVENTS": ""}).printed


def io() -> None:
    heading("File I/O under papitrace run")
    compare("A million fprintf", "the C library's own", a_million("fprintf"), 1.1)
    compare("A million 8-byte write", "the C library's own", a_million("write"), 1.1)
