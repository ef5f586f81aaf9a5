"""An installation, as build systems, shells and module systems see it."""

import os
import re
import shlex
import shutil

import pytest
from harness import (
    BUILD,
    PROGRAMS,
    SOURCE,
    native,
    needs_mpi,
    needs_program,
    needs_shared,
    output_of,
    uninstrumented,
)
from projects import build_with_cmake, check_stencil

MODULES = "/usr/share/modules/init/bash"


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stage")
    output_of("make", "-C", BUILD.build, "install", f"DESTDIR={folder}")
    return folder


@pytest.fixture(scope="module")
def prefix(stage):
    """Not where configure was told, so all that works here can be moved."""
    (package,) = stage.rglob("papitrace.pc")
    return package.parents[2]


def flags_of(prefix, package="papitrace"):
    if not shutil.which("pkg-config"):
        pytest.skip("this needs pkg-config")
    search = {**os.environ, "PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    return tuple(output_of("pkg-config", "--cflags", "--libs", package, env=search).split())


def test_an_install_needs_no_library_path(run, compiler, prefix):
    program = compiler.build("../../examples/hello.c", libraries=flags_of(prefix))
    assert len(run(program, env={"LD_LIBRARY_PATH": None}).trace.visits("block")) == 10
    assert f"{BUILD.build}/lib" not in output_of("readelf", "--dynamic", program)


@uninstrumented
def test_the_linker_keeps_the_library_for_a_program_that_never_names_it(run, compiler, prefix):
    (run.directory / "plain.c").write_text("int main(void) { return 0; }")
    flags = ("-flto", "-finstrument-functions", "-Wl,--as-needed")
    program = compiler.build(run.directory / "plain.c", flags=flags, libraries=flags_of(prefix))
    assert run(program).trace.shape() == "main"


@needs_mpi
@uninstrumented
@needs_program("cmake")
def test_a_cmake_project_is_traced_although_it_names_mpi_first(run, prefix):
    programs = build_with_cmake(run, prefix)
    assert len(programs) == 1 + (BUILD.static == "yes")
    for program in programs:
        check_stencil(run, program, prefix)


@native
@uninstrumented
@needs_program("cmake")
def test_users_of_scoreps_macros_change_only_their_flags(run, prefix):
    flags = flags_of(prefix, "papitrace-scorep")
    run(*BUILD.cc.split(), PROGRAMS / "scorep_user.c", *flags, "-o", "in_c")
    if BUILD.fc:
        run(*BUILD.fc.split(), PROGRAMS / "scorep_user.F90", *flags, "-o", "in_fortran")
    lines = ["cmake_minimum_required(VERSION 3.19)", "project(p C)", "find_package(papitrace)"]
    lines += [f"add_executable(in_cmake {PROGRAMS}/scorep_user.c)"]
    lines += ["target_link_libraries(in_cmake papitrace::scorep)"]
    (run.directory / "CMakeLists.txt").write_text("\n".join(lines))
    run("cmake", ".", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", ".")
    for program in ["./in_c", "./in_cmake"] + ["./in_fortran"] * bool(BUILD.fc):
        assert run(program).trace.shape() == "all(loop(relax) loop(relax) kept) last"


@needs_program("cmake")
def test_cmake_accepts_only_a_release_that_is_new_enough(run, prefix):
    wishes = {"0.0.1": 1, f"{BUILD.version} EXACT": 1, "99": 0, "0.0.1...0.0.9": 0, "0.1...99": 1}
    lines = ["cmake_minimum_required(VERSION 3.19)", "project(p NONE)"]
    for wish in wishes:
        lines += [f"find_package(papitrace {wish} QUIET)", "message(${papitrace_FOUND})"]
    (run.directory / "CMakeLists.txt").write_text("\n".join(lines))
    answers = run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}").stderr.split()
    assert answers == [str(found) for found in wishes.values()]


@native
@needs_shared
@uninstrumented
@needs_program("modulecmd")
def test_the_module_is_all_that_a_user_needs(run, prefix):
    fortran = f"{BUILD.fc} -c {SOURCE}/examples/pendulum.f90" if BUILD.fc else ":"
    script = f"""set -e; source {MODULES}; module use {prefix}/share/modulefiles
        module load papitrace
        {BUILD.cc} {SOURCE}/examples/hello.c -lpapitrace && ./a.out >/dev/null
        {fortran} $(pkg-config --cflags papitrace)
        command -v papitrace; man -w papitrace_set; pkg-config --modversion papitrace
        {BUILD.python or ":"} -c 'import papitrace'
        module unload papitrace; ! ./a.out"""
    outcome = run("bash", "-c", script)
    pages = prefix / "share/man"
    assert outcome.lines == [f"{prefix}/bin/papitrace", f"{pages}/man3/papitrace.3", BUILD.version]
    assert len(outcome.trace.visits("block")) == 10


@native
@needs_program("man")
def test_the_man_pages_are_complete(run, prefix):
    def page(path):
        shown = run("man", "--warnings", "-l", path, env={"MANWIDTH": 500, "LC_ALL": "C"})
        assert shown.stderr == ""
        return " ".join(shown.stdout.split())

    header = (SOURCE / "include/papitrace.h").read_text()
    library = page(prefix / "share/man/man3/papitrace.3")
    functions = re.findall(r"^PAPITRACE_FUNCTION\(([^,]+), (\w+),\s+(\(.*?\))", header, re.M)
    assert len(functions) == header.count("\nPAPITRACE_FUNCTION(")
    for result, name, parameters in functions:
        assert f"{result} {name}{parameters};".replace("* ", "*") in library
        assert (prefix / f"share/man/man3/{name}.3").exists()
    assert all(name in library for name in re.findall(r"PAPITRACE_(?:ERROR|ROLE)_\w+", header))

    tool, manual = prefix / "bin/papitrace", page(prefix / "share/man/man1/papitrace.1")
    for command in re.findall(r"^  ([a-z]+) ", run(tool, "--help").stdout, re.M):
        for word in [
            f"papitrace {command}",
            *re.findall(r"--\w[\w-]+", output_of(tool, command, "-h")),
        ]:
            assert word in manual


@native
@pytest.mark.parametrize(
    "line, offers",
    [
        ("r", "run report"),
        ("finish --", "--help --output --snapshot --matched --force --jobs"),
        ("report --format ", "text json csv filter"),
        ("export --format = p", "perfetto papi-hl"),
        ("report ", ""),
        ("run -e ipc,page-f", "ipc,page-faults"),
        ("run -o trace --op", "--openmp"),
        ("run -o trace -- otf2-pr", "otf2-print"),
        ("run ./app --op", ""),
    ],
)
def test_completion(run, prefix, line, offers):
    words = [str(prefix / "bin/papitrace"), *line.split(" ")]
    script = f"""source {prefix}/share/bash-completion/completions/papitrace
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        _papitrace {shlex.join([words[0], words[-1], words[-2]])}; echo "${{COMPREPLY[@]}}" """
    assert set(run("bash", "-c", script).stdout.split()) == set(offers.split())


@needs_mpi
@needs_shared
@uninstrumented
def test_an_adapter_is_added_to_an_install_later(run, compiler, stage, prefix):
    for file in prefix.glob("lib/papitrace/mpi/*"):
        file.unlink()
    command = (prefix / "bin/papitrace", "run", compiler.mpi("ring.c", libraries=()))
    untraced = run(*command, ranks=2, IO="off", SAMPLE="off")
    untraced.warning("no adapter", "make install-mpi-adapters MPI_ADAPTERS=")
    wanted = f"MPI_ADAPTERS={shutil.which(BUILD.mpicc)}"
    run("make", "-C", BUILD.build, "install-mpi-adapters", wanted, f"DESTDIR={stage}")
    outcome = run(*command, ranks=2)
    assert outcome.warnings == [] and outcome.trace.messages


def test_uninstall_leaves_no_file(tmp_path):
    output_of("make", "-C", BUILD.build, "install", f"DESTDIR={tmp_path}")
    output_of("make", "-C", BUILD.build, "uninstall", f"DESTDIR={tmp_path}")
    assert [path for path in tmp_path.rglob("*") if not path.is_dir()] == []


def test_the_installed_manual_has_no_dead_link(prefix):
    pages = list(prefix.glob("share/doc/papitrace/**/*.md"))
    links = [(p, to) for p in pages for to in re.findall(r"\]\(([^)#]+)", p.read_text())]
    assert links and [to for page, to in links if not (page.parent / to).exists()] == []
