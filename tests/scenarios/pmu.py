"""A CPU with hardware counters, simulated by tests/programs/simulated_pmu.c."""

import os
import shlex

import pytest
from harness import BUILD, HIDDEN_CPU
from page_faults import TOUCH

# PAPI then defines its presets as for this CPU, whatever the machine has.
SKYLAKE = {"LIBPFM_FORCE_PMU": "skl"}

CPUS = sorted(os.sched_getaffinity(0))
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="this needs two CPUs")
on_x86 = pytest.mark.skipif(BUILD.cpu != "x86_64", reason="this simulates an x86 CPU")

TWO_CORE_TYPES = {
    # A newer libpfm4 looks for the PMU of the Skylake that it takes the CPU for.
    "cpu/type": 4,
    "cpu/perf_event_mux_interval_ms": 4,
    "cpu_core/type": 4,
    "cpu_core/cpus": "0-7",
    "cpu_atom/type": 10,
    "cpu_atom/cpus": "8-15",
}


def with_pmus(run, files):
    """A command prefix under which sysfs describes only these PMUs. It needs can_mount."""
    folder = run.directory / "pmus"
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{content}\n")
    mount = f'mount --bind {shlex.quote(str(folder))} /sys/bus/event_source/devices && exec "$@"'
    return ["unshare", "-m", "sh", "-c", mount, "sh"]


def simulate(run, script=TOUCH, prefix=(), cpu=HIDDEN_CPU, pmu=None, **options):
    """`pmu` holds the simulation's variables, without their PMU_."""
    env = {**cpu, **{f"PMU_{name}": value for name, value in (pmu or {}).items()}}
    program = run.compiler.script("simulated_pmu.c")
    return run(*prefix, program, *shlex.split(script), env=env, **options)
