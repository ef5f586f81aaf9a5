"""One-sided communication and MPI-IO."""

import subprocess

import otf2
import pytest
from harness import BUILD, needs_mpi
from mpi_cases import run_case
from traces import kind_of

pytestmark = needs_mpi
PROGRAM = "mpi_rma_io.c"
EVERYONE = 2**32 - 1
DETAILS = ("remote", "bytes", "bytes_sent", "bytes_received", "bytes_request", "bytes_result")


def describe(event):
    numbers = [str(getattr(event, name)) for name in DETAILS if hasattr(event, name)]
    return " ".join([kind_of(event), *numbers])


def calls_with_events(trace, prefix):
    return [
        (visit.name[4:], *map(describe, visit.events))
        for visit in trace.timeline(0).visits
        if any(kind_of(event).startswith(prefix) for event in visit.events)
    ]


def test_one_sided_communication(run):
    outcome = run_case(run, PROGRAM, "one_sided")
    trace, done = outcome.trace, "RmaOpCompleteNonBlocking"
    fence_end = "RmaCollectiveEnd 0 0"
    epoch = [
        ("Win_post", "RmaGroupSync"),
        ("Win_start", "RmaGroupSync"),
        ("Accumulate", "RmaAtomic 1 16 0"),
        ("Win_complete", done, "RmaGroupSync"),
    ]
    assert calls_with_events(trace, "Rma") == [
        ("Win_allocate", "RmaWinCreate"),
        ("Win_fence", "RmaCollectiveBegin", fence_end),
        ("Put", "RmaPut 1 12"),
        ("Get", "RmaGet 1 8"),
        ("Win_fence", "RmaCollectiveBegin", done, done, fence_end),
        *(*epoch, ("Win_test", "RmaGroupSync")),
        *(*epoch, ("Win_wait", "RmaGroupSync")),
        ("Win_lock", "RmaRequestLock 1"),
        ("Fetch_and_op", "RmaAtomic 1 4 4"),
        ("Win_flush", done),
        ("Compare_and_swap", "RmaAtomic 1 8 4"),
        ("Win_unlock", done, "RmaReleaseLock 1"),
        ("Win_lock_all", f"RmaRequestLock {EVERYONE}"),
        ("Rput", "RmaPut 1 20"),
        ("Wait", done),
        ("Get_accumulate", "RmaAtomic 1 0 24"),
        ("Win_flush_local_all", done),
        ("Win_sync", "RmaSync 0"),
        ("Win_unlock_all", f"RmaReleaseLock {EVERYONE}"),
        ("Win_free", "RmaWinDestroy"),
        ("Win_allocate_shared", "RmaWinCreate"),
        ("Win_free", "RmaWinDestroy"),
    ]
    begun = [(loc, e.matching_id) for loc, e in trace.of_kind("RmaPut", "RmaGet", "RmaAtomic")]
    assert len(set(begun)) == len(begun)
    assert set(begun) == {(loc, e.matching_id) for loc, e in trace.of_kind(done)}
    assert [window.name for window in trace.definitions.rma_wins] == ["halo", ""]
    assert outcome.warnings == []


def io_implementations():
    """Open MPI has two, and ROMIO calls MPI's public functions itself."""
    version = subprocess.run(f"{BUILD.mpiexec} --version", shell=True, capture_output=True)
    return ["ompio", "^ompio"] if b"Open" in version.stdout else ["its own"]


@pytest.mark.parametrize("implementation", io_implementations())
def test_files(run, implementation):
    outcome = run_case(run, PROGRAM, "files", env={"OMPI_MCA_io": implementation})
    trace = outcome.trace
    assert calls_with_events(trace, "Io") == [
        ("File_open", "IoCreateHandle"),
        ("File_write_at", "IoOperationBegin 4", "IoOperationComplete 4"),
        ("File_write_at_all", "IoOperationBegin 8", "IoOperationComplete 8"),
        ("File_iwrite_at", "IoOperationBegin 12", "IoOperationIssued"),
        ("Wait", "IoOperationComplete 12"),
        ("File_write_at_all_begin", "IoOperationBegin 16", "IoOperationIssued"),
        ("File_write_at_all_end", "IoOperationComplete 16"),
        ("File_sync", "IoOperationBegin 0", "IoOperationComplete 0"),
        ("File_seek", "IoSeek"),
        ("File_read", "IoOperationBegin 40", "IoOperationComplete 8"),
        ("File_close", "IoDestroyHandle"),
        ("File_open", "IoCreateHandle"),
        ("File_close", "IoDestroyHandle"),
        ("File_delete", "IoDeleteFile"),
    ]
    assert "(" not in trace.shape()
    opened = [event for _, event in trace.of_kind("IoCreateHandle")]
    assert opened[0].mode == otf2.IoAccessMode.READ_WRITE
    assert opened[0].handle is opened[1].handle
    names = sorted(handle.file.name for handle in trace.definitions.io_handles)
    assert names == [str(run.directory / f"{name}.dat") for name in ("one", "shared", "zero")]
    assert (outcome.warnings, trace.complete) == ([], True)
