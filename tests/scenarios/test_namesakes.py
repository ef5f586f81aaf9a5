"""Functions that share a name, or whose symbol could be misread."""

import json

import pytest
from harness import BUILD, PROGRAMS, line_with, needs_libdw
from test_functions import build, report

pytestmark = [pytest.mark.skipif(not BUILD.fc, reason="there is no Fortran compiler"), needs_libdw]
SOURCE = PROGRAMS / "namesakes.f90"


def calls_in(run):
    return {
        r["name"]: r["calls"] for r in json.loads(report(run, "--format=json").stdout)["regions"]
    }


def test_the_report_keeps_them_apart_and_spares_the_slow_one(run, compiler):
    program = build(compiler, "-O0", source=SOURCE.name, cc=BUILD.fc)
    run(program)
    calls = calls_in(run)
    tiny, slow, unused = (line_with(SOURCE, f"the {k} one") for k in ("tiny", "slow", "unused"))
    assert [calls[f"helper (namesakes.f90:{line})"] for line in (tiny, slow)] == [20000, 1]
    assert calls["calc_mp_energy"] == calls["shapes.inside::hidden"] == 1
    assert "EXCLUDE" not in report(run).stdout + report(run, "--format=filter").stdout
    never_ran = json.loads(report(run, "--coverage", program, "--format=json").stdout)["never_ran"]
    assert [(f["name"], f["line"]) for f in never_ran][1:] == [("helper", unused)]


def test_a_file_name_is_enough_where_it_differs(run, compiler):
    for name in ("first", "second"):
        (run.directory / f"{name}.c").write_text(
            f"static void init(void) {{}}\n__attribute__((constructor)) void {name}() {{ init(); }}"
        )
    (run.directory / "main.c").write_text("int main(void) {}")
    sources = [run.directory / f"{name}.c" for name in ("main", "first", "second")]
    run(compiler.build(*sources, flags=("-finstrument-functions", "-g")))
    assert set(calls_in(run)) == {"main", "first", "second", "init (first.c)", "init (second.c)"}


def test_an_end_by_name_is_for_the_marked_region_not_the_function(run):
    program = run.compiler.build("same_name.c", flags=("-O0", "-g", "-finstrument-functions"))
    assert run(program).trace.shape() == "main(solve(solve) solve after)"
