import importlib
import shutil
import subprocess

import pytest

pytest.register_assert_rewrite("harness", "traces", "mpi_cases", "page_faults", "pages", "projects")

from harness import PAPI, Compiler, Runner, runnable  # noqa: E402


@pytest.fixture(scope="session")
def compiler(tmp_path_factory):
    return Compiler(tmp_path_factory.mktemp("programs"))


@pytest.fixture
def run(tmp_path, compiler):
    runner = Runner(tmp_path, compiler)
    yield runner
    runner.stop_all()


@pytest.fixture(scope="session")
def browser():
    pytest.importorskip("selenium.webdriver", reason="the page's tests need Selenium")
    if not shutil.which("chromium") or not shutil.which("chromedriver"):
        pytest.skip("the page's tests need chromium and chromedriver")
    with importlib.import_module("chromium").start() as driver:
        yield driver


@pytest.fixture(scope="session")
def papi_probe(compiler):
    return compiler.build("papi_probe.c", flags=tuple(PAPI), libraries=("-lpapi",))


@pytest.fixture(scope="session")
def papi_has(papi_probe):
    """Tells whether PAPI, on its own, has a component or can count an event here."""
    return lambda event: subprocess.run(runnable(papi_probe, event)).returncode == 0


@pytest.fixture(scope="session")
def software_defined(compiler, papi_has):
    """A program with software-defined events."""
    if not papi_has("sde"):
        pytest.skip("this PAPI was built without software-defined events")
    return compiler.build("software_defined.c", flags=(*PAPI, "-Wl,--no-as-needed", "-lsde"))


@pytest.fixture(scope="session")
def on_own_host():
    """A command prefix that puts ranks on three hosts, whose clocks are 50,000 s apart."""
    if subprocess.run(["unshare", "-T", "-u", "true"], capture_output=True).returncode != 0:
        pytest.skip("time namespaces need root and Linux 5.6")
    enter = """
        host=$((${OMPI_COMM_WORLD_RANK:-$PMI_RANK} % 3))
        exec unshare -T -u --monotonic $((host * 50000)) --fork --kill-child \
            sh -c 'hostname "$0" && exec "$@"' host$host "$@"
    """
    return ["sh", "-c", enter, "sh"]


@pytest.fixture(scope="session")
def can_mount():
    if subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode != 0:
        pytest.skip("a mount namespace needs root")


@pytest.fixture(scope="session")
def other_host(can_mount):
    """A command prefix with another host name, from where no process of this one is visible."""
    rename = 'hostname elsewhere && exec "$@"'
    return ["unshare", "-u", "-p", "--fork", "--mount-proc", "sh", "-c", rename, "sh"]
