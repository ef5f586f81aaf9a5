"""A Python program behaves under the profiler as it does without."""

import textwrap

import pytest
from harness import BUILD
from python_programs import PACKAGE_PATH, needs_python, python
from traces import Trace

pytestmark = needs_python
METHODS = pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])


def unedited(run, code, *options, command=("app.py",), **settings):
    (run.directory / "app.py").write_text(textwrap.dedent(code))
    launcher = (BUILD.python, "-m", "papitrace", "--include-modules", "__*main__")
    return run(*launcher, *options, *command, env=PACKAGE_PATH, **settings)


def calls_in_workers(folder, name):
    traces = [Trace(child) for child in (folder / "children").iterdir()]
    return sum(e.region.name.endswith(name) for t in traces for _, e in t.of_kind("Enter"))


@pytest.mark.parametrize("command", [["app.py"], ["-m", "app"]])
def test_work_that_outlasts_the_last_line(run, command):
    code = """
        import atexit, pickle, threading
        def step(): pass
        def late(): threading.main_thread().join(); step(); step()
        threading.Thread(target=late).start()
        atexit.register(lambda: print(pickle.loads(pickle.dumps(step)).__name__))
    """
    outcome = unedited(run, code, command=command)
    assert (outcome.lines, len(outcome.trace.visits("__main__:step"))) == (["step"], 2)


def test_a_script_sees_what_it_would_without_papitrace(run):
    code = """
        import os, sys, neighbour
        os.chdir("/")
        print(sys.argv, sys.path[0], os.path.exists(__file__), __spec__, type(__builtins__))
    """
    (run.directory / "neighbour.py").touch()
    (run.directory / "bin").mkdir()
    (run.directory / "bin/link.py").symlink_to("../app.py")
    command = ("bin/link.py", "--in", "x", "--e")
    assert unedited(run, code, command=command).stdout == run(BUILD.python, *command).stdout


def test_a_script_gets_its_own_namesakes_of_standard_modules(run):
    folder = run.directory / "sources"
    folder.mkdir()
    for name in ("signal", "token", "argparse"):
        (folder / f"{name}.py").write_text("OWN = True")
    (folder / "own.py").write_text(
        "import signal as a, token as b, argparse as c\na.OWN, b.OWN, c.OWN"
    )
    assert unedited(run, "", command=["sources/own.py"]).warnings == []


def test_recording_arguments_leaves_a_generators_locals_alone(run):
    code = """
        def steps(n):
            seen = locals()
            yield seen["n"]
            yield seen["n"]
        print(list(steps(1)))
    """
    assert unedited(run, code, "--arguments").lines == ["[1, 1]"]


def test_a_worker_that_cannot_find_papitrace_by_itself(run):
    code = """
        import multiprocessing, os
        def task(): pass
        if __name__ == "__main__":
            del os.environ["PYTHONPATH"]
            worker = multiprocessing.get_context("spawn").Process(target=task)
            worker.start(); worker.join()
    """
    unedited(run, code)
    assert calls_in_workers(run.folder, ":task") == 1


def test_a_folder_runs_its_main_module(run):
    (run.directory / "tool").mkdir()
    (run.directory / "tool/__main__.py").write_text("def f(): print(__name__)\nf()")
    outcome = unedited(run, "", command=["tool"])
    assert (outcome.lines, len(outcome.trace.visits("__main__:f"))) == (["__main__"], 1)


def test_coverage_never_overwrites_a_script(run):
    outcome = unedited(run, "pass", "--coverage", command=["app.py", "other.py"], status=2)
    assert "would overwrite app.py" in outcome.stderr


@METHODS
def test_workers_of_an_unedited_program(run, method):
    code = f"""
        import multiprocessing
        class Result: pass
        def task(n): return Result()
        if __name__ == "__main__":
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                print(type(pool.map_async(task, range(6)).get(60)[0]) is Result)
    """
    assert unedited(run, code).lines == ["True"]
    assert calls_in_workers(run.folder, ":task") == 6


@METHODS
def test_workers_find_a_relative_folder_after_chdir(run, method):
    code = f"""
        import multiprocessing, os
        @pt.region("task")
        def task(): pass
        if __name__ == "__main__":
            task(); os.mkdir("away"); os.chdir("away")
            worker = multiprocessing.get_context("{method}").Process(target=task)
            worker.start(); worker.join()
    """
    python(run, code, OUTPUT="trace")
    assert calls_in_workers(run.folder, "task") == 1


def test_a_forked_child_does_not_inherit_a_held_lock(run):
    code = """
        import os, threading
        held, forked = threading.Event(), threading.Event()
        def hold():
            with pt.Coverage._lock, pt.Profiler._lock: held.set(); forked.wait()
        threading.Thread(target=hold).start(); held.wait()
        if os.fork() == 0:
            with pt.Coverage(), pt.profile(max_depth=0): print("child ran", flush=True)
            os._exit(0)
        forked.set(); os.wait()
    """
    assert python(run, code).lines == ["child ran"]


def test_a_signal_handlers_exception_reaches_the_program(run):
    code = """
        import signal
        def expire(*details): raise TimeoutError("mine")
        def work(a, b, c): pass
        signal.signal(signal.SIGALRM, expire)
        with pt.profile(arguments=True):
            for _ in range(20):
                try:
                    signal.setitimer(signal.ITIMER_REAL, 0.001)
                    while True: work(1, 2.0, "x")
                except TimeoutError as error: print(error)
    """
    assert python(run, code).lines == ["mine"] * 20


def test_recorded_arguments_are_not_kept_alive(run):
    code = """
        import weakref
        class Large: pass
        def use(items): alive = weakref.ref(items[0]); del items; print(alive())
        with pt.profile(arguments=True): use([Large()])
    """
    plain = python(run, code.replace("with pt.profile(arguments=True): ", "")).stdout
    assert ("None" in python(run, code).stdout) == ("None" in plain)


def test_two_profilers_never_displace_each_other_silently(run):
    code = """
        import cProfile
        with cProfile.Profile():
            try: pt.Profiler().start()
            except pt.Error: print("refused")
        with pt.profile():
            try:
                with cProfile.Profile(): pass
            except ValueError: print("papitrace: another profiler is refused by Python")
    """
    outcome = python(run, code)
    assert outcome.lines[0] == "refused"
    assert "papitrace: another profiler" in outcome.stdout + outcome.stderr
