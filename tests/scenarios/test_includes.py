import shutil

import pytest
from harness import SOURCE

CHECK = SOURCE / "scripts/check-includes"


def test_includes_point_down(run):
    assert run(CHECK).stdout == ""


def complaint_about(run, name, line):
    for part in ("lib", "tools", "include", "python"):
        shutil.copytree(SOURCE / part, run.directory / part, copy_function=shutil.copyfile)
    path = run.directory / name
    path.parent.parent.chmod(0o700)
    path.parent.mkdir(exist_ok=True)
    path.parent.chmod(0o700)
    with path.open("a") as file:
        file.write(line + "\n")
    (complaint,) = run(CHECK, run.directory, status=1).lines
    return complaint


@pytest.mark.parametrize(
    "folder, header, complaint",
    [
        ("lib/journal", '"record/record.h"', "must not include record"),
        ("lib/record", "<mpi.h>", "must not include mpi"),
        ("lib/replay", "<otf2/otf2.h>", "must not include otf2"),
        ("lib/adapters/mpi", '"record/session.h"', "must not include record/session"),
        ("lib/adapters/mpi", '"adapters/openmp/frames.h"', "must not include adapters/openmp"),
        ("lib/base", '"../otf2/archive.h"', "must not include .."),
        ("include", "<papi.h>", "must not include papi"),
        ("tools/analysis", '"commands/report/findings.h"', "must not include commands"),
        ("lib/cuda", '"base/text.h"', "has no place in the map"),
    ],
)
def test_an_include_against_the_map_is_named(run, folder, header, complaint):
    line = complaint_about(run, f"{folder}/new.h", f"#include {header}")
    assert line.startswith(folder) and complaint in line


def test_a_cycle_inside_a_folder_is_named(run):
    line = complaint_about(run, "lib/record/patterns.c", '#include "record/filter_file.h"')
    assert line.endswith("circle: record/filter_file record/patterns")


def test_a_lock_outside_its_owner_is_named(run):
    line = complaint_about(run, "lib/api/control.c", "GUARD(LOCK_SESSION);")
    assert line == "lib/api/control.c takes LOCK_SESSION, which is private to lib/record/session.c"
