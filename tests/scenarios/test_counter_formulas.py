"""Formulas that PAPITRACE_EVENTS names, from the setting to the report."""

import csv
import json

import pytest
from harness import TOOL, native, needs_mpi, uninstrumented

pytestmark = [native, uninstrumented]
SCRIPT = "touch warm 1 touch fresh 1000 touch none 0"


def derived_in(run):
    report = json.loads(run(TOOL, "report", "--format=json", run.folder).stdout)
    return {region["name"]: region["derived"] for region in report["regions"]}


@pytest.mark.parametrize(
    "formula, value",
    [
        ("minor-faults/page-faults", 1),
        (" ( 2*page-faults + minor-faults ) / 1.5e3 ", 2),
        ("page-faults - minor-faults/4 - 50", 700),
        ("-page-faults*-.5", 500),
        ("faults/minor-faults/faults", 0.001),
        ("software/config=2,config1=0/u/{page-faults:u=1}*100", 100),
        ("faults=node/10", 100),
    ],
)
def test_a_formula_is_computed_for_each_region(run, formula, value):
    assert run.script(SCRIPT, EVENTS=f"task-clock,share={formula},again=faults/2").warnings == []
    assert derived_in(run)["fresh"] == {"share": value, "again": 500}


def test_it_is_shown_as_the_built_in_ratios_are(run):
    outcome = run.script(SCRIPT, EVENTS="minor %=100*minor-faults/faults; -big = faults*4096")
    assert list(outcome.trace.counters) == ["minor-faults", "faults"]
    assert derived_in(run)["none"] == {"minor %": None, "-big": 0}
    text = run(TOOL, "report", run.folder).stdout.split("Derived from exclusive counts\n")[1]
    rows = [line.split() for line in text.splitlines()]
    assert rows[0] == ["minor", "%", "-big", "region"]
    assert ["100.000", "4.096e+06", "fresh"] in rows and ["-", "0.000", "none"] in rows
    table = csv.DictReader(run(TOOL, "report", "--format=csv", run.folder).lines)
    (fresh,) = [row for row in table if row["name"] == "fresh"]
    assert (fresh["minor %"], fresh["'-big"]) == ("100", "4096000")


@needs_mpi
def test_it_survives_a_kill_and_is_kept_once_for_all_ranks(run):
    script = f"mpi_init {SCRIPT} barrier crash kill"
    run.script(script, ranks=2, EVENTS="half=faults/2", status=None)
    run.finish()
    assert derived_in(run)["fresh"] == {"half": 1000}


@pytest.mark.parametrize(
    "formula, cause",
    [
        ("y=faults/", "an event or a number is missing"),
        ("y=(faults/2", "closing bracket"),
        ("y=faults/2)", "opening bracket"),
        ("y=2 faults*2", "missing between two terms"),
        ("y=1/2", "names no event"),
        ("y=" + "+".join(["faults"] * 40), "too long"),
        ("y=" + "(" * 900, "too long"),
        ("x=faults/3", "an earlier formula has that name"),
    ],
)
def test_a_wrong_formula_is_explained_and_costs_nothing_else(run, formula, cause):
    run.script(SCRIPT, EVENTS=f"x=faults/2, {formula}, x=faults/2").warning(cause)
    assert derived_in(run)["fresh"] == {"x": 500}


@pytest.mark.parametrize(
    "formula, remedy", [("faults/page-fualts", "Did you mean"), ("faults-cs", "spaces around")]
)
def test_a_formula_without_its_counter_has_no_value(run, formula, remedy):
    run.script(SCRIPT, EVENTS=f"faults, x={formula}").warning("formula x has no value", remedy)
    assert derived_in(run)["fresh"] == {"x": None}
