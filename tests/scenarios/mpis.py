"""The MPIs to try: those that configure found, and the prefixes that TEST_MPIS names."""

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from harness import BUILD

# conda-forge's wrappers ask for compilers of its own.
SYSTEM_COMPILERS = "OMPI_CC=gcc OMPI_FC=gfortran MPICH_CC=gcc MPICH_FC=gfortran"


@dataclass(frozen=True)
class Mpi:
    mpicc: str
    launcher: str
    env: dict = field(default_factory=dict)

    def beside(self, tool):
        return Path(self.mpicc.replace("mpicc", tool))

    def build(self, compiler, source, flags="", **options):
        wrapper = self.beside("mpif90" if str(source).endswith("90") else "mpicc")
        if not wrapper.exists() or (wrapper.name.startswith("mpif90") and not BUILD.fc):
            pytest.skip(f"this needs {wrapper}")
        link = "-Wl,--allow-shlib-undefined" + self.run_path
        command = f"env {SYSTEM_COMPILERS} {wrapper} {flags} {link}"
        return compiler.build(source, compiler=command, **options)

    @property
    def run_path(self):
        """A RUNPATH, which LD_LIBRARY_PATH can override."""
        prefix = Path(self.mpicc).parents[1]
        return "" if prefix == Path("/usr") else f",--enable-new-dtags,-rpath,{prefix}/lib"

    def run(self, run, *command, ranks=2, **options):
        options["env"] = {**self.env, **options.get("env", {})}
        return run(self.launcher, "-n", ranks, *command, **options)


def of_wrapper(mpicc):
    return Mpi(mpicc, mpicc.replace("mpicc", "mpiexec"))


def of_prefix(prefix, others):
    """A prefix without a compiler, as Intel's runtime is, runs what conda's MPICH has built."""
    if (prefix / "bin/mpicc").exists():
        return of_wrapper(f"{prefix}/bin/mpicc")
    (mpich,) = [other for other in others if other.mpicc.endswith("/mpich/bin/mpicc")]
    env = {"LD_LIBRARY_PATH": f"{prefix}/lib", "I_MPI_FABRICS": "shm", "I_MPI_ROOT": prefix}
    return Mpi(mpich.mpicc, f"{prefix}/bin/mpiexec", env)


PREFIXES = [Path(prefix) for prefix in os.environ.get("TEST_MPIS", "").split()]
MPIS = [of_wrapper(shutil.which(mpicc)) for mpicc in BUILD.mpi_adapters.split()]
for prefix in PREFIXES:
    MPIS.append(of_prefix(prefix, MPIS))
each_mpi = pytest.mark.parametrize("mpi", MPIS, ids=[mpi.launcher for mpi in MPIS])
