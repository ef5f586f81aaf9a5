"""Prints one of the sources that are made from calls.txt: generate.py TABLE OUTPUT_NAME."""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import Callable

from call_table import Call, Parameter, read_table

BANNER = "/* Generated from calls.txt by generate.py. Edit those instead. */"
HANDLES = ("Comm", "Datatype", "Group", "Op", "Win", "File", "Message", "Request")
ONLY_IN_C = ("argc", "argv")


def call_list(calls: list[Call]) -> list[str]:
    rows = [f"    X({call.name}, ROLE_{call.role.upper()}) \\" for call in calls if not call.suffix]
    return ["#define MPI_CALLS(X) \\", *rows, ""]


def wrapper_body(call: Call, real: str, language: str, convert: Callable[[str], str]) -> list[str]:
    """What a wrapper does in any language. `real` is an expression that gives the return code."""

    def statements(attribute: str, indent: int) -> list[str]:
        return [" " * indent + convert(code) + ";" for code in call.code(attribute)]

    begin = "call_begin"
    returned = ["    call_returned(call);"]
    after = statements("after", 8)
    if call.has("starts_mpi"):
        begin, returned, after = "lifecycle_begin", [], ["        lifecycle_started();"]
    elif call.has("no_region"):
        begin = "call_begin_unseen"
    elif call.has("poll"):
        begin = "poll_begin"
        returned = [
            f"    if (result == MPI_SUCCESS && !({convert(call.code('poll')[0])})) {{",
            "        poll_failed(call);",
            *statements("on_miss", 8),
            "        poll_end_failed(call);",
            "        return result;",
            "    }",
            "    poll_returned(call);",
        ]
    return [
        "{",
        "    struct call call[1] __attribute__((cleanup(call_end_if_abandoned)));",
        *(["    WRAPPER_NOTES_CALLER(in_c);"] if language == "LANGUAGE_C" else []),
        f"    if (!{begin}(call, CALL_{call.name}, {language}))",
        f"        return {real};",
        *statements("before", 4),
        f"    int result = {real};",
        *returned,
        "    if (result == MPI_SUCCESS) {",
        *after,
        "    } else {",
        *statements("on_failure", 8),
        "        call_failed(result);",
        "    }",
        "    call_end(call);",
        "    return result;",
        "}",
        "",
    ]


def c_wrapper(call: Call) -> list[str]:
    declared = ", ".join(p.declaration for p in call.parameters) or "void"
    name = call.name + call.suffix
    real = f"CHAIN_CALL(&link_{name}, P{name}, {', '.join(p.name for p in call.parameters)})"
    body = wrapper_body(
        call, real, "LANGUAGE_C", lambda code: re.sub(r"LENGTH\(\w+\)", "SIZE_MAX", code)
    )
    link = f'static struct chain_link link_{name} = {{.name = "{name}"}};'
    # A newer function is weak, so that the adapter also serves an older MPI of its family.
    weak = [f"#pragma weak P{name}"] if call.suffix or call.has("mpi_4") else []
    return [*weak, link, f"EXPORTED int {name}({declared})", *body]


def from_fortran(parameter: Parameter, dereferenced: bool) -> str:
    """The C value of a parameter that Fortran passed by reference."""
    name, base_type = parameter.name, parameter.base_type
    if parameter.is_pointer and not dereferenced:
        return name
    if base_type[len("MPI_") :] in HANDLES:
        return f"P{base_type.replace('Datatype', 'Type')}_f2c(*(MPI_Fint *){name})"
    return f"(*({base_type} *){name})"


def fortran_wrapper(call: Call) -> list[str]:
    parameters = {p.name: p for p in call.parameters if p.name not in ONLY_IN_C}
    lengths = [f"{p.name}_length" for p in parameters.values() if p.base_type == "char"]
    declared = [*(f"void *{name}" for name in parameters), "MPI_Fint *error"]
    declared += [f"size_t {length}" for length in lengths]
    passed = ", ".join([*parameters, "error", *lengths])
    stem = call.name.lower()

    def convert(code: str) -> str:
        def replace(match: re.Match[str]) -> str:
            parameter = parameters.get(match[2])
            return from_fortran(parameter, bool(match[1])) if parameter else match[0]

        return re.sub(r"(\*?)(\w+)", replace, re.sub(r"LENGTH\((\w+)\)", r"\1_length", code))

    signature = ", ".join(declared)
    real = f"(((void (*)({signature}))fortran_next(next))({passed}), *error)"
    lines = [
        f"static int {stem}_wrapped(struct fortran_symbol *next, enum language language,",
        f"    {signature})",
        *wrapper_body(call, real, "language", convert),
        f"FORTRAN_2008_ENTRY({stem}, ({signature}), {passed})",
        f"FORTRAN_ENTRIES({stem}, {stem.upper()}, ({signature}), {passed})",
    ]
    if call.has("starts_mpi"):
        lines.append(f"FORTRAN_START_ENTRY({stem}, ({signature}), {passed})")
    if "address" in parameters and "win" in parameters:
        lines.append(f"FORTRAN_C_POINTER_ENTRY({stem}, ({signature}), {passed})")
    return [*lines, ""]


def wrappers(calls: list[Call], wrapper: Callable[[Call], list[str]]) -> list[str]:
    lines = ['#include "adapters/mpi/hooks.h"', ""]
    for call in calls:
        need = "HAVE_MPI_LARGE_COUNTS" if call.suffix else "HAVE_MPI_4" if call.has("mpi_4") else ""
        lines += [f"#ifdef {need}", *wrapper(call), "#endif"] if need else wrapper(call)
    return lines


def c_wrappers(calls: list[Call]) -> list[str]:
    return ['#include "adapters/mpi/chain.h"', *wrappers(calls, c_wrapper)]


def fortran_wrappers(calls: list[Call]) -> list[str]:
    plain = [call for call in calls if not call.suffix]
    return ['#include "adapters/mpi/fortran.h"', *wrappers(plain, fortran_wrapper)]


def entry_points(call: Call) -> list[tuple[str, int]]:
    """The symbols of a call in any MPI, each with the number of its arguments."""
    in_c = [(call.name + call.suffix, len(call.parameters))]
    if call.suffix:
        return in_c
    passed = [p for p in call.parameters if p.name not in ONLY_IN_C]
    count = len(passed) + 1 + sum(p.base_type == "char" for p in passed)
    endings = ["_", "_f08_"]
    if {"address", "win"} <= {p.name for p in passed}:
        endings.append("_cptr_")
    if any(p.base_type == "void" for p in passed):
        endings.append("_f08ts_")
    return in_c + [(call.name.lower() + ending, count) for ending in endings]


def stubs(calls: list[Call]) -> list[str]:
    points = [("MPI_Session_init", 3), *(point for call in calls for point in entry_points(call))]
    lines = [
        '#include "adapters/mpi_entry/binder.h"',
        '#include "adapters/mpi_entry/call_sites.h"',
        f"const size_t stub_count = {len(points)};",
        f"_Atomic(stub_target) stub_targets[{len(points)}];",
        "const char *const stub_names[] = {",
        *(f'    "{name}",' for name, _ in points),
        "};",
    ]
    for number, (name, count) in enumerate(points):
        passed = ", ".join(f"a{i}" for i in range(count))
        declared = ", ".join(f"argument a{i}" for i in range(count)) or "void"
        body = f"NOTE_CALLER({'in_fortran' if name.endswith('_') else 'in_c'}); "
        body += f"int result = ((int (*)({declared}))binder_target({number}))({passed});"
        body += " binder_note_start();" * bool(re.match(r"(?i)mpi_init(_|$)", name))
        body += " return result;"
        lines.append(f"EXPORTED int {name}({declared}) {{ {body} }}")
        if name.endswith("_") and not name.endswith(("_f08_", "_f08ts_", "_cptr_")):
            for alias in (name + "_", name[:-1].upper()):
                lines.append(f'EXPORTED int {alias}({declared}) __attribute__((alias("{name}")));')
    return lines


OUTPUTS = {
    "call_list.h": call_list,
    "stubs.c": stubs,
    "wrappers_c.c": c_wrappers,
    "wrappers_fortran.c": fortran_wrappers,
}


def main() -> None:
    table, output = sys.argv[1:]
    print("\n".join([BANNER, *OUTPUTS[Path(output).name](read_table(Path(table)))]))


if __name__ == "__main__":
    main()
