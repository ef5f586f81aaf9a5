"""Runs the scenarios of tests/programs/mpi_*.c, and reads what they state about themselves."""

import functools
import os
import re
import subprocess
from collections import Counter

import pytest
from harness import BUILD
from traces import Message

MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
needs_memory = pytest.mark.skipif(MEMORY < 6 << 30, reason="this needs 6 GiB of memory")


@functools.cache
def declared_calls():
    """The functions of mpi.h, without their prefix."""
    command = [*BUILD.mpicc.split(), "-E", "-x", "c", "-"]
    header = subprocess.check_output(command, input="#include <mpi.h>", text=True)
    return set(re.findall(r"\bint\s+MPI_(\w+)\s*\(", header))


def run_case(run, program, case, ranks=2, flags=(), **options):
    return run(run.compiler.mpi(program, "mpi_cases.c", flags=flags), case, ranks=ranks, **options)


def facts(run, kind):
    lines = [line for path in sorted(run.directory.glob("facts-*")) for line in path.open()]
    return [line.split()[1:] for line in lines if line.split()[0] == kind]


def assert_messages_as_delivered(run, outcome):
    delivered = Counter(Message(*map(int, fields)) for fields in facts(run, "message"))
    assert delivered
    assert Counter(outcome.trace.messages) == delivered
    assert outcome.warnings == []
    assert outcome.trace.complete
