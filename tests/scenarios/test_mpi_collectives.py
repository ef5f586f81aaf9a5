"""Collectives, with their roots and byte counts, and the communicators that they run on."""

import otf2
import pytest
from harness import needs_mpi
from mpi_cases import assert_messages_as_delivered, facts, run_case
from traces import Trace, kind_of, rank_of

pytestmark = needs_mpi
PROGRAM = "mpi_collectives.c"
NO_ROOT = 2**32 - 1

# Ints sent and received: by the root, which is rank 1, then by rank 2; and the same in place.
INTS = {
    "Barrier": ((0, 0), (0, 0), (0, 0), (0, 0)),
    "Bcast": ((8, 2), (0, 2), (8, 2), (0, 2)),
    "Scatter": ((8, 2), (0, 2), (6, 0), (0, 2)),
    "Scatterv": ((10, 2), (0, 3), (8, 0), (0, 3)),
    "Reduce": ((2, 8), (2, 0), (0, 6), (2, 0)),
    "Gather": ((2, 8), (2, 0), (0, 6), (2, 0)),
    "Gatherv": ((2, 10), (3, 0), (0, 8), (3, 0)),
    "Allreduce": ((8, 8), (8, 8), (6, 6), (6, 6)),
    "Allgather": ((8, 8), (8, 8), (6, 6), (6, 6)),
    "Allgatherv": ((8, 10), (12, 10), (6, 8), (9, 7)),
    "Alltoall": ((8, 8), (8, 8), (6, 6), (6, 6)),
    "Alltoallv": ((10, 10), (14, 14), (8, 8), (10, 10)),
    "Alltoallw": ((10, 10), (14, 14), (8, 8), (10, 10)),
    "Reduce_scatter": ((10, 8), (10, 12), (8, 6), (7, 9)),
    "Reduce_scatter_block": ((8, 8), (8, 8), (6, 6), (6, 6)),
    "Scan": ((6, 4), (4, 6), (4, 2), (2, 4)),
    "Exscan": ((4, 2), (2, 4), (4, 2), (2, 4)),
}
ROOTED = ("Bcast", "Scatter", "Scatterv", "Reduce", "Gather", "Gatherv")


def collective_ends(trace, rank):
    ends = trace.of_kind("MpiCollectiveEnd", "NonBlockingCollectiveComplete")
    return [event for location, event in ends if rank_of(location) == rank]


def world_ranks(comm):
    return [rank_of(member) for member in comm.group.members]


@pytest.mark.parametrize("case, column", [("separate", 0), ("in_place", 2)])
def test_roots_and_bytes(run, case, column):
    trace = run_case(run, PROGRAM, case, ranks=4).trace
    for rank in (1, 2):
        expected = [
            (
                getattr(otf2.CollectiveOp, name.upper()),
                1 if name in ROOTED else NO_ROOT,
                *(4 * ints for ints in row[column + rank - 1]),
            )
            for name, row in INTS.items()
            for _ in ("blocking", "non-blocking")
        ]
        ends = collective_ends(trace, rank)
        assert [(e.collective_op, e.root, e.size_sent, e.size_received) for e in ends] == expected

    (barrier,) = trace.visits("MPI_Barrier", rank=0)
    assert [(kind_of(event), event.time) for event in barrier.events] == [
        ("MpiCollectiveBegin", barrier.start),
        ("MpiCollectiveEnd", barrier.end),
    ]


def test_neighbourhoods_count_real_neighbours(run):
    trace = run_case(run, PROGRAM, "neighbors", ranks=4).trace
    for rank, size in ((0, 8), (1, 16)):
        ends = collective_ends(trace, rank)
        assert [(e.size_sent, e.size_received) for e in ends] == [(size, size)] * 30


def test_every_way_to_make_a_communicator(run):
    outcome = run_case(run, PROGRAM, "communicators", ranks=4)
    assert_messages_as_delivered(run, outcome)
    comms = list(outcome.trace.definitions.comms)
    everyone = [0, 1, 2, 3]
    whole = "MPI_COMM_WORLD dup dup dup_with_info idup node grid dist_graph".split()
    assert sorted((comm.name, world_ranks(comm)) for comm in comms) == sorted(
        [
            *((name, everyone) for name in whole),
            *(("MPI_COMM_SELF", []), ("alone", []), ("split", [2, 0]), ("split", [3, 1])),
            *(("create", [3, 0, 2]), ("create_group", [3, 0, 2]), ("graph", [0, 1])),
            *(("row", [0, 1]), ("row", [2, 3])),
        ]
    )
    assert {comm.parent.name for comm in comms if comm.name == "row"} == {"grid"}


def test_an_intercommunicator_is_one_communicator_over_both_groups(run):
    outcome = run_case(run, PROGRAM, "intercommunicators", ranks=4)
    assert_messages_as_delivered(run, outcome)
    members = {comm.name: world_ranks(comm) for comm in outcome.trace.definitions.comms}
    assert (members["inter"], members["merged"]) == ([2, 1, 0, 3], [3, 2, 1, 0])
    sizes = [
        [(e.size_sent, e.size_received) for e in collective_ends(outcome.trace, rank)[:2]]
        for rank in (0, 1, 3)
    ]
    assert sizes == [[(0, 0), (8, 8)], [(8, 0), (8, 8)], [(0, 8), (24, 24)]]
    for rank in range(4):
        roots = [end.root for end in collective_ends(outcome.trace, rank)[:5]]
        assert roots == [1, NO_ROOT, 2, 3, 2]


def test_communication_inside_finalize_is_traced(run):
    outcome = run_case(run, PROGRAM, "finalize_callback", ranks=4)
    assert_messages_as_delivered(run, outcome)
    assert outcome.trace.shape() == "MPI_Init MPI_Finalize(MPI_Sendrecv MPI_Barrier)"


def test_a_spawned_job_runs_unharmed(run):
    env = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
    run_case(run, PROGRAM, "spawn", ranks=1, env=env, ENABLE="off", status=None)
    if not facts(run, "met"):
        pytest.skip("this MPI cannot spawn here, even untraced")
    (run.directory / "facts-0").unlink()

    outcome = run_case(run, PROGRAM, "spawn", ranks=1, env=env)
    assert sorted(facts(run, "met")) == [["child"], ["parent"]]
    for trace in (outcome.trace, Trace(run.folder / "run-1")):
        assert "MPI_Sendrecv MPI_Intercomm_merge MPI_Barrier" in trace.shape()
        assert (trace.messages, trace.complete) == ([], False)
        assert "another job" in trace.notices[0]
