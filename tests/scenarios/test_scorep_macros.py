"""Programs that were annotated with Score-P's macros."""

import otf2
import pytest
from harness import BUILD, PROGRAMS, line_with

STRICT = "-Wall -Wextra -Wpedantic -Werror"
needs_fortran = pytest.mark.skipif(not BUILD.fc, reason="there is no Fortran compiler")
LANGUAGES = {
    "c": ("scorep_user.c", f"{BUILD.cc} -std=c99 {STRICT}"),
    "c++": ("scorep_user.c", f"{BUILD.cxx} -x c++ -std=c++11 {STRICT}"),
    "free form": ("scorep_user.F90", BUILD.fc),
    "fixed form": ("scorep_user.F90", f"{BUILD.fc} -ffixed-form"),
}
each_language = pytest.mark.parametrize(
    "language",
    [pytest.param(name, marks=[needs_fortran] if "form" in name else []) for name in LANGUAGES],
)


@each_language
def test_the_macros_are_recorded(run, compiler, language):
    source, command = LANGUAGES[language]
    outcome = run(compiler.build(source, compiler=command, flags=("-DSCOREP_USER_ENABLE",)))
    assert (outcome.lines, outcome.warnings) == (["0", "1"], [])
    trace = outcome.trace
    relax, last = ("void relax(int)", "scope(last)") if language == "c++" else ("relax", "last")
    assert trace.shape() == f"all(loop({relax}) loop({relax}) kept) {last}"
    assert trace.region("loop").region_role == otf2.RegionRole.LOOP
    step, solver, cells, residual = trace.visits(relax)[1].events
    assert (step.value, solver.string, cells.values, residual.values) == (1, "cg", [12], [0.25])
    assert trace.counters["residual"].unit == "m"
    if source.endswith(".c"):
        assert trace.region("loop").begin_line_number == line_with(PROGRAMS / source, '"loop"')


@each_language
def test_without_the_switch_no_library_is_needed(run, compiler, language):
    source, command = LANGUAGES[language]
    outcome = run(compiler.build(source, compiler=command, libraries=()))
    assert outcome.lines == ["0", "0"] and not run.folder.exists()
