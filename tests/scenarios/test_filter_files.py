"""PAPITRACE_FILTER, which reads Score-P's filter files."""

import pytest
from harness import BUILD, TOOL, needs_libdw, needs_mpi
from test_functions import FILTERED_THROW

SCRIPT = ["pairs", "a", "1", "pairs", "ab", "1", "pairs", "b c", "1", "pairs", "d#", "1"]


def names(rules):
    return f"SCOREP_REGION_NAMES_BEGIN\n{rules}\nSCOREP_REGION_NAMES_END\n"


@pytest.fixture
def filtered(run, tmp_path):
    def trace(text, command=None, **options):
        (tmp_path / "rules").write_bytes(text if isinstance(text, bytes) else text.encode())
        return run(*(command or run.script_command(SCRIPT)), FILTER="rules", **options)

    return trace


@pytest.mark.parametrize(
    "text, kept",
    [
        ("", "a ab b c d#"),
        (names("EXCLUDE a"), "ab b c d#"),
        (names("EXCLUDE *\n  INCLUDE a*\nEXCLUDE ab"), "a"),
        (names("INCLUDE a"), "a ab b c d#"),
        (names("EXCLUDE\n\ta # ab\n\tb\\ c d\\#"), "ab"),
        (names("EXCLUDE [ab]?"), "a b c d#"),
        (names("EXCLUDE MANGLED a DEMANGLED ab"), "b c d#"),
        (names("EXCLUDE a") + names("EXCLUDE ab"), "b c d#"),
        ("SCOREP_REGION_NAMES_BEGIN EXCLUDE a", "ab b c d#"),
        ("\ufeff" + names("EXCLUDE a # note\nab").replace("\n", "\r\n"), "b c d#"),
        (names("EXCLUDE\u00a0a # note\nab").replace("\n", "\r"), "b c d#"),
    ],
)
def test_rules(filtered, text, kept):
    outcome = filtered(text)
    assert (outcome.trace.shape(), outcome.warnings) == (kept, [])


@pytest.mark.parametrize(
    "text, line, word",
    [
        ("\nEXCLUDE ab\n" + names("EXCLUDE a"), 2, "EXCLUDE"),
        (names("ab\nEXCLUDE a"), 2, "ab"),
        (names("EXCLUDE a\nINCLUED ab"), 3, "INCLUED"),
        (names("EXCLUDE a\ninclude ab").replace("\n", "\r\n"), 3, "include"),
        (names("EXCLUDE a \\"), 2, "\\"),
        (names("MANGLED\nEXCLUDE a"), 2, "MANGLED"),
        (names("EXCLUDE a") + "SCOREP_FILE_NAMES_END", 4, "SCOREP_FILE_NAMES_END"),
        (
            "SCOREP_REGION_NAMES_BEGIN\nEXCLUDE a\nSCOREP_REGION_NAME_END",
            3,
            "SCOREP_REGION_NAME_END",
        ),
    ],
)
def test_a_bad_line_is_named_and_the_rest_holds(filtered, text, line, word):
    outcome = filtered(text)
    assert outcome.warning(f'rules, line {line}: "{word}"') in outcome.trace.notices
    assert outcome.trace.shape() == "ab b c d#"


def test_a_filter_that_cannot_be_read(run, filtered):
    filtered(names("EXCLUDE a").encode("utf-16")).warning("UTF-8")
    run.script(SCRIPT, FILTER="/dev/zero").warning("no regular file")
    outcome = run.script(SCRIPT, FILTER="missing")
    assert outcome.warning("missing", "No such file") and outcome.trace.shape() == "a ab b c d#"
    run.script(SCRIPT, FILTER="missing", STRICT="on", status=1)


@needs_libdw
def test_files_and_mangled_names(filtered, compiler):
    flags = ("-finstrument-functions", "-g", *FILTERED_THROW)
    program = [compiler.build("functions.cpp", compiler=BUILD.cxx, flags=flags)]
    rules = names("EXCLUDE MANGLED _ZNK4mesh4grid6refineEid\nEXCLUDE *twice<int>(int) main")
    assert filtered(rules, program).trace.shape() == "mesh::attempt() mesh::attempt()"

    def with_files(more):
        files = f"SCOREP_FILE_NAMES_BEGIN EXCLUDE */programs/* {more} SCOREP_FILE_NAMES_END\n"
        return filtered(files + names("EXCLUDE * INCLUDE main"), program)

    assert with_files("INCLUDE *.cpp").trace.shape() == "main"
    assert not any("trace written" in line for line in with_files("").said)


@needs_mpi
def test_mpi_calls_stay(run, filtered):
    command = run.script_command("mpi_init pairs a 1 barrier mpi_finalize")
    outcome = filtered(names("EXCLUDE *\na INCLUDE\nSCOREP_NAMES"), command, ranks=2)
    outcome.warning("line 4")
    assert outcome.trace.shape(rank=1).split()[1:] == ["MPI_Barrier", "MPI_Finalize"]


def test_the_report_writes_a_filter_for_tiny_regions(run, filtered):
    tiny = ["f(char const*, int[2])", "EXCLUDE", "a#b\\c?"]
    script = [word for name in tiny for word in ("pairs", name, "50000")]
    command = run.script_command([*script, "pairs", "f(char const**, int[2])", "1"])
    run(*command)
    outcome = filtered(run(TOOL, "report", "--format=filter", run.folder).stdout, command)
    assert (outcome.trace.shape(), outcome.warnings) == ("f(char const**, int[2])", [])


@pytest.mark.parametrize(
    "rules, kept",
    [
        ('EXCLUDE "a"', "ab b c d#"),
        ("EXCLUDE a, ab", "b c d#"),
        ("EXCLUDE a , 'b c', \"d#\" # note", "ab"),
    ],
)
def test_rules_as_people_type_them(filtered, rules, kept):
    outcome = filtered(names(rules))
    assert (outcome.trace.shape(), outcome.warnings) == (kept, [])


@pytest.mark.parametrize("name", ["solve(double*, int) const", "operator[](int)", "x(f(a, b), c)"])
def test_a_name_pasted_from_the_report(run, filtered, name):
    command = run.script_command(["pairs", name, "1", "pairs", "kept", "1", "pairs", "a", "1"])
    for outcome in (
        filtered(names(f"EXCLUDE {name} a"), command),
        run(*command, EXCLUDE=f"{name},'a'"),
    ):
        assert (outcome.trace.shape(), outcome.warnings) == ("kept", [])


@needs_libdw
@pytest.mark.skipif(not BUILD.fc, reason="there is no Fortran compiler")
@pytest.mark.parametrize(
    "rules", ["inner __grid_MOD_other outer_", "INNER Grid::Other OUTER", "inn* *_MOD_oth* outer"]
)
def test_fortran_routines_go_by_the_names_that_score_p_shows(run, filtered, rules):
    flags = ("-g", "-finstrument-functions")
    program = run.compiler.build("routines.f90", compiler=BUILD.fc, flags=flags)
    outcome = filtered(names(f"EXCLUDE {rules}"), [program])
    shape = outcome.trace.shape()
    assert outcome.warnings == [] and "grid::kept" in shape
    assert not any(name in shape for name in ("inner", "other", "outer"))


def test_each_pattern_that_matched_nothing_is_named(filtered):
    outcome = filtered(names("EXCLUDE a abb ab,a"), EXCLUDE="tiny io")
    first, second, third = outcome.warnings
    assert first == '"abb" in PAPITRACE_FILTER matched no region. The nearest is "ab"'
    assert '"ab,a"' in second and "put spaces between" in second
    assert '"tiny io" in PAPITRACE_EXCLUDE' in third and "put commas between" in third
    assert len(outcome.trace.notices) == 3


@needs_mpi
def test_a_pattern_needs_to_match_on_one_rank_only(run, filtered):
    command = run.script_command("mpi_init rank 2 { pairs a 1 } mpi_finalize")
    outcome = filtered(names("EXCLUDE a MPI_Init*"), command, ranks=3)
    outcome.warning('"MPI_Init*"', "use PAPITRACE_EXCLUDE")


def test_relative_paths_count_from_where_the_program_was_started(run, filtered):
    (run.directory / "case").mkdir()
    command = run.script_command("chdir case pairs a 1 pairs b 1")
    outcome = filtered(names("EXCLUDE a"), command, OUTPUT="trace", JOURNAL_DIR="windows")
    assert (outcome.trace.shape(), outcome.warnings) == ("b", [])
    assert (run.directory / "windows").exists() and not list((run.directory / "case").iterdir())

    run.script("chdir case setenv PAPITRACE_OUTPUT mine pairs a 1", OUTPUT="trace")
    assert (run.directory / "case/mine/traces.otf2").exists()


def test_run_anchors_relative_paths_ahead_of_a_wrapper_script(run, filtered):
    (run.directory / "case").mkdir()
    wrapper = [TOOL, "run", "sh", "-c", 'cd case && exec "$@"', "sh"]
    command = [*wrapper, *run.script_command("pairs a 1 pairs b 1")]
    assert filtered(names("EXCLUDE a"), command, OUTPUT="trace").trace.shape() == "b"
