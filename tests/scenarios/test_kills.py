"""Kills a threaded MPI job at random moments, and compares with what it had confirmed.

KILLS sets how often; make stress asks for 1,000.
test_points.py covers the moments that are too short for chance.
"""

import os
import random
import shutil
import signal
import struct
import time

import pytest
from harness import BUILD, needs_mpi, uninstrumented, wait_until

pytestmark = [needs_mpi, uninstrumented]
STEPS = 400000
ROWS = struct.Struct("8q")


def confirmed(run):
    numbers = ROWS.unpack((run.directory / "confirmed").read_bytes())
    return numbers[:4], numbers[4:]


@pytest.mark.parametrize(
    "seed", range(int(os.environ.get("KILLS", "36" if os.environ.get("SLOW_TESTS") else "9")))
)
def test_nothing_confirmed_is_lost(run, compiler, seed):
    choices = random.Random(seed)
    (run.directory / "confirmed").write_bytes(bytes(ROWS.size))
    job = run.start(compiler.mpi("victim.c"), STEPS, ranks=2)

    # A third of the kills wait for the last call, and so fall into the writing of the archive.
    progress = 2 * STEPS if seed % 3 == 0 else choices.randrange(2 * STEPS)

    def is_due():
        return job.poll() is not None or all(r[0] and r[1] >= progress for r in confirmed(run))

    wait_until(is_due, pause=0.0005)
    # This only scatters the kills. Any moment must do.
    time.sleep(choices.uniform(0, 0.06 if seed % 3 == 0 else 0.002))
    pids = [pid for pid, *_ in choices.sample(confirmed(run), 2)]
    # Killing process 0 would kill the test runner's own process group.
    assert all(pids), f"a rank never started: {run.wait(job, status=None).stderr}"
    for pid in pids:
        try:
            os.kill(pid, signal.SIGKILL)
        except ProcessLookupError:
            pass
    run.wait(job, status=None)

    assert [line for line in run.finish().warnings if "cut short" not in line] == []
    reader = compiler.build("victim_reader.c", libraries=tuple(BUILD.otf2.split()))
    for rank, (_, *calls, messages) in enumerate(confirmed(run)):
        for thread in (0, 1):
            location = 2 * thread + rank
            if calls[thread] == 0:
                continue
            found, arrived = map(
                int, run(reader, run.folder / "traces.otf2", location).stdout.split()
            )
            assert calls[thread] <= found <= calls[thread] + 1
            assert thread == 1 or messages <= arrived <= messages + 1
    shutil.rmtree(run.folder)
