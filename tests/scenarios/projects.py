"""Builds the stencil as a user would, outside the checkout and against an installation."""

import re
import shutil
from pathlib import Path

from harness import BUILD, SOURCE, output_of


def copy_project(run, name):
    folder = run.directory / name
    shutil.copytree(SOURCE / "examples/project", folder, copy_function=shutil.copyfile)
    folder.chmod(0o755)
    shutil.copyfile(SOURCE / "examples/stencil.c", folder / "stencil.c")
    return folder


def build_with_make(run, prefix):
    folder = copy_project(run, "with-make")
    run(
        "make", "-C", folder, f"CC={BUILD.mpicc}", env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    )
    return [folder / "stencil"]


def build_with_cmake(run, prefix):
    folder = copy_project(run, "with-cmake")
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DMPI_C_COMPILER={shutil.which(BUILD.mpicc)}"]
    options += ["-DCMAKE_EXE_LINKER_FLAGS=-Wl,--as-needed"]
    options += ["-DCMAKE_BUILD_WITH_INSTALL_RPATH=ON"]  # as after cmake --install
    run("cmake", "-S", folder, "-B", folder / "build", *options)
    run("cmake", "--build", folder / "build")
    return sorted(folder.glob("build/stencil*"))


def check_stencil(run, program, prefix):
    is_static = program.name.endswith("static") or not (prefix / "lib/libpapitrace.so").exists()
    loaded = re.findall(r"libpapitrace\.so\S* => (\S+)", output_of("ldd", program))
    assert [Path(path).resolve().parent for path in loaded] == [prefix.resolve() / "lib"] * (
        not is_static
    )
    outcome = run(program, ranks=2, EVENTS="page-faults", env={"LD_LIBRARY_PATH": None})
    assert outcome.warnings == []
    assert outcome.trace.messages and len(outcome.trace.counters) == 1
    assert "MPI_Allreduce" in run(prefix / "bin/papitrace", "report", run.folder).stdout
