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
    outcome = filtered(names("EXCLUDE *\noops INCLUDE\nSCOREP_NAMES"), command, ranks=2)
    outcome.warning("line 4")
    assert outcome.trace.shape(rank=1).split()[1:] == ["MPI_Barrier", "MPI_Finalize"]


def test_the_report_writes_a_filter_for_tiny_regions(run, filtered):
    tiny = ["f(char const*, int[2])", "EXCLUDE", "a#b\\c?"]
    script = [word for name in tiny for word in ("pairs", name, "50000")]
    command = run.script_command([*script, "pairs", "f(char const**, int[2])", "1"])
    run(*command)
    outcome = filtered(run(TOOL, "report", "--format=filter", run.folder).stdout, command)
    assert (outcome.trace.shape(), outcome.warnings) == ("f(char const**, int[2])", [])
