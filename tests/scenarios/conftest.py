import subprocess

import pytest

pytest.register_assert_rewrite("harness", "traces")

from harness import PAPI, Compiler, Runner  # noqa: E402


@pytest.fixture(scope="session")
def compiler(tmp_path_factory):
    return Compiler(tmp_path_factory.mktemp("programs"))


@pytest.fixture
def run(tmp_path, compiler):
    runner = Runner(tmp_path, compiler)
    yield runner
    runner.stop_all()


@pytest.fixture(scope="session")
def papi_counts(compiler):
    """Tells whether PAPI, on its own, can count an event here."""
    probe = compiler.build("papi_probe.c", flags=tuple(PAPI), libraries=("-lpapi",))
    return lambda event: subprocess.run([probe, event]).returncode == 0


@pytest.fixture(scope="session")
def software_defined(compiler, papi_counts):
    """A program with software-defined events."""
    try:
        return compiler.build("software_defined.c", flags=(*PAPI, "-Wl,--no-as-needed", "-lsde"))
    except subprocess.CalledProcessError:
        pytest.skip("this PAPI was built without software-defined events")
