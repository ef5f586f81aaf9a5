"""Regions in one process: nesting, threads, misuse and the life of a trace."""

import otf2
import pytest
from harness import BUILD, listing
from traces import Trace, count_records


def test_names_and_handles_are_the_same_regions(run):
    outcome = run.script("begin a enter b leave b begin b leave b end a enter a end a")
    assert outcome.stdout == ""
    assert outcome.warnings == []
    assert outcome.trace.shape() == "a(b b) a"


def test_recursion(run):
    assert run.script("repeat 3 { begin f } repeat 3 { end f }").trace.shape() == "f(f(f))"


def test_a_region_keeps_its_first_file_and_line(run):
    trace = run.script("pairs a 1 define a solver.c 42 define a other.c 7 pairs b 1").trace
    a, b = trace.region("a"), trace.region("b")
    assert (a.source_file, a.begin_line_number) == ("solver.c", 42)
    assert (b.source_file, b.begin_line_number) == (None, 0)
    assert (a.paradigm, a.region_role) == (otf2.Paradigm.USER, otf2.RegionRole.FUNCTION)


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
def test_times_are_real(run, clock):
    outcome = run.script("begin nap sleep 200 end nap", CLOCK=clock)
    trace = outcome.trace
    assert 0.1995 < trace.seconds(trace.visits("nap")[0]) < outcome.seconds
    if clock == "monotonic":
        assert trace.clock.timer_resolution == 10**9


def test_each_thread_is_a_location(run):
    trace = run.script("begin main thread { pairs a 2 } thread { pairs b 1 } end main").trace
    assert [trace.shape(thread=t) for t in range(3)] == ["main", "a a", "b"]


def test_threads_record_side_by_side_across_many_spills(run):
    outcome = run.script("spawn { pairs a 150000 } spawn { pairs b 150000 } pairs c 150000 join")
    records = count_records(outcome.folder / "traces.otf2")
    assert [records[kind, name] for kind in ("ENTER", "LEAVE") for name in "abc"] == [150000] * 6
    assert records["BUFFER_FLUSH", ""] >= 12


def test_ids_beyond_the_short_record(run):
    trace = run.script("names r 20000").trace
    assert trace.shape() == " ".join(f"r{i}" for i in range(20000))


def test_an_end_without_a_begin_is_an_error_and_warns_once(run):
    outcome = run.script("begin a end ghost pairs b 1 end b leave b end a")
    assert outcome.lines == ["end -2", "end -2", "leave -2"]
    assert outcome.trace.notices == [outcome.warning('"ghost"', "not open")]
    assert outcome.trace.shape() == "a(b)"


def test_an_end_belongs_to_its_own_thread(run):
    outcome = run.script("begin a thread { end a } pairs b 1 end a")
    assert outcome.lines == ["end -2"]
    assert outcome.trace.shape() == "a(b)"


def test_an_end_closes_the_regions_that_it_skips(run):
    outcome = run.script("begin a begin b begin c end a pairs d 1")
    outcome.warning('"a"', '"c"')
    assert outcome.trace.shape() == "a(b(c)) d"


def test_open_regions_end_with_their_thread_or_program(run):
    outcome = run.script("begin a thread { begin t begin u } begin b exit 3", status=3)
    trace = outcome.trace
    assert (trace.shape(), trace.shape(thread=1)) == ("a(b)", "t(u)")
    assert trace.visits("t")[0].end < trace.visits("b")[0].start


def test_null_names_and_bad_handles_are_errors(run):
    outcome = run.script(
        "begin a begin NULL end NULL define NULL f.c 1 enter #0 leave #0 enter #77"
        " enter #4294967295 leave #4294967295 end a"
    )
    assert outcome.lines == [
        *("begin -1", "end -1", "define 1", "enter -1", "leave -1"),
        *("enter -1", "enter -1", "leave -1"),
    ]
    assert len(outcome.warnings) == 2
    assert outcome.trace.shape() == "a"


def test_finalize_writes_the_trace_and_only_init_starts_another(run):
    outcome = run.script(
        "is_initialized begin a is_initialized finalize is_finalized is_initialized end a"
        " begin late finalize init is_finalized pairs a 2"
    )
    assert outcome.lines == ["is_initialized 1", "is_finalized 1", "begin -3"]
    outcome.warning('"late"')
    assert Trace(run.folder / "earlier-1").shape() == "a"
    assert outcome.trace.shape() == "a a"


def test_a_process_that_records_nothing_creates_nothing(run):
    outcome = run.script("init define a f.c 1 finalize")
    assert (outcome.stderr, listing(run.directory)) == ("", [])


def test_the_header_can_be_compiled_out(run, compiler):
    flags = ("-DPAPITRACE_DISABLE", "-Wall", "-Wextra", "-Werror")
    outcome = run(compiler.script(flags=flags, libraries=()), *"begin a pairs b 3 end a".split())
    assert (outcome.stdout, outcome.stderr, listing(run.directory)) == ("", "", [])


@pytest.mark.parametrize("standard", ["c99", "c11", "c++11"])
def test_the_header_is_standard(run, compiler, standard):
    cpp = "+" in standard
    flags = (f"-std={standard}", "-pedantic", "-Wall", "-Wextra", "-Werror")
    source = "../../examples/" + ("threads.cpp" if cpp else "hello.c")
    program = compiler.build(source, compiler=BUILD.cxx if cpp else BUILD.cc, flags=flags)
    assert run(program).trace.shape().startswith("fill sort" if cpp else "series(block block")


def test_a_refused_name_draws_one_notice(run):
    name = "x" * 70000
    run.script(["begin", name, "end", name, "pairs", "a", "1"]).warning("at most 65536 bytes")
