import shutil

import pytest
from harness import SOURCE

CHECK = SOURCE / "scripts/check-includes"


def test_includes_point_down(run):
    assert run(CHECK).stdout == ""


@pytest.mark.parametrize(
    "folder, header, complaint",
    [
        ("lib/journal", '"record/record.h"', "must not include record"),
        ("lib/record", "<mpi.h>", "must not include mpi"),
        ("lib/mpi", "<otf2/otf2.h>", "must not include otf2"),
        ("lib/base", '"../archive/archive.h"', "must not include .."),
        ("include", "<papi.h>", "must not include papi"),
        ("lib/cuda", '"base/text.h"', "has no place in the flow"),
    ],
)
def test_an_include_against_the_flow_is_named(run, folder, header, complaint):
    for part in ("lib", "include", "python"):
        shutil.copytree(SOURCE / part, run.directory / part)
    (run.directory / folder).mkdir(exist_ok=True)
    (run.directory / folder).chmod(0o700)
    (run.directory / folder / "new.h").write_text(f"#include {header}\n")
    (line,) = run(CHECK, run.directory, status=1).lines
    assert line.startswith(folder) and complaint in line
