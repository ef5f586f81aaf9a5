"""MPI jobs past their budget: one gap for all ranks, every message paired, exact totals."""

import shutil
from collections import Counter

import pytest
from harness import SOURCE, TOOL, needs_mpi, slow
from profiles import GAP_NOTICE, TIGHT, calls_of, gap_of, report_of, tree_of
from traces import Trace

pytestmark = needs_mpi
STEPS = 5000


def seeds(quick, all_of_them):
    return [*range(quick), *(pytest.param(n, marks=slow) for n in range(quick, all_of_them))]


def traffic(run, seed, steps=STEPS, kill_at=-1, ranks=2, **options):
    status = 0 if kill_at < 0 else None
    program = run.compiler.mpi("mpi_traffic.c")
    return run(program, seed, steps, kill_at, ranks=ranks, status=status, **options)


def assert_pairs_on_both_sides(trace, ranks):
    """Loading the trace has checked that every message and collective has its partners."""
    (gap,) = {gap_of(trace.timeline(rank)) for rank in range(ranks)}
    ends = ("MpiRecv", "MpiIrecv", "MpiRequestCancelled", "NonBlockingCollectiveComplete")
    for kind in (*ends, "MpiCollectiveEnd", "RmaCollectiveEnd"):
        times = [event.time for _, event in trace.of_kind(kind)]
        assert min(times) <= gap[0] < gap[1] <= max(times), kind
    fences = Counter((at, event.time <= gap[0]) for at, event in trace.of_kind("RmaCollectiveEnd"))
    for is_in_head in (True, False):
        assert len({count for (_, side), count in fences.items() if side == is_in_head}) == 1


@pytest.mark.parametrize("seed", seeds(2, 16))
def test_the_totals_are_those_of_a_run_without_a_budget(run, seed):
    ranks = 3 if seed % 4 == 3 else 2
    traffic(run, seed, ranks=ranks, OUTPUT="whole")
    outcome = traffic(run, seed, ranks=ranks, **TIGHT)
    outcome.warning(GAP_NOTICE)
    assert_pairs_on_both_sides(outcome.trace, ranks)
    whole, capped = report_of(run, folder="whole"), report_of(run)
    assert tree_of(capped) == tree_of(whole)
    for key in ("messages", "bytes", "traffic"):
        assert capped[key] == whole[key]
    by_kind = Counter()
    for row in capped["message_sizes"]:
        by_kind[row["kind"]] += row["bytes"]
        assert (
            row["count"] * (row["below_bytes"] // 2)
            <= row["bytes"]
            < row["count"] * row["below_bytes"]
        )
    assert by_kind["sent"] == by_kind["received"] == whole["bytes"]
    assert not [line for line in capped["notes"] if "no partner" in line]


@pytest.mark.parametrize("seed", seeds(2, 16))
def test_a_killed_job_with_a_gap_has_no_message_without_its_partner(run, seed):
    ranks = 3 if seed % 4 == 3 else 2
    traffic(run, seed, kill_at=STEPS - 1 - seed, ranks=ranks, **TIGHT)
    outcome = run.finish("--jobs", 1 + seed % 3)
    assert len(outcome.warnings) == 1
    assert_pairs_on_both_sides(outcome.trace, ranks)


@pytest.mark.parametrize("seed", seeds(2, 8))
def test_finish_leaves_out_the_last_messages_of_a_killed_job(run, seed):
    traffic(run, seed, kill_at=400 + seed)
    run.finish("-o", "all")
    with pytest.raises(AssertionError):
        Trace(run.directory / "all")
    trace = run.finish("--matched").trace
    everything = Trace(run.directory / "all", partial=True)
    assert trace.shape(0) == everything.shape(0)
    assert len(trace.messages) >= len(everything.of_kind("MpiRecv", "MpiIrecv")) * 0.6


def test_matched_works_on_the_journals_of_version_1(run):
    shutil.copytree(SOURCE / "tests/fixtures/journal-v1/ring", run.folder)
    run.finish("-o", "all")
    everything = Counter(Trace(run.directory / "all").messages)
    assert Counter(run.finish("--matched").trace.messages) == everything != {}


def test_matched_is_not_for_snapshots(run):
    assert "has ended" in run.finish("--matched", "--snapshot", "-o", "copy", status=2).stderr


def test_a_rank_that_records_more_does_not_look_idle(run):
    script = "mpi_init begin work rank 1 { pairs tiny 200000 } sleep 300 end work barrier "
    run.script(script + "rank 0 { pairs tiny 200000 } mpi_finalize", ranks=2, **TIGHT)
    report = report_of(run)
    (work,) = [region for region in report["regions"] if region["name"] == "work"]
    assert work["per_rank"]["inclusive_seconds"]["min"] >= 0.3 < report["seconds"]
    assert calls_of(report)["MPI_Barrier"] == 2 and not Trace(run.folder).visits("MPI_Barrier")
    assert calls_of(report_of(run, "--ranks", "1"))["tiny"] == 200000


def test_efficiencies_and_shape_agree_with_the_timeline(run):
    traffic(run, 0, steps=300, MODE="profile")
    profile, timeline = report_of(run), report_of(run, "--from", "0")
    for key in ("regions", "efficiency", "traffic", "waits"):
        assert profile[key] == timeline[key]
    in_mpi = sum(r["inclusive_seconds"] for r in profile["regions"] if r["name"].startswith("MPI_"))
    assert sum(sum(rank["mpi_seconds"]) for rank in profile["shape"]["ranks"]) == pytest.approx(
        in_mpi
    )
    assert "Sent, by size" in run(TOOL, "report", run.folder).stdout


def test_waits_say_what_share_of_the_run_they_cover(run):
    script = "mpi_init pairs tiny 100000 barrier rank 0 { sleep 300 } barrier mpi_finalize"
    run.script(script, ranks=2, **TIGHT)
    (heading,) = [
        line for line in run(TOOL, "report", run.folder).lines if line.startswith("Waiting")
    ]
    assert heading.endswith("% of the run that the timeline covers")
