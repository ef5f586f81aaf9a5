"""The Python package, in the interpreter that it was built for."""

import json
import re
import subprocess
import textwrap

import pytest
from harness import BUILD, SOURCE, needs_mpi
from page_faults import FAULTS
from python_programs import PACKAGE_PATH, needs_python, python, shape
from traces import Trace

pytestmark = needs_python


def test_regions(run):
    code = """
        pt.region_init("first")
        pt.region_enter("first"); pt.region_begin("caf\\u00e9"); pt.region_end("caf\\u00e9")
        pt.region_end("first")
        @pt.region("failing")
        def failing(): raise KeyError
        for call in (failing, lambda: pt.region_end("ghost"), lambda: pt.region_begin(3)):
            try: call()
            except Exception as error: print(type(error).__name__)
        with pt.region("last"):
            pt.rewind_region_enter("r"); pt.region_begin("gone"); pt.region_end("gone")
            pt.rewind_region_end("r", False)
            pt.disable_recording(); print(pt.recording_enabled()); pt.enable_recording()
            pt.metric("m", 2); pt.metric("d", 0.5, "s")
            pt.parameter("i", 3); pt.parameter("s", "x")
    """
    outcome = python(run, code)
    trace = outcome.trace
    assert outcome.lines == ["KeyError", "Error", "TypeError", "False"]
    assert trace.shape() == "first(caf\u00e9) failing last"
    places = [
        (r.source_file[-6:], r.begin_line_number) for r in map(trace.region, ("first", "failing"))
    ]
    assert places == [("app.py", 3), ("app.py", 6)]
    whole, real, number, text = trace.visits("last")[0].events
    assert (whole.value, real.value, number.value, text.string) == (2, 0.5, 3, "x")


def test_generators_and_coroutines_stay_nested(run):
    code = """
        import asyncio
        @pt.region("gen")
        def numbers(): print((yield 1)); yield 2
        @pt.region("agen")
        async def items(): yield 1
        @pt.region("co")
        async def work(): await asyncio.sleep(0); return [item async for item in items()]
        async def held(name):
            with pt.region(name): await asyncio.sleep(0)
        async def main(): print(await work()); await asyncio.gather(held("a"), held("b"))
        steps = numbers(); next(steps); pt.region_begin("x"); pt.region_end("x")
        steps.send("sent"); steps.close()
        asyncio.run(main())
    """
    outcome = python(run, code)
    assert (outcome.lines, outcome.warnings) == (["sent", "[1]"], [])
    assert outcome.trace.shape() == "gen x gen gen co co(agen agen) a(b) b"


def test_settings_and_a_notebooks_restart(run):
    code = """
        import os
        @pt.region("a")
        def work(): pass
        os.environ["PAPITRACE_OUTPUT"] = "first"
        pt.config.events = ["faults", "NO_SUCH_EVENT"]
        work(); work()
        for name in ("output", "outptu"):
            try: setattr(pt.config, name, "late")
            except pt.Error: print("refused")
        pt.finalize(); print(pt.is_finalized(), pt.is_initialized())
        pt.config.output = "second"; pt.config.events = "none"; pt.initialize(); work()
    """
    outcome = python(run, code)
    assert outcome.lines == ["refused", "refused", "True False"]
    assert sum("NO_SUCH_EVENT" in line for line in outcome.said) == 1
    first, second = Trace(run.directory / "first"), Trace(run.directory / "second")
    assert (first.shape(), list(first.counters), second.shape()) == ("a a", ["faults"], "a")


def test_a_mistake_is_named_in_the_exception(run):
    code = """
        for name in ("event", "finish"):
            try: setattr(pt.config, name, "x")
            except pt.Error as error: print(str(error).split(".")[0])
    """
    assert python(run, code).lines == ["there is no setting 'event'", "finish cannot be 'x'"]
    outcome = run(BUILD.python, "-m", "papitrace", "-m", "nope", env=PACKAGE_PATH, status=2)
    assert "cannot find nope" in outcome.stderr and not run.folder.exists()


CALLS = """
    def leaf(n, label="x"): return abs(n)
    def items(): yield leaf(1)
    @pt.noprofile
    def hidden(): leaf(2)
    def failing(): raise KeyError
    def top():
        for _ in items(): hidden()
        try: failing()
        except KeyError: pass
"""


@pytest.mark.parametrize(
    "options, expected",
    [
        ("", "top(items(leaf) items failing)"),
        ("max_depth=2", "top(items items failing)"),
        ("exclude_functions='items'", "top(leaf failing)"),
        ("include_functions=['l*'], include_files='app.py'", "leaf"),
        ("c_calls=True, include_functions=['leaf', 'abs']", "leaf(builtins:abs)"),
    ],
)
def test_profiler(run, options, expected):
    outcome = python(run, f"{CALLS}\n    with pt.profile({options}): top()\n    top()")
    assert (shape(outcome.trace), outcome.warnings) == (expected, [])


def test_profiler_with_arguments_and_named_threads(run):
    code = """
    import threading
    profiler = pt.Profiler(arguments=True, include_modules="__main__"); profiler.start()
    thread = threading.Thread(target=leaf, args=(-4,), name="helper"); thread.start(); thread.join()
    profiler.stop(); pt.profile(leaf)(1)
    """
    trace = python(run, CALLS + code).trace
    (visit,) = trace.timeline(thread=1).visits
    assert (visit.location.name, visit.events[0].value, visit.events[1].string) == (
        "helper",
        -4,
        "x",
    )
    assert (shape(trace), trace.region("__main__:leaf").begin_line_number) == ("leaf", 3)


@pytest.mark.parametrize("form", [["app.py"], ["-m", "app"]])
def test_an_unedited_program(run, form):
    (run.directory / "app.py").write_text(
        "import sys\ndef f(): print(sys.argv[1:])\nf(); f()\nsys.exit(4)"
    )
    options = ["-o", "out", "--include-modules", "__main__", "--coverage", "c.json"]
    outcome = run(
        BUILD.python, "-m", "papitrace", *options, *form, "-o", "x", env=PACKAGE_PATH, status=4
    )
    assert outcome.lines == ["['-o', 'x']"] * 2
    assert shape(Trace(run.directory / "out")) == "<module>(f f)"
    files = json.loads((run.directory / "c.json").read_text())["files"]
    (counts,) = [counts for file, counts in files.items() if file.endswith("app.py")]
    assert (counts["functions"]["f:2"], counts["lines"]["2"]) == (2, 3)


def test_coverage_merges(run):
    code = """
        import pickle
        def f(n):
            if n: return 1
            return 0
        with pt.Coverage("app.py") as one: f(0); f(1)
        one.save("c.json")
        total = pt.Coverage.load("c.json", "c.json").merge(pickle.loads(pickle.dumps(one)))
        (lines,), (functions,) = total.lines.values(), total.functions.values()
        print(lines[5], lines[6], functions["f:4"])
    """
    assert python(run, code).lines == ["6 3 6"]


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_multiprocessing_workers(run, method):
    code = f"""
        import multiprocessing
        @pt.region("task")
        def task(n): return n
        if __name__ == "__main__":
            with multiprocessing.get_context("{method}").Pool(2) as pool, pt.region("parent"):
                pool.map(task, range(6))
    """
    outcome = python(run, code, OUTPUT=None)
    (folder,) = run.directory.glob("papitrace-app-*")
    assert Trace(folder).shape() == "parent"
    assert sum(len(Trace(child).visits("task")) for child in (folder / "children").iterdir()) == 6
    assert f"{folder}/children" in outcome.said[-1]


@needs_mpi
@pytest.mark.parametrize("order", [1, -1], ids=["papitrace first", "mpi4py first"])
def test_mpi4py_with_profiled_python_and_instrumented_c(run, compiler, order):
    ask = (
        "import mpi4py; mpi4py.rc.initialize = False; import mpi4py.MPI as m; print(m.get_vendor())"
    )
    vendor = subprocess.run([BUILD.python, "-c", ask], capture_output=True, text=True).stdout
    if not vendor:
        pytest.skip("this Python has no mpi4py")
    kernel = compiler.build("mixed_kernel.c", flags=("-shared", "-fPIC"))
    code = f"""
        import ctypes, mmap
        @pt.profile(include_functions="compute")
        def compute(): ctypes.CDLL("{kernel}").kernel_in_c()
        world = MPI.COMM_WORLD
        with pt.region("step"):
            compute()
            world.Sendrecv_replace(bytearray(24), 1 - world.rank, 5, 1 - world.rank, 5)
        for pages in (1, 200):
            fresh = mmap.mmap(-1, pages * mmap.PAGESIZE, mmap.MAP_PRIVATE)
            pt.region_begin("touch"); fresh.find(b"x"); pt.region_end("touch")
    """
    prelude = "".join(["import papitrace as pt\n", "from mpi4py import MPI\n"][::order])
    if "mpich" in BUILD.mpicc and "Open MPI" in vendor:
        (run.directory / "app.py").write_text(prelude + textwrap.dedent(code))
        outcome = run("mpiexec.openmpi", "-n", 2, BUILD.python, "app.py", env=PACKAGE_PATH)
        assert [message.size for message in outcome.trace.messages] == [24, 24]
        return
    outcome = python(run, code, prelude=prelude, ranks=2, EVENTS=FAULTS)
    trace = outcome.trace
    assert (outcome.warnings, [message.size for message in trace.messages]) == ([], [24, 24])
    for rank in (0, 1):
        assert "step(compute(kernel) MPI_Sendrecv_replace) touch touch MPI_Fin" in shape(
            trace, rank=rank
        )
        assert trace.visits("touch", rank)[1].count(FAULTS) == 200


def test_papi_information_and_errors(run):
    code = """
        from papitrace import papi
        assert "perf_event" in [component.name for component in papi.components()]
        assert "cycles" in papi.event_info("PAPI_TOT_CYC").description
        assert papi.hardware_info()["cpus"] > 0 and papi.memory_info()["resident"] > 0
        assert "python" in papi.executable_info()["path"]
        assert 0 < papi.virtual_nsec() <= papi.virtual_nsec() and papi.real_cycles() > 0
        assert not papi.query_event("NO_SUCH_EVENT")
        try: papi.EventSet("NO_SUCH_EVENT")
        except papi.UnknownEventError as error: print(error)
        papi.hl_region_begin("a"); papi.hl_region_begin("b"); papi.hl_read("a")
        papi.hl_region_end("a"); papi.hl_region_end("b"); papi.hl_stop()
    """
    outcome = python(run, code)
    assert re.match(r"NO_SUCH_EVENT: .+events\(\) lists", outcome.stdout)
    assert outcome.trace.shape() == "a(b) b"


def test_papi_event_sets(run, papi_has):
    if not papi_has(FAULTS):
        pytest.skip("PAPI's perf_event component does not work on this machine")
    code = f"""
        import mmap
        from papitrace import papi
        F, CLOCK = "{FAULTS}", "perf::TASK-CLOCK"
        def touch(pages): mmap.mmap(-1, pages * mmap.PAGESIZE, mmap.MAP_PRIVATE).find(b"x")
        assert F in [event.name for event in papi.events("perf_event", available=True)]
        counters = papi.EventSet(CLOCK); counters.add(F); counters.remove(CLOCK)
        with counters:
            touch(300); first = counters.read()[F]
            totals = counters.accumulate({{F: 1000}}); touch(400); counters.reset(); touch(100)
        print(first // 100, totals[F] // 100, counters.values[F] // 100)
        try: counters.stop()
        except papi.StateError as error: print(error.subject)
        assert papi.flops(F).events == 0
        touch(300); rate = papi.flops(F); print(rate.events // 100, rate.rate > 0)
        papi.epc(F, CLOCK); touch(300); print(0 < papi.epc(F, CLOCK).rate < 1); papi.stop_rate()
        try: papi.ipc()
        except papi.UnavailableError as error: assert "PAPI_TOT_INS" in str(error)
    """
    assert python(run, code).lines == ["3 13 1", FAULTS, "3 True", "True"]


def test_papi_event_set_options(run, papi_has):
    if not papi_has(FAULTS):
        pytest.skip("PAPI's perf_event component does not work on this machine")
    code = f"""
        import mmap, os
        from papitrace import papi
        F = "{FAULTS}"
        def touch(pages): mmap.mmap(-1, pages * mmap.PAGESIZE, mmap.MAP_PRIVATE).find(b"x")
        def thousands(counters, work):
            with counters: work()
            print(counters.values[F] // 1000)
        thousands(papi.EventSet(F, multiplex=True), lambda: touch(3000))

        papi.EventSet(F).start()  # a set that is dropped must not block the next
        go, done = os.pipe(), os.pipe()
        child = os.fork()
        if child == 0:
            os.read(go[0], 1); touch(5000); os.write(done[1], b"x"); os.read(go[0], 1); os._exit(0)
        other = papi.EventSet(); other.attach(child); other.add(F)
        thousands(other, lambda: (os.write(go[1], b"x"), os.read(done[0], 1)))
        os.write(go[1], b"x"); os.wait()
        thousands(papi.EventSet(F, domain="both"), lambda: touch(2000))
    """
    pmu = run.compiler.build("simulated_pmu.c", flags=("-shared", "-fPIC"), libraries=())
    assert python(run, code, env={"LD_PRELOAD": pmu}).lines == ["3", "5", "2"]

    code = f"""
        from papitrace import papi
        try: papi.EventSet("{FAULTS}", multiplex=True)
        except papi.UnavailableError as error: print(error)
    """
    assert all("hardware counter" in line for line in python(run, code).lines)


def test_decorators_on_methods_and_classes(run):
    code = """
        class Solver:
            @pt.region("static")
            @staticmethod
            def twice(n): return 2 * n
        print(Solver().twice(2))
        try: pt.region("class")(Solver)
        except TypeError as error: print(error)
    """
    outcome = python(run, code)
    assert outcome.lines == ["4", "Solver is a class; decorate its methods instead"]
    assert outcome.trace.shape() == "static"


EXAMPLES = re.findall(r"```python\n(.*?)```", (SOURCE / "doc/python.md").read_text(), re.S)


@pytest.mark.parametrize("number", range(len(EXAMPLES)))
def test_the_manuals_examples(run, number):
    outcome = python(run, EXAMPLES[number], prelude="")
    assert outcome.warnings == []
    assert outcome.stdout or outcome.trace.shape()
