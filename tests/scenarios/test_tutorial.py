"""Follows doc/tutorial.md: makes its edits, and runs its commands."""

import json
import os
import re
import shutil

from harness import BUILD, LIBRARY_DIR, SOURCE, TOOL, native, needs_mpi, needs_shared, slow
from harness import uninstrumented

BLOCKS = re.findall(r"```(sh|diff)\n(.*?)```", (SOURCE / "doc/tutorial.md").read_text(), re.S)

# These stand for an installation.
TOOLS = f"""
    mpicc() {{ command {BUILD.mpicc} "$@"; }}
    mpiexec() {{ command {BUILD.mpiexec} "$@"; }}
    pkg-config() {{ echo -I{SOURCE}/include -L{LIBRARY_DIR} -Wl,-rpath,{LIBRARY_DIR} -lpapitrace; }}
"""


def edit(file, block):
    lines = block.splitlines(keepends=True)
    before, after = ("".join(s[1:] for s in lines if s[0] != sign) for sign in "+-")
    assert file.read_text().count(before) == 1
    file.write_text(file.read_text().replace(before, after))


@needs_mpi
@needs_shared
@native
@uninstrumented
@slow
def test_the_tutorial_leads_to_a_faster_program(run):
    shutil.copy(SOURCE / "examples/fractal.c", run.directory)
    path = {"PATH": f"{TOOL.parent}:{os.environ['PATH']}"}
    printed = ""
    for kind, block in BLOCKS:
        if kind == "diff":
            edit(run.directory / "fractal.c", block)
        else:
            printed += run("bash", "-ec", TOOLS + block, env=path).stdout
    totals = re.findall(r"total depth: \d+", printed)
    assert len(totals) == 3 and len(set(totals)) == 1
    assert (run.directory / "marked/traces.html").exists()

    def faults(folder):
        regions = json.loads(run(TOOL, "report", "--format", "json", folder).stdout)["regions"]
        (prepare,) = [region for region in regions if region["name"] == "prepare"]
        return prepare["counters"]["page-faults"]["exclusive"]

    assert faults("marked") > 10 * faults("fixed") > 0
