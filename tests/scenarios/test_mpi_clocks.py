"""Ranks on hosts whose clocks are far apart, made with time and host name namespaces."""

import re
import subprocess

from harness import needs_mpi

pytestmark = needs_mpi
ROUNDING_NS = 2


def test_hosts_are_synchronised(run, on_own_host):
    ring = " ".join(
        f"rank {r} {{ send {(r + 1) % 4} 8 }} rank {(r + 1) % 4} {{ recv {r} }}" for r in range(4)
    )
    script = f"mpi_init repeat 10 {{ {ring} }} barrier begin nap sleep 300 end nap mpi_finalize"
    outcome = run(*on_own_host, *run.script_command(script), ranks=4, CLOCK="monotonic")
    trace = outcome.trace

    assert len(trace.messages) == 40
    assert trace.clock.trace_length < outcome.seconds * trace.clock.timer_resolution
    nodes = [group.system_tree_parent.name for group in trace.definitions.location_groups]
    assert nodes == ["host0", "host1", "host2", "host0"]
    offsets = subprocess.run(["otf2-print", "-C", trace.anchor], capture_output=True, text=True)
    found = re.findall(r"CLOCK_OFFSET +(\d) .*Offset: ([-+]\d+)", offsets.stdout)
    errors = [abs(int(offset) + int(rank) % 3 * 50_000 * 10**9) for rank, offset in found]
    stated = int(trace.facts["PAPITRACE::CLOCK_ERROR_NS"])
    assert len(errors) == 8 and max(errors) <= stated + ROUNDING_NS
    assert stated < outcome.seconds * 1e9
    for nap in trace.visits("nap"):
        assert 0.299 - 2e-9 * stated < trace.seconds(nap) < outcome.seconds
