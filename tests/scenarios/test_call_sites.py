"""Every MPI call knows where it was called from."""

import pytest
from harness import PROGRAMS, TOOL, line_with, needs_libdw, needs_mpi
from profiles import report_of
from sampling import OPTIMISED

pytestmark = [needs_mpi, needs_libdw]
SOURCE = PROGRAMS / "sampled.c"


def sites_of(run, *options):
    return {(s["call"], s["line"]): s for s in report_of(run, *options)["call_sites"]}


@pytest.mark.parametrize("mode, barriers", [("trace", 5), ("profile", 30000)])
def test_calls_time_waiting_and_bytes_by_site(run, compiler, mode, barriers):
    program = compiler.mpi("sampled.c", flags=OPTIMISED)
    run(program, "mpi_ranks", 50, barriers, ranks=2, MODE=mode)
    sites = sites_of(run)
    assert sites["MPI_Barrier", line_with(SOURCE, "/* once */")]["calls"] == 2
    assert sites["MPI_Barrier", line_with(SOURCE, "/* often */")]["calls"] == 2 * barriers
    late = sites["MPI_Recv", line_with(SOURCE, "/* late */")]
    assert (late["function"], late["file"]) == ("exchange", str(SOURCE))
    assert (late["calls"], late["bytes"]) == (3, 2400)
    report = report_of(run)
    assert late["wait_seconds"] == pytest.approx(report["wait_seconds"]["late_sender"])
    for region in report["regions"]:
        seconds = sum(site["seconds"] for key, site in sites.items() if key[0] == region["name"])
        assert seconds == pytest.approx(region["inclusive_seconds"], abs=1e-6)
    assert {call for call, _ in sites_of(run, "--ranks=1")} & {"MPI_Send", "MPI_Recv"} == {
        "MPI_Send"
    }
    text = run(TOOL, "report", run.folder).stdout
    assert f"  MPI_Recv in exchange, sampled.c:{late['line']}\n" in text


def test_the_site_is_an_attribute_of_the_enter(run, compiler):
    trace = run(compiler.mpi("sampled.c", flags=OPTIMISED), "mpi_ranks", 0, 1, ranks=2).trace
    line = line_with(SOURCE, "/* late */")
    places = [visit.attributes["papitrace::call_site"] for visit in trace.visits("MPI_Recv")]
    assert places == [f"exchange\t{SOURCE}:{line}"] * 3


def test_without_debug_information_a_site_has_its_offset(run, compiler):
    run("strip", "--strip-debug", compiler.mpi("sampled.c", flags=OPTIMISED), "-o", "app")
    run("./app", "mpi_ranks", 0, 1, ranks=2)
    barriers = [s for s in report_of(run)["call_sites"] if s["call"] == "MPI_Barrier"]
    assert [(s["function"], s["file"][:6], s["line"]) for s in barriers] == [
        ("mpi_ranks", "app+0x", 0)
    ] * 2
