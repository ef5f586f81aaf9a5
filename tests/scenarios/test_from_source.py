"""Each way of getting from the sources to an installation."""

import hashlib
import os
import shlex
import shutil
from pathlib import Path

import pytest
from harness import BUILD, SOURCE, listing, needs_mpi, output_of
from projects import build_with_cmake, build_with_make, check_stencil

rebuilds = pytest.mark.skipif(
    not os.environ.get("REBUILD"), reason="this builds papitrace again; scripts/test-all runs it"
)
needs_git = pytest.mark.skipif(not (SOURCE / ".git").exists(), reason="this needs a git checkout")
URL = f"file://{SOURCE.resolve()}"
MAINTAINER_TOOLS = ("auto", "aclocal", "libtool", "python", "m4")


def path_without_maintainer_tools(folder):
    folder.mkdir()
    for program in Path("/usr/bin").iterdir():
        if not program.name.startswith(MAINTAINER_TOOLS):
            (folder / program.name).symlink_to(program)
    return folder


def copy_of_otf2(prefix):
    """Debian's OTF2, moved to a prefix of its own."""
    shutil.copytree("/usr/include/otf2", prefix / "include/otf2")
    (prefix / "lib/pkgconfig").mkdir(parents=True)
    for library in Path("/usr/lib").glob(f"{BUILD.cpu}-*/libopen-trace-format2.so*"):
        shutil.copy(library, prefix / "lib")
    (prefix / "lib/pkgconfig/otf2.pc").write_text(
        f"Name: otf2\nDescription:\nVersion: 3\nCflags: -I{prefix}/include\n"
        f"Libs: -L{prefix}/lib -lopen-trace-format2\n"
    )
    return prefix


@rebuilds
@needs_mpi
def test_the_tarball_serves_other_projects_once_its_sources_are_gone(run):
    prefix, stage = run.directory / "opt/papitrace", run.directory / "stage"
    otf2 = copy_of_otf2(run.directory / "otf2")
    run("make", "-C", BUILD.build, "dist")
    shipped = output_of("tar", "tf", f"{BUILD.build}/papitrace-{BUILD.version}.tar.gz").split()
    assert [name for name in shipped if name.endswith((".o", ".lo", ".Po", ".dirstamp"))] == []
    script = f"""set -e; tar xf {BUILD.build}/papitrace-{BUILD.version}.tar.gz; cd papitrace-*
        ./configure --prefix={prefix} --with-otf2={otf2} MPICC={BUILD.mpicc}
        make -j2; make install DESTDIR={stage}; cd ..; rm -r papitrace-*"""
    run("sh", "-c", script, env={"PATH": path_without_maintainer_tools(run.directory / "bin")})
    prefix.parent.mkdir()
    Path(f"{stage}{prefix}").rename(prefix)
    assert [path for path in stage.rglob("*") if not path.is_dir()] == []

    for program in build_with_make(run, prefix) + build_with_cmake(run, prefix):
        check_stencil(run, program, prefix)
        assert f"{otf2}/lib/" in output_of("ldd", program)


@rebuilds
@needs_git
def test_a_clone_installs_and_stays_clean(run):
    script = f"""set -e; git clone -q {URL} clone; cd clone; autoreconf --install
        ./configure --prefix={run.directory}/home --without-mpi CFLAGS='-O1 -flto'
        make -j2 install; git status --short >../untracked; cd ..; rm -rf clone
        export PKG_CONFIG_PATH=home/lib/pkgconfig
        cc -static {SOURCE}/examples/hello.c $(pkg-config --static --cflags --libs papitrace) -lm"""
    run("sh", "-c", script)
    assert (run.directory / "untracked").read_text() == ""
    assert listing(run.directory / "home") == ["bin", "include", "lib", "share"]
    trace = run("./a.out", EVENTS="page-faults").trace
    assert len(trace.visits("block")) == 10 and len(trace.counters) == 1


@rebuilds
@needs_git
@pytest.mark.parametrize("location", [SOURCE.resolve(), f"git+{URL}"], ids=["folder", "git"])
def test_pip_installs_into_a_fresh_environment(run, location):
    run(BUILD.python, "-m", "venv", "env")
    run("env/bin/pip", "install", "--no-index", location, env={"CFLAGS": "-O0"})
    run("env/bin/python", "-c", "import papitrace\nwith papitrace.region('a'): pass")
    assert " a\n" in run("env/bin/papitrace", "report", run.folder).stdout
    assert list(run.directory.glob("env/lib/*/site-packages/papitrace/py.typed"))


@rebuilds
def test_spack_can_verify_the_tarball_beside_its_recipe(run):
    run("make", "-C", BUILD.build, "spack-repo")
    package = Path(BUILD.build, "spack/spack_repo/papitrace/packages/papitrace")
    tarball = package / f"papitrace-{BUILD.version}.tar.gz"
    recipe = (package / "package.py").read_text()
    checksum = hashlib.sha256(tarball.read_bytes()).hexdigest()
    assert f'version("{BUILD.version}", sha256="{checksum}")' in recipe and tarball.name in recipe


@rebuilds
@pytest.mark.parametrize("options", [["--with-otf2=/usr"], []])
def test_otf2_is_found_although_pkg_config_is_of_another_prefix(run, options):
    foreign = run.directory / "pkg-config"
    foreign.write_text('#!/bin/sh\nPKG_CONFIG_LIBDIR=/nowhere exec /usr/bin/pkg-config "$@"\n')
    foreign.chmod(0o755)
    path = f"{run.directory}:{os.environ['PATH']}"
    run(SOURCE / "configure", "--without-mpi", *options, env={"PATH": path})
    assert "-lopen-trace-format2" in (run.directory / "tests/build.json").read_text()


@rebuilds
@pytest.mark.parametrize(
    "options, remedy",
    [
        ("--with-papi=/nowhere", "libpapi-dev"),
        ("--with-otf2=/nowhere", "libopen-trace-format2-dev"),
        ("MPICC=/nowhere/mpicc", "libopenmpi-dev"),
        ("--with-other-mpis=/nowhere", "the prefix or the mpicc"),
        ("'--prefix=/my opt'", "symbolic link"),
        ("--disable-shared --with-python", "--enable-shared"),
    ],
)
def test_configure_names_the_remedy(run, options, remedy):
    if (SOURCE / "config.status").exists():
        pytest.skip("the source tree is configured in place, which rules out a second build")
    assert remedy in run(SOURCE / "configure", *shlex.split(options), status=1).stderr
