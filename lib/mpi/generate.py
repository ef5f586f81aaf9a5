"""Prints one of the sources that are made from calls.txt: generate.py TABLE OUTPUT_NAME."""

from __future__ import annotations

import sys
from pathlib import Path

from call_table import Call, read_table

BANNER = "/* Generated from calls.txt by generate.py. Edit those instead. */"


def call_list(calls: list[Call]) -> list[str]:
    rows = [f"    X({call.name}, ROLE_{call.role.upper()}) \\" for call in calls]
    return ["#define MPI_CALLS(X) \\", *rows, ""]


def c_wrapper(call: Call) -> list[str]:
    declared = ", ".join(p.declaration for p in call.parameters) or "void"
    real = f"P{call.name}({', '.join(p.name for p in call.parameters)})"
    begin = "lifecycle_begin" if call.has("starts_mpi") else "call_begin"
    after = call.code("after") + (["lifecycle_started()"] if call.has("starts_mpi") else [])
    return [
        f"EXPORTED int {call.name}({declared})",
        "{",
        "    struct call call[1];",
        f"    if (!{begin}(call, CALL_{call.name}))",
        f"        return {real};",
        *(f"    {code};" for code in call.code("before")),
        f"    int result = {real};",
        *([] if call.has("starts_mpi") else ["    call_returned(call);"]),
        "    if (result == MPI_SUCCESS) {",
        *(f"        {code};" for code in after),
        "    }",
        "    call_end(call);",
        "    return result;",
        "}",
        "",
    ]


def c_wrappers(calls: list[Call]) -> list[str]:
    return ['#include "mpi/hooks.h"', "", *(line for call in calls for line in c_wrapper(call))]


OUTPUTS = {"call_list.h": call_list, "wrappers_c.c": c_wrappers}


def main() -> None:
    table, output = sys.argv[1:]
    print("\n".join([BANNER, *OUTPUTS[Path(output).name](read_table(Path(table)))]))


if __name__ == "__main__":
    main()
