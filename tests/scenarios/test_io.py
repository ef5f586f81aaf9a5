"""POSIX and stdio calls under papitrace run, as the archive and the report give them."""

import json
import shutil
import signal
from pathlib import Path

import otf2
import pytest
from harness import BUILD, STATIC_LINK, TOOL, listing, needs_mpi, needs_static
from traces import Trace, anchor_facts, kind_of

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
BUILDS = {
    "plain": ("-O0", "-U_FORTIFY_SOURCE"),
    "fortified": ("-O1", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64"),
}
each_build = pytest.mark.parametrize("build", BUILDS)


def traced(run, *words, build="plain", **options):
    program = run.compiler.build("file_io.c", flags=BUILDS[build], libraries=())
    return run(TOOL, "run", program, *words, **options)


def files_in(run, *options):
    """The report's files by their names in the test's folder, or else by their paths."""
    report = json.loads(run(TOOL, "report", "--format", "json", *options, run.folder).stdout)
    return {f["path"].replace(f"{run.directory}/", ""): f for f in report["files"]}


def bytes_in(files):
    return {name: (file["bytes_read"], file["bytes_written"]) for name, file in files.items()}


def size_of(run, name):
    return (run.directory / name).stat().st_size


def calls_in(trace):
    """Each call with the bytes that it moved, or the position that it sought."""

    def figures(visit):
        fields = {"IoOperationComplete": "bytes_result", "IoSeek": "offset_result"}
        return [str(getattr(e, fields[kind_of(e)])) for e in visit.events if kind_of(e) in fields]

    return ", ".join(" ".join([v.name, *figures(v)]) for v in trace.timeline().visits)


@each_build
def test_posix_calls(run, build):
    trace = traced(run, "posix", build=build, EVENTS="").trace
    assert calls_in(trace) == (
        "open, write 100, pwrite 20, lseek 115, writev 7, pwritev 3, dprintf 2, fsync 0, "
        "fdatasync 0, close, openat, read 10, pread 24, readv 7, preadv 3, close"
    )
    created, reopened = (event for _, event in trace.of_kind("IoCreateHandle"))
    assert (created.mode, reopened.mode) == (
        otf2.IoAccessMode.READ_WRITE,
        otf2.IoAccessMode.READ_ONLY,
    )
    assert created.creation_flags == otf2.IoCreationFlag.CREATE | otf2.IoCreationFlag.TRUNCATE
    assert created.handle.file.name == str(run.directory / "data")
    assert created.handle.io_paradigm.identification == "POSIX"
    assert trace.visits("pread")[0].events[0].bytes_request == 50
    data = files_in(run)["data"]
    counts = [data[key] for key in ("opens", "closes", "reads", "writes", "seeks", "flushes")]
    assert (counts, data["bytes_read"], data["bytes_written"]) == ([2, 2, 4, 5, 1, 2], 44, 132)
    assert data["seconds"] == pytest.approx(sum(map(trace.seconds, trace.timeline().visits)))


@each_build
def test_stdio_calls(run, build):
    trace = traced(run, "stdio", build=build).trace
    assert calls_in(trace) == (
        "fopen, fprintf 9, fwrite 10, fputs 5, fputc 1, fflush 0, fclose, freopen, fscanf 2, "
        "fgets 7, getline 10, fgetc 1, fseek 20, fread 5, fclose"
    )
    assert {h.io_paradigm.identification for h in trace.definitions.io_handles} == {"ISOC"}


def test_small_calls_are_folded_and_still_exact(run):
    outcome = traced(run, "loops", 100_000)
    assert len(outcome.trace.events) < 10_000
    large = [v for v in outcome.trace.visits("write") if v.events[1].bytes_result == 1 << 16]
    assert len(large) == 1
    files, text = files_in(run), size_of(run, "text")
    assert bytes_in(files) == {"text": (text, text), "data": (0, size_of(run, "data"))}
    assert [files["data"][key] for key in ("writes", "seeks")] == [100_001, 100_000]
    assert [files["text"][key] for key in ("writes", "reads")] == [100_000, 100_000]
    assert files["data"]["sizes"] == [
        {"operation": "write", "below_bytes": 16, "calls": 100_000, "bytes": 800_000},
        {"operation": "write", "below_bytes": 1 << 17, "calls": 1, "bytes": 1 << 16},
    ]
    singly = sum(map(outcome.trace.seconds, outcome.trace.visits("write")))
    assert singly < files["data"]["seconds"] < outcome.seconds
    (line,) = [s for s in run(TOOL, "report", run.folder).lines if s.endswith("/data")]
    assert line.split()[2:-1] == "0 B 845 KiB 100001 8 B".split()


def test_a_kill_loses_no_call(run):
    traced(run, "loops", 10_000, "die", status=-signal.SIGKILL)
    run.finish()
    Trace(run.folder)
    files = files_in(run)
    assert files["data"]["bytes_written"] == size_of(run, "data")
    assert files["text"]["reads"] == 10_000


@pytest.mark.parametrize("is_killed", [False, True])
def test_totals_are_exact_past_the_budget(run, is_killed):
    words = ("appends", 4000, "die") if is_killed else ("appends", 4000)
    traced(run, *words, status=-signal.SIGKILL if is_killed else 0, MODE="profile")
    if is_killed:
        run.finish()
    assert "PAPITRACE::GAP" in anchor_facts(str(run.folder / "traces.otf2"))
    files = files_in(run)
    assert bytes_in(files) == {"even": (0, 40_000), "odd": (0, 80_000)}
    assert [files["odd"][key] for key in ("opens", "writes", "closes")] == [2000, 40_000, 2000]
    in_timeline = files_in(run, "--from", "0")["odd"]
    assert in_timeline["writes"] < 40_000
    assert 0 < in_timeline["seconds"] < files["odd"]["seconds"]


def test_the_profile_and_the_timeline_agree(run):
    traced(run, "loops", 1000, MODE="profile")
    from_profile, from_timeline = files_in(run), files_in(run, "--from", "0")
    for name in ("text", "data"):
        for file in (from_profile[name], from_timeline[name]):
            del file["ranks"]
        seconds = from_timeline[name].pop("seconds")
        assert from_profile[name].pop("seconds") == pytest.approx(seconds, rel=0.01)
        assert from_profile[name] == from_timeline[name]


def test_files_beyond_the_limit_are_merged(run):
    traced(run, "many_files", 16_400).warning("more than 16384 files")
    files = files_in(run)
    assert (len(files), files["(other files)"]["bytes_written"]) == (16_385, 16)


def test_only_regular_files_count(run):
    traced(run, "no_files", SAMPLE="off")
    assert listing(run.directory) == []


def test_the_setting_and_filters_leave_calls_out(run):
    traced(run, "posix", IO="off", SAMPLE="off")
    assert listing(run.directory) == ["data"]
    assert not traced(run, "loops", 100, EXCLUDE="open,fprintf,lseek").trace.visits("open")
    files = files_in(run)
    assert [files["data"][key] for key in ("opens", "seeks", "writes")] == [0, 0, 101]
    assert [files["text"][key] for key in ("writes", "reads")] == [0, 100]


def test_descriptors_that_change_hands(run):
    trace = traced(run, "numbers_change_hands").trace
    assert bytes_in(files_in(run)) == {"first": (0, 1), "second": (0, 6)}
    unseen = [h for h in trace.definitions.io_handles if h.io_handle_flags.value]
    assert len(unseen) == len(list(trace.definitions.io_pre_created_handle_states)) == 3


def test_the_librarys_own_writes_are_not_the_programs(run):
    program = run.compiler.build("file_io.c", flags=BUILDS["plain"], libraries=())
    script = f"exec {program} posix 2>errors"
    run(TOOL, "run", "sh", "-c", script, EVENTS="NO_SUCH_EVENT,perf::TASK-CLOCK")
    assert "NO_SUCH_EVENT" in (run.directory / "errors").read_text()
    assert list(files_in(run)) == ["data"]


def test_errno_and_failures_are_kept(run):
    traced(run, "errors", EVENTS="")
    assert bytes_in(files_in(run)) == {"data": (0, 201)}


def test_children_change_nothing_and_write_no_trace(run):
    assert traced(run, "children").trace.shape() == "open write write"
    assert bytes_in(files_in(run)) == {"parent": (0, 2)}
    assert listing(run.directory) == ["child", "parent", "trace"]


def test_many_threads_with_tiny_stacks(run):
    traced(run, "threads_with_tiny_stacks", 100)
    names = ["shared", "stream", *(f"t{i}" for i in range(10))]
    assert bytes_in(files_in(run)) == {name: (0, size_of(run, name)) for name in names}


def test_a_thread_is_cancelled_in_a_call(run):
    outcome = traced(run, "cancellation")
    assert outcome.trace.timeline(thread=1).root.children[-1].name == "close"
    assert files_in(run)["data"]["writes"] == int(outcome.stdout)


def test_a_signal_handler_uses_files(run):
    outcome = traced(run, "signals", 500)
    assert not any(visit.children for visit in outcome.trace.timeline().visits)
    files = files_in(run)
    assert files["data"]["writes"] == int(outcome.stdout)
    assert size_of(run, "handler") == 500
    is_whole = not any("interrupt" in notice for notice in outcome.trace.notices)
    assert files["handler"]["writes"] == 500 if is_whole else files["handler"]["writes"] > 0


def test_a_signal_handler_does_not_load_the_counters(run):
    assert traced(run, "handler_comes_first", EVENTS="").trace.shape() == "open close"
    assert (list(files_in(run)), size_of(run, "handler")) == (["data"], 1)


def test_calls_stand_among_the_programs_regions(run):
    script = "begin kept write_file kept 100 end kept"
    (outer,) = run(TOOL, "run", *run.script_command(script)).trace.timeline().root.children
    assert outer.name == "kept" and outer.children
    assert bytes_in(files_in(run)) == {"kept": (0, size_of(run, "kept"))}


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_rewinds_and_switches_apply_to_files(run, mode):
    script = (
        "rewind r write_file discarded 50 discard r off write_file unseen 50 on "
        "rewind r write_file kept 50 keep r"
    )
    run(TOOL, "run", *run.script_command(script), MODE=mode)
    assert bytes_in(files_in(run)) == {"kept": (0, size_of(run, "kept"))}


@needs_static
def test_a_program_with_the_static_library_writes_one_trace(run, compiler):
    program = compiler.script(libraries=tuple(STATIC_LINK))
    outcome = run(TOOL, "run", program, *"write_file early 1 begin a end a".split())
    assert (outcome.trace.shape(), outcome.warnings) == ("a", [])
    assert outcome.stderr.count("trace written") == 1


@needs_mpi
@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_mpi_io_is_counted_once_and_by_rank(run, compiler, mode):
    program = compiler.mpi("file_io.c", libraries=())
    trace = run(TOOL, "run", program, "beside_mpi_io", ranks=2, MODE=mode).trace
    assert not any(visit.children for visit in trace.timeline().visits)
    files = files_in(run)
    assert bytes_in(files) == {"mpi": (600, 2000), "posix": (0, 300)}
    assert [(r["rank"], r["writes"]) for r in files["posix"]["ranks"]] == [(0, 100), (1, 200)]
    assert files_in(run, "--ranks", "1")["posix"]["bytes_written"] == 200


@pytest.mark.skipif(not BUILD.cxx, reason="there is no C++ compiler")
def test_cpp_streams(run, compiler):
    run(TOOL, "run", compiler.build("file_io.cpp", compiler=BUILD.cxx, libraries=()))
    assert bytes_in(files_in(run)) == {"text": (size_of(run, "text"),) * 2}


@pytest.mark.skipif(not BUILD.fc, reason="there is no Fortran compiler")
def test_fortrans_runtime(run, compiler):
    run(TOOL, "run", compiler.build("file_io.f90", compiler=BUILD.fc, libraries=()))
    assert bytes_in(files_in(run)) == {"text": (size_of(run, "text"),) * 2, "field": (0, 400_000)}


@needs_mpi
@pytest.mark.skipif(
    not shutil.which("lmp") or not MELT.exists() or "mpich" in BUILD.mpiexec,
    reason="this needs Debian's lammps and lammps-examples, and Open MPI",
)
def test_the_dump_of_lammps_has_its_true_size(run):
    script = MELT.read_text().replace("#dump\t\tid", "dump id").replace("run\t\t250", "run 50")
    (run.directory / "in.melt").write_text(script)
    run(TOOL, "run", "lmp", "-in", "in.melt", ranks=2)
    dump = files_in(run)["dump.melt"]
    assert dump["bytes_written"] == size_of(run, "dump.melt") > 0
    assert [rank["rank"] for rank in dump["ranks"]] == [0]
