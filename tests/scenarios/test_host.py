"""The host program is undisturbed, whatever it does."""

import os
import resource

import pytest
from harness import LIBRARY_DIR, TOOL, native, slow, uninstrumented
from page_faults import FAULTS, faults_in, touch, touched
from traces import Trace, anchor_facts, count_records


@pytest.fixture(params=["auto", "papi"])
def backend(request, papi_has):
    if request.param == "papi" and not papi_has(FAULTS):
        pytest.skip("PAPI's perf_event component does not work on this machine")
    return request.param


def limit_descriptors(count):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (count, count))


@uninstrumented
def test_a_forked_child_has_its_own_trace_and_counts(run):
    script = (
        "begin main touch warm 1 fork { }"
        f" fork {{ end main touch warm 1 {touch('child', 300)} }}"
        f" touch warm 1 {touch('parent', 200)} end main"
    )
    outcome = run.script(script, EVENTS=FAULTS)
    assert (outcome.stdout, outcome.warnings) == ("", [])
    assert outcome.trace.shape() == f"main(warm warm {touched('parent')})"
    assert faults_in(outcome.trace, "parent") == [200]
    (child,) = (Trace(folder) for folder in (run.folder / "children").iterdir())
    assert (child.shape(), faults_in(child, "child")) == (f"warm {touched('child')}", [300])


@uninstrumented
@pytest.mark.parametrize("backend", ["papi"], indirect=True)
def test_a_forked_child_leaves_papis_counters_to_its_parent(run, backend):
    script = f"pairs a 1 fork {{ pairs child 1 }} touch warm 1 {touch('parent', 200)}"
    outcome = run.script(script, EVENTS=FAULTS, BACKEND=backend)
    outcome.warning(FAULTS, "in a forked child")
    assert faults_in(outcome.trace, "parent") == [200]


@uninstrumented
def test_a_fork_without_handlers_leaves_the_parent_alone(run):
    outcome = run.script("begin main raw_fork { pairs child 50000 } pairs a 1 end main")
    assert (outcome.stdout, outcome.trace.shape()) == ("", "main(a)")


@native
@uninstrumented
def test_forks_while_other_threads_record(run):
    script = "spawn { names n 20000 } repeat 20 { fork { pairs child 1 } } join"
    outcome = run.script(script, EVENTS=FAULTS, QUIET="on")
    assert (outcome.stdout, len(list(run.folder.glob("children/*/traces.otf2")))) == ("", 20)


def test_exec_inherits_nothing_and_leaves_the_journal(run):
    untraced = run("ls", "/proc/self/fd").lines
    assert run.script("pairs a 2 exec ls /proc/self/fd", EVENTS=FAULTS).lines == untraced
    assert run.finish().trace.shape() == "a a"


@native
@uninstrumented
@pytest.mark.parametrize("how", ["close", "reuse"])
def test_a_program_that_closes_every_descriptor(run, how):
    # A mapped counter outlives its descriptor, up to the real read after a context switch.
    script = f"pairs tiny 20000 steal_descriptors {how} sleep 1 pairs tiny 20000 touch fresh 100"
    outcome = run.script(script, EVENTS=f"{FAULTS},task-clock")
    outcome.warning("counters were restarted")
    assert len(outcome.trace.visits("tiny")) == 40000
    assert outcome.trace.visits("fresh")[0].count(FAULTS) == 100
    assert how == "close" or (run.directory / "mine").stat().st_size == 0


@uninstrumented
@pytest.mark.parametrize("backend", ["papi"], indirect=True)
def test_papi_does_not_survive_the_loss_of_its_descriptors_but_the_trace_does(run, backend):
    script = "pairs before 1 steal_descriptors reuse pairs after 1"
    run.script(script, EVENTS=FAULTS, BACKEND=backend).warning("its later regions have none")
    trace = Trace(run.folder)
    assert [bool(visit.counters_after) for visit in trace.timeline().visits] == [True, False]


def test_dlopen_and_dlclose(run, compiler):
    program = compiler.build("plugin_host.c", libraries=("-ldl",))
    trace = run(program, LIBRARY_DIR / "libpapitrace.so", EVENTS=FAULTS).trace
    assert [trace.shape(thread=t) for t in range(3)] == ["loaded(loaded)", "in thread", "in thread"]


def test_cancellation_waits_until_papitrace_returns(run, backend):
    script = "cancelled { begin open pairs tiny 20000 } pairs a 1"
    outcome = run.script(script, EVENTS=FAULTS, BACKEND=backend)
    assert (outcome.stdout, outcome.trace.shape()) == ("", "a")
    assert len(outcome.trace.visits("open")[0].children) == 20000


@native
def test_setuid_reaches_every_thread_once_papi_is_loaded(run):
    script = "spawn { pairs t 1 write_file started 0 await never } await started setuid pairs a 1"
    outcome = run.script(f"{script} exit 0", EVENTS=f"PAPI_TOT_INS,{FAULTS}")
    assert (outcome.stdout, outcome.trace.shape()) == ("", "a")


def test_exit_while_other_threads_record(run):
    for _ in range(5):
        busy = "begin t pairs tiny 40000 write_file {} 0 repeat 100000 {{ pairs tiny 1000 }}"
        script = f"spawn {{ {busy.format('one')} }} spawn {{ {busy.format('two')} }}"
        assert run.script(f"{script} await one await two exit 0").warnings == []
        for name in ("one", "two"):
            (run.directory / name).unlink()
        records = count_records(run.folder / "traces.otf2")
        assert records["ENTER", "tiny"] == records["LEAVE", "tiny"] >= 80000
        assert records["ENTER", "t"] == records["LEAVE", "t"] == 2


@uninstrumented
@pytest.mark.parametrize("events", ["none", FAULTS])
def test_regions_in_signal_handlers(run, events):
    outcome = run.script("pairs a 1 under_signals 20 { pairs tiny 10 }", EVENTS=events)
    rounds, handled, refused = map(int, outcome.stdout.split())
    records = count_records(run.folder / "traces.otf2")
    assert (records["LEAVE", "handler"], records["LEAVE", "tiny"]) == (handled, 10 * rounds)
    assert min(handled, refused) >= 20
    outcome.warning(f"{2 * refused} events were dropped")


def test_regions_while_the_program_and_its_threads_end(run):
    trace = run.script(
        "atexit { pairs at_exit 1 } destructor { pairs destructor 1 } pairs a 1"
        " thread { pairs t 1 at_thread_exit { pairs key 1 } }",
        EVENTS=FAULTS,
    ).trace
    assert (trace.shape(), trace.shape(thread=1)) == ("a at_exit destructor", "t key")


@pytest.mark.parametrize("init", ["", "init"])
def test_recording_that_begins_after_the_exit_handler_is_pointed_out(run, init):
    outcome = run.script(f"{init} destructor {{ on_exit {{ {init} pairs late 1 }} }}")
    outcome.warning("after papitrace's exit handler", f"papitrace finish {run.folder}")
    assert run.finish().trace.shape() == "late"


def test_signal_handlers_and_masks_are_as_they_were(run):
    outcome = run.script(
        "show_signals pairs a 50000 show_signals finalize show_signals", EVENTS="os"
    )
    assert len(outcome.lines) == 3 and len(set(outcome.lines)) == 1


def test_a_closed_standard_error_does_no_harm(run):
    read_end, write_end = os.pipe()
    os.close(read_end)
    outcome = run.script("end ghost pairs a 1", preexec_fn=lambda: os.dup2(write_end, 2))
    assert outcome.trace.shape() == "a"


def test_messages_follow_a_redirection_but_stay_out_of_data(run):
    run.script("pairs a 1 redirect_errors log")
    assert "trace written" in (run.directory / "log").read_text()
    outcome = run.script("pairs a 1 steal_descriptors close redirect_errors data end ghost")
    assert (run.directory / "data").read_text() == ""
    assert "ghost" in outcome.trace.notices[0]


@native
def test_a_program_that_starts_without_standard_error(run):
    run.script("redirect_errors data pairs a 1", preexec_fn=lambda: os.close(2))
    assert (run.directory / "data").read_text() == ""


@uninstrumented
def test_exit_handlers_after_the_main_thread_has_ended(run):
    trace = run.script("atexit { pairs cleanup 1 } pairs a 1 end_thread").trace
    assert (trace.shape(), trace.shape(thread=1)) == ("a", "cleanup")


def test_counts_that_a_running_thread_lacks_are_marked(run):
    script = "spawn { begin open write_file begun 1 await never } await begun pairs a 1"
    outcome = run.script(script, EVENTS=FAULTS)
    outcome.warning("lack their last counts")
    assert outcome.trace.visits("open")[0].attributes == {"papitrace::unfinished": 1}
    assert outcome.trace.visits("a")[0].attributes == {}


@uninstrumented
def test_a_thread_with_a_small_stack_may_be_the_first(run):
    outcome = run.script("small_thread 32 { pairs a 1 end ghost }", EVENTS="faults,task-clok")
    assert outcome.trace.shape(thread=1) == "a"


@uninstrumented
def test_finished_threads_give_everything_back(run, backend):
    script = "thread { pairs t 1 } mappings repeat 1999 { thread { pairs t 1 } } mappings"
    outcome = run.script(
        script, EVENTS=f"{FAULTS},task-clock", BACKEND=backend, preexec_fn=limit_descriptors(64)
    )
    before, after = (int(line.split()[1]) for line in outcome.lines)
    assert after < before + 20 and outcome.warnings == []
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    records = count_records(run.folder / "traces.otf2")
    assert (records["LEAVE", "t"], records["METRIC", "perf::PAGE-FAULTS"]) == (2000, 4000)


@native
def test_live_threads_leave_the_program_its_descriptors(run):
    script = "repeat 100 { spawn { pairs t 1 say ready await go } } "
    script += "await count free_descriptors say ready join"
    job = run.start_script(
        script, ready=100, EVENTS="faults,cs,alignment-faults", preexec_fn=limit_descriptors(128)
    )
    (run.directory / "count").touch()
    assert int(job.stdout.readline().split()[1]) >= 128 * 3 // 4 - 3
    (run.directory / "go").touch()
    outcome = run.wait(job)
    outcome.warning("alignment-faults", "ulimit -n")
    assert all("faults" in visit.counters_after for visit in outcome.trace.visits("t"))
    assert len(outcome.trace.visits("t")) == 100


@uninstrumented
@slow
def test_the_limit_on_names(run):
    outcome = run.script("names n 2100000", FINISH="later")
    assert outcome.lines == ["names -5"]
    assert '"n2097151"' in outcome.warnings[0]
    run.finish()
    definitions = int(anchor_facts(run.folder / "traces.otf2")["Number of global definitions"])
    assert 0 < definitions - 2 * 2097151 < 50, "each region has a string too"


@native
@uninstrumented
@slow
def test_the_limit_on_strings(run):
    outcome = run.script("begin a strings 4500000 end a")
    assert "3000000 different strings" in outcome.warnings[-1]
    assert run(TOOL, "export", "--format", "folded", run.folder).stdout.startswith("a ")


@slow
def test_the_limit_on_depth(run):
    depth = 2**20
    outcome = run.script(
        f"repeat {depth + 2} {{ enter f }} repeat {depth + 2} {{ leave f }} pairs a 1"
    )
    assert outcome.lines == ["enter -5"] * 2
    outcome.warning(f"{depth} deep")
    records = count_records(run.folder / "traces.otf2")
    assert (records["ENTER", "f"], records["LEAVE", "f"]) == (depth, depth)


def test_long_and_odd_names(run):
    odd = ['a "quoted"\nline', "caf\u00e9 \x1b[2J", "", "bad\udcff", "bad\udcfe", "\udcff" * 65536]
    words = [word for name in [*odd, "x" * 65537] for word in ("begin", name, "end", name)]
    outcome = run.script(words)
    assert outcome.lines == ["begin -5", "end -2"]
    assert "65536 bytes" in outcome.warnings[0]
    names = [visit.name for visit in outcome.trace.timeline().visits]
    assert names == [*odd[:3], "bad\\xff", "bad\\xfe", "\\xff" * 65536]
