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
            "        return result;",
            "    }",
            "    poll_returned(call);",
        ]
    return [
        "{",
        "    struct call call[1] __attribute__((cleanup(call_end_if_abandoned)));",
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
    return [link, f"EXPORTED int {name}({declared})", *body]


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


OUTPUTS = {
    "call_list.h": call_list,
    "wrappers_c.c": c_wrappers,
    "wrappers_fortran.c": fortran_wrappers,
}


def main() -> None:
    table, output = sys.argv[1:]
    print("\n".join([BANNER, *OUTPUTS[Path(output).name](read_table(Path(table)))]))


if __name__ == "__main__":
    main()
