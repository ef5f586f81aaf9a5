"""A recipe for Spack 1.0. make spack-repo fills in its version and checksum."""

from pathlib import Path

from spack.package import conflicts, depends_on, extends, license, variant, version
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage


class Papitrace(AutotoolsPackage):  # type: ignore[misc]
    """Records code regions, PAPI counters and MPI calls into OTF2 traces."""

    # There is no public download, so the tarball lies beside this file.
    url = Path(__file__).resolve().with_name("papitrace-%VERSION%.tar.gz").as_uri()

    license("BSD-3-Clause")
    version("%VERSION%", sha256="%SHA256%")

    variant("mpi", default=True, description="Trace MPI calls")
    variant("fortran", default=True, description="Build the Fortran module")
    variant("python", default=False, description="Build the Python package")
    variant("microhttpd", default=False, description="Build papitrace view --serve")
    variant("libdw", default=True, description="Give functions their files and lines")
    variant("static", default=True, description="Build the static library too")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("pkgconfig", type="build")
    depends_on("papi@5.7: +shared")
    depends_on("otf2@3:")
    depends_on("mpi@3.1:", when="+mpi")
    depends_on("elfutils", when="+libdw")
    depends_on("libmicrohttpd@0.9.71:", when="+microhttpd")
    extends("python@3.9:", when="+python")

    conflicts("platform=darwin", msg="papitrace needs Linux with the GNU C library")

    def configure_args(self) -> list[str]:
        spec = self.spec
        options = [f"--with-{name}={spec[name].prefix}" for name in ("papi", "otf2")]
        options += self.with_or_without("libdw") + self.with_or_without("python")
        options += self.with_or_without("microhttpd")
        options += [*self.enable_or_disable("static"), "--without-other-mpis"]
        options.append(f"MPICC={spec['mpi'].mpicc}" if spec.satisfies("+mpi") else "--without-mpi")
        if spec.satisfies("+python"):
            options.append(f"PYTHON={spec['python'].command.path}")
        if spec.satisfies("~fortran"):
            options.append("FC=no")
        return options
