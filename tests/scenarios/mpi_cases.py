"""Runs the scenarios of tests/programs/mpi_*.c, and reads what they state about themselves."""

from collections import Counter

from traces import Message


def run_case(run, program, case, ranks=2, **options):
    return run(run.compiler.mpi(program, "mpi_cases.c"), case, ranks=ranks, **options)


def facts(run, kind):
    lines = [line for path in sorted(run.directory.glob("facts-*")) for line in path.open()]
    return [line.split()[1:] for line in lines if line.split()[0] == kind]


def assert_messages_as_delivered(run, outcome):
    delivered = Counter(Message(*map(int, fields)) for fields in facts(run, "message"))
    assert delivered
    assert Counter(outcome.trace.messages) == delivered
    assert outcome.warnings == []
    assert outcome.trace.complete
