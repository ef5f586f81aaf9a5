"""The library as it is configured, installed and linked."""

import re
import subprocess

import pytest
from harness import BUILD, LIBRARY_DIR, SOURCE


def output_of(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


def test_only_the_interface_and_the_mpi_wrappers_are_exported():
    table = output_of("nm", "-D", "--defined-only", LIBRARY_DIR / "libpapitrace.so")
    exported = {line.split()[-1] for line in table.splitlines()}
    header = "".join(path.read_text() for path in SOURCE.glob("include/*.h"))
    declared = set(re.findall(r"^PAPITRACE_FUNCTION\([^,]+,\s+(\w+)", header, re.M))
    in_c = {name for name in exported if not re.match(r"(?i)mpi_|papif?_hl_|papitrace_\w+_$", name)}
    hooks = {"__cyg_profile_func_enter", "__cyg_profile_func_exit", "ompt_start_tool", "dlclose"}
    assert in_c == declared | hooks


def test_an_install_needs_no_library_path(run, compiler, tmp_path):
    prefix = tmp_path / "home/.local"
    stage = tmp_path / "stage"
    output_of("make", "-C", BUILD.build, "install", f"DESTDIR={stage}")
    (package,) = stage.rglob("papitrace.pc")
    prefix.parent.mkdir()
    package.parents[2].rename(prefix)
    flags = output_of(
        "pkg-config",
        f"--define-variable=prefix={prefix}",
        *("--cflags", "--libs", prefix / "lib/pkgconfig/papitrace.pc"),
    )
    program = compiler.build("../../examples/hello.c", libraries=tuple(flags.split()))
    assert str(prefix) in output_of("ldd", program)
    assert len(run(program, env={"LD_LIBRARY_PATH": None}).trace.visits("block")) == 10


@pytest.mark.parametrize(
    "option, package",
    [
        ("--with-papi=/nowhere", "libpapi-dev"),
        ("--with-otf2=/nowhere", "libopen-trace-format2-dev"),
        ("MPICC=/nowhere/mpicc", "libopenmpi-dev"),
    ],
)
def test_configure_names_the_missing_package(run, option, package):
    if (SOURCE / "config.status").exists():
        pytest.skip("the source tree is configured in place, which rules out a second build")
    assert package in run(SOURCE / "configure", option, status=1).stderr
