"""One archive from many ranks."""

import re
import socket
import subprocess
import time
from collections import Counter

import otf2
import pytest
from harness import needs_mpi
from traces import Message, Trace, rank_of

pytestmark = needs_mpi


@pytest.mark.parametrize("ranks", [None, 2, 7])
def test_ranks_define_different_regions_in_different_orders(run, ranks):
    orders = [[f"own{r}", *"abc"[r % 3 :], *"abc"[: r % 3]] for r in range(ranks or 1)]
    blocks = [
        f"rank {rank} {{ {' '.join(f'pairs {name} 1' for name in order)} }}"
        for rank, order in enumerate(orders)
    ]
    outcome = run.script(f"mpi_init {' '.join(blocks)} mpi_finalize", ranks=ranks)
    assert len(outcome.said) == 1
    for rank, order in enumerate(orders):
        assert outcome.trace.shape(rank) == f"MPI_Init_thread {' '.join(order)} MPI_Finalize"
    names = [region.name for region in outcome.trace.definitions.regions]
    assert len(names) == len(set(names))


def test_regions_around_mpi(run):
    outcome = run.script(
        "begin main pairs early 1 mpi_init mpi_finalize end main pairs late 2", ranks=3
    )
    outcome.warning('"late"', "PAPITRACE_FINISH=later")
    assert outcome.lines == ["pairs -3"] * 3
    assert outcome.trace.shape(2) == "main(early MPI_Init_thread MPI_Finalize)"


def test_finalize_on_one_rank_only_stops_its_recording(run):
    script = "mpi_init rank 1 { begin a finalize } barrier mpi_finalize"
    trace = Trace(run.script(script, ranks=2).folder, partial=True)
    assert trace.shape(0) == "MPI_Init_thread MPI_Barrier MPI_Finalize"
    assert trace.shape(1) == "MPI_Init_thread a"
    assert not trace.complete


def test_a_notice_is_printed_once_for_the_job(run):
    outcome = run.script("mpi_init end ghost mpi_finalize", ranks=4, EVENTS="NO_SUCH_EVENT")
    assert len(outcome.warnings) == 2
    assert sorted(outcome.trace.notices) == sorted(outcome.warnings)


def test_what_readers_need_to_know(run):
    started = time.time()
    trace = run.script("mpi_init thread { pairs t 1 } mpi_finalize", ranks=3).trace
    definitions = trace.definitions
    assert trace.facts["Creator"].startswith("papitrace ")
    assert trace.facts["Machine name"] == socket.gethostname()
    assert trace.facts["Description"].endswith("script mpi_init thread { pairs t 1 } mpi_finalize")
    assert trace.complete
    assert started - 1 < trace.clock.realtime_timestamp / 1e9 < time.time()

    machine, node = definitions.system_tree_nodes
    assert (machine.class_name, node.class_name, node.parent) == ("machine", "node", machine)
    assert [(g.name, g.system_tree_parent) for g in definitions.location_groups] == [
        (f"MPI Rank {rank}", node) for rank in range(3)
    ]
    assert [(loc._ref, rank_of(loc)) for loc in definitions.locations] == [
        (thread * 3 + rank, rank) for rank in range(3) for thread in range(2)
    ]
    assert trace.region("MPI_Finalize").paradigm == otf2.Paradigm.MPI

    offsets = subprocess.run(["otf2-print", "-C", trace.anchor], capture_output=True, text=True)
    assert len(re.findall("^CLOCK_OFFSET", offsets.stdout, re.M)) == 2 * 6


def test_send_and_receive(run):
    script = "mpi_init rank 0 { send 1 100 send 1 0 } rank 1 { recv 0 recv 0 } mpi_finalize"
    trace = run.script(script, ranks=2).trace
    assert trace.messages == [Message(0, 1, 7, 100), Message(0, 1, 7, 0)]
    assert trace.messages[0].comm.name == "MPI_COMM_WORLD"
    assert trace.region("MPI_Send").region_role == otf2.RegionRole.POINT2POINT


def test_the_stencil_shows_its_imbalance(run, compiler):
    clock = "perf::TASK-CLOCK"
    trace = run(compiler.mpi("../../examples/stencil.c"), ranks=4, EVENTS=clock).trace
    halos = [Message(r, r - 1, 0, 8192) for r in (1, 2, 3)]
    halos += [Message(r, r + 1, 1, 8192) for r in (0, 1, 2)]
    assert Counter(trace.messages) == {message: 40 for message in halos}

    collectives = Counter(
        (rank_of(location), event.collective_op, event.size_sent, event.size_received)
        for location, event in trace.of_kind("MpiCollectiveEnd")
    )
    assert collectives[0, otf2.CollectiveOp.BCAST, 32, 8] == 1
    assert collectives[3, otf2.CollectiveOp.BCAST, 0, 8] == 1
    assert collectives[1, otf2.CollectiveOp.ALLREDUCE, 32, 32] == 40

    work = [sum(v.count(clock) for v in trace.visits("compute", rank)) for rank in range(4)]
    assert max(work) == work[2]
    assert trace.region("compute").source_file.endswith("stencil.c")
