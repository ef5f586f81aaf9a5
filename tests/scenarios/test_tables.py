"""The tables of papitrace export, and papitrace.load."""

import json
import subprocess

import pytest
from harness import BUILD, TOOL
from profiles import TIGHT, table_of
from python_programs import needs_python, python
from synthetic import ranks_of

NAMES = ["=SUM(A1)", "'=quoted", "'plain", "NA", 'a,"b"', "007"]
has_pandas = (
    BUILD.python
    and not subprocess.run(
        [BUILD.python, "-c", "import importlib.util as u; exit(not u.find_spec('pandas'))"]
    ).returncode
)


def test_each_table_has_its_rows(run):
    with ranks_of(run.folder, 2, ["cycles"]) as (sender, receiver):
        with sender.visit("main", 0, 500, ([0], [50])):
            sender.work("pack", 0, 300, ([0], [30]))
            sender.send(300, 1, size=64, tag=7)
        receiver.receive(100, 320, 0, size=64, tag=7)

    def rows(table, *options):
        return [",".join(row.values()) for row in table_of(run, table, *options)]

    assert rows("paths") == [
        "0,0,main,main,1,0.5,0.199,50,20",
        "0,0,pack,main > pack,1,0.3,0.3,30,30",
        "0,0,MPI_Send,main > MPI_Send,1,0.001,0.001,0,0",
        "1,0,MPI_Recv,MPI_Recv,1,0.22,0.22,0,0",
    ]
    assert rows("visits", "--ranks=0", "--from=0.4") == ["0,0,main,main,0.4,0.1,0.1,10"]
    assert rows("messages") == ["0,0,1,0,MPI_Send,world,7,64,0.3,0.32,0.02"]
    assert rows("waits") == ["1,0,MPI_Recv,MPI_Recv,late_sender,late_sender,0.1,0.2,0,0"]
    assert "--table" in run(TOOL, "export", "--format=csv", run.folder, status=2).stderr


def test_paths_are_by_thread_and_cover_a_gap(run):
    run.script("pairs tiny 200000 thread { pairs tiny 7 }", **TIGHT)
    assert [(row["thread"], row["calls"]) for row in table_of(run, "paths")] == [
        ("0", "200000"),
        ("1", "7"),
    ]
    assert "only the timeline" in run(TOOL, "export", "--table=visits", run.folder).stderr


def test_a_formula_stays_text(run):
    run.script([word for name in NAMES for word in ("pairs", name, "1")])
    assert [row["region"] for row in table_of(run, "visits")] == [
        "'=SUM(A1)",
        "''=quoted",
        *NAMES[2:],
    ]


@needs_python
@pytest.mark.skipif(not has_pandas, reason="the package's Python has no pandas")
def test_load_gives_names_and_parameters_as_they_were(run):
    recording = f"""
        for number, name in enumerate({NAMES!r}):
            with pt.region(name):
                if number > 0:
                    pt.parameter("step", 2**62 + number)
                    pt.parameter("phase", name)
        pt.finalize()

        tables = pt.load("trace")
        visits = tables.visits
        print(json.dumps([list(visits.region), list(visits.text_parameter_phase[1:])]))
        print(visits.parameter_step[1], visits.parameter_step.isna().sum())
        print(tables.paths.calls.sum(), len(tables["messages"]), len(tables.waits))
        try:
            pt.load("trace", ranks="3").paths
        except pt.Error as error:
            print(str(error).splitlines()[0])
    """
    names, steps, sizes, error = python(run, recording, "import json, papitrace as pt\n").lines
    assert json.loads(names) == [NAMES, NAMES[1:]]
    assert (steps, sizes) == (f"{2**62 + 1} 1", "6 0 0") and "--ranks takes" in error
