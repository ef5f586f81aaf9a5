"""Regions with a known number of page faults: the one counter whose right value is exact."""

from harness import BUILD, skip_under_sanitizer

FAULTS = "perf::PAGE-FAULTS"

# An emulator has stray faults of its own, mostly while it translates the code of the first visits.
# They only ever add, so the least count of several visits is the program's. Huge pages hide them,
# so a test that compares a single visit fails only on some machines: use least().
VISITS = 5 if BUILD.emulator else 1

# For papi_high_level.c, whose first round takes the faults of lazy binding and of the new names.
ROUNDS = 1 + VISITS


def least(counts):
    """The program's own count, from those of VISITS visits that did the same."""
    assert len(counts) == VISITS
    return min(counts)


def touch(name, pages):
    return f"repeat {VISITS} {{ touch {name} {pages} }}"


def touched(name):
    """What touch() adds to a trace's shape."""
    return " ".join([name] * VISITS)


def faults_in(trace, name, counter=FAULTS):
    """The count for each touch() of this name."""
    counts = [visit.count(counter) for visit in trace.visits(name)]
    return [least(counts[first : first + VISITS]) for first in range(0, len(counts), VISITS)]


TOUCH = f"{touch('fresh', 1000)} {touch('none', 0)}"


def assert_exact_faults(trace, locations, counter=FAULTS):
    skip_under_sanitizer()
    assert faults_in(trace, "fresh", counter) == [1000] * locations
    assert faults_in(trace, "none", counter) == [0] * locations
