"""Regions with a known number of page faults: the one counter whose right value is exact."""

from harness import BUILD, skip_under_sanitizer

FAULTS = "perf::PAGE-FAULTS"

# An emulator has faults of its own until it has translated the code that a visit runs, which takes
# two visits. They only ever add, so the least count of several visits is the program's.
VISITS = 5 if BUILD.emulator else 1


def touch(name, pages):
    return f"repeat {VISITS} {{ touch {name} {pages} }}"


def touched(name):
    """What touch() adds to a trace's shape."""
    return " ".join([name] * VISITS)


def faults_in(trace, name, counter=FAULTS):
    """The count for each touch() of this name."""
    counts = [visit.count(counter) for visit in trace.visits(name)]
    return [min(counts[first : first + VISITS]) for first in range(0, len(counts), VISITS)]


TOUCH = f"{touch('fresh', 1000)} {touch('none', 0)}"


def assert_exact_faults(trace, locations, counter=FAULTS):
    skip_under_sanitizer()
    assert faults_in(trace, "fresh", counter) == [1000] * locations
    assert faults_in(trace, "none", counter) == [0] * locations
