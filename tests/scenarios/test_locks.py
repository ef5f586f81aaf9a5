"""No lock of the host's, its loader's or its C library's deadlocks with papitrace."""

import signal

import pytest
from harness import native, needs_shared, uninstrumented
from page_faults import FAULTS


@uninstrumented
def test_fork_handlers_that_wait_for_a_recording_thread(run, compiler):
    trace = run(compiler.build("locks.c"), "fork").trace
    assert (trace.shape(), trace.shape(thread=1)) == ("first", "locked")


@needs_shared
@uninstrumented
@pytest.mark.parametrize(
    "when, events",
    [("load", FAULTS), ("load_later", "perf::PERF_COUNT_SW_PAGE_FAULTS:u=1,faults")],
)
def test_a_plugin_that_records_while_another_thread_starts_to(run, compiler, when, events):
    plugin = compiler.build("locks_plugin.c", flags=("-shared", "-fPIC"))
    outcome = run(compiler.build("locks.c"), when, plugin, EVENTS=events)
    assert outcome.stdout == ""
    for name in ("plugin", "worker"):
        assert outcome.trace.visits(name)[0].counters_after


@needs_shared
@uninstrumented
def test_a_plugin_that_is_named_while_another_thread_is(run, compiler):
    instrumented = ("-finstrument-functions", "-g")
    plugin = compiler.build("locks_plugin.c", flags=("-shared", "-fPIC", *instrumented))
    only_pair = "-finstrument-functions-exclude-function-list=main,load_plugin,record_while_loading"
    host = compiler.build("locks.c", compiler="gcc", flags=(*instrumented, only_pair))
    trace = run(host, "load", plugin).trace
    assert (len(trace.visits("work")), len(trace.visits("pair"))) == (1, 1)


@native
@uninstrumented
def test_exit_from_a_signal_handler_leaves_whole_journals(run, compiler):
    outcome = run(compiler.build("locks.c"), "exit", status=signal.SIGTERM, EVENTS=FAULTS)
    outcome.warning("inside a signal handler", f"papitrace finish {run.folder}")
    finished = run.finish()
    assert (finished.warnings, finished.trace.shape()) == ([], "work")


@uninstrumented
@pytest.mark.parametrize("env", [{}, {"STRICT_ISO_C": 1}])
def test_exit_from_a_handler_that_interrupted_malloc(run, compiler, env):
    program = compiler.build("locks.c")
    outcome = run(program, "exit", "inside malloc", status=signal.SIGTERM, env=env)
    outcome.warning("inside a signal handler", "papitrace finish")
    assert run.finish().trace.shape() == "work"
