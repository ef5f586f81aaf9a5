"""What the libraries export, and that it stays as programs expect it."""

import re

import pytest
from harness import (
    BUILD,
    LIBRARY_DIR,
    SOURCE,
    STATIC_LINK,
    needs_program,
    needs_shared,
    needs_static,
    output_of,
    uninstrumented,
)

LIBRARY = LIBRARY_DIR / "libpapitrace.so"


def exports(*how):
    table = output_of("nm", "--defined-only", "--extern-only", "--portability", *how)
    return set(re.findall(r"^(\w+) \w ", table, re.M))


@needs_shared
def test_only_the_interface_and_the_mpi_wrappers_are_exported():
    header = "".join(path.read_text() for path in SOURCE.glob("include/*.h"))
    declared = set(re.findall(r"^PAPITRACE_FUNCTION\([^,]+,\s+(\w+)", header, re.M))
    not_in_c = re.compile(r"(?i)mpi_|papif?_hl_|papitrace_\w+_$|papitrace_inner_|kokkosp_")
    in_c = {name for name in exports("-D", LIBRARY) if not not_in_c.match(name)}
    hooks = {"__cyg_profile_func_enter", "__cyg_profile_func_exit", "ompt_start_tool", "dlclose"}
    assert in_c == declared | hooks | {"papitrace_loader_hook", "InitializeInjectionNvtx2"}


@needs_shared
@needs_static
@uninstrumented
def test_both_libraries_export_the_same():
    """But the shared one has the entry points of every MPI, and what its adapters need."""
    static, shared = exports(STATIC_LINK[0]), exports("-D", LIBRARY)
    assert static <= shared
    assert [n for n in shared - static if not re.match("(?i)mpi_|papitrace_inner_", n)] == []


@needs_static
def test_a_program_may_use_our_inner_names(run, compiler):
    source = run.directory / "names.c"
    source.write_text(
        """#include <papitrace.h>
        int session = 1, notice = 2;
        int journal_open(void) { return session + notice; }
        int main(void) { PAPITRACE_SCOPE("a"); return journal_open(); }"""
    )
    assert run(compiler.build(source, libraries=tuple(STATIC_LINK)), status=3).trace.shape() == "a"


@needs_shared
@needs_program("abidiff")
def test_the_abi_is_the_recorded_one(run):
    if (BUILD.cc, BUILD.cflags, BUILD.cpu) != ("gcc", "-g -O2", "x86_64"):
        pytest.skip("the record is of GCC's default build on x86-64")
    compare = ("abidiff", "--no-architecture", "--exported-interfaces-only", "--suppressions")
    compare += (SOURCE / "packaging/abi-suppressions",)
    record = SOURCE / "packaging/abi.xml"
    assert run(*compare, record, LIBRARY, status=None).status == 0, "if meant, run make abi-update"

    # The comparison does notice a changed parameter.
    line = r"(<function-decl name='papitrace_region_end'.*\n).*<parameter .*\n"
    (run.directory / "other.xml").write_text(re.sub(line, r"\1", record.read_text()))
    assert "papitrace_region_end" in run(*compare, "other.xml", LIBRARY, status=4).stdout


def test_the_manual_has_the_table_of_records(run):
    table = run(f"{BUILD.build}/doc/record_table").stdout
    assert "| 16, 17 | Send; Receive | `comm`, `peer`, `tag`, `bytes` |" in table
    assert f"\n\n{table}\n" in (SOURCE / "doc/journal.md").read_text(), "make update-record-table"
