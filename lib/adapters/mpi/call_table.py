"""Reads calls.txt, whose first lines explain its format."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path

KEYWORDS = "before after on_failure nonblocking poll on_miss no_region starts_mpi mpi_4".split()


@dataclass(frozen=True)
class Parameter:
    declaration: str
    name: str
    base_type: str
    is_pointer: bool


@dataclass(frozen=True)
class Call:
    name: str
    role: str
    parameters: list[Parameter]
    attributes: dict[str, list[str]]
    suffix: str = ""  # of its symbol, but not of its region

    def has(self, attribute: str) -> bool:
        return attribute in self.attributes

    def code(self, attribute: str) -> list[str]:
        return self.attributes.get(attribute, [])


def parse_parameter(declaration: str) -> Parameter:
    base_type, name = re.findall(r"\w+", declaration)[-2:]
    return Parameter(declaration.strip(), name, base_type, "*" in declaration or "[" in declaration)


def waits_on_comm(call: Call) -> bool:
    return any(p.declaration == "MPI_Comm comm" for p in call.parameters)


def with_request_forms(call: Call) -> list[Call]:
    if not call.has("nonblocking"):
        return [call]
    without_request = {
        keyword: [re.sub(r"\brequest\b", "NULL", code) for code in lines]
        for keyword, lines in call.attributes.items()
    }
    if waits_on_comm(call):
        without_request["before"] = [*call.code("before"), "await_members(call, comm)"]
    info, request = parse_parameter("MPI_Info info"), parse_parameter("MPI_Request *request")
    nonblocking = "MPI_" + call.code("nonblocking")[0]
    forms = [
        replace(call, attributes=without_request),
        replace(call, name=nonblocking, parameters=[*call.parameters, request]),
    ]
    if any(code.startswith("collective_") for code in call.code("after")):
        attributes = {**call.attributes, "before": ["call->is_persistent = true"]}
        attributes["mpi_4"] = []
        parameters = [*call.parameters, info, request]
        forms.append(Call(call.name + "_init", call.role, parameters, attributes))
    return forms


def with_large_count_form(call: Call) -> list[Call]:
    widenings = {r"\bint (?=\w*displs\[|unit$)": "MPI_Aint ", r"\bint (?=\*size$)": "MPI_Count "}
    if any(p.base_type == "MPI_Datatype" for p in call.parameters):
        widenings[r"\bint (?=\w*counts?\b)"] = "MPI_Count "
    parameters = call.parameters
    for narrow, wide in widenings.items():
        parameters = [parse_parameter(re.sub(narrow, wide, p.declaration)) for p in parameters]
    if parameters == call.parameters:
        return [call]
    return [call, replace(call, parameters=parameters, suffix="_c")]


def read_table(path: Path) -> list[Call]:
    text = re.sub(r"\n {8,}", " ", path.read_text(encoding="utf-8"))
    calls: list[Call] = []
    role = ""
    attributes: dict[str, list[str]] = {}
    for line in text.splitlines():
        if not line.strip() or line.startswith("#"):
            continue
        heading = re.fullmatch(r"\[(\w+)\]", line)
        signature = re.fullmatch(r"(\w[\w, ]*) \((.*)\)", line)
        keyword, _, code = line.strip().partition(" ")
        if heading:
            role = heading[1]
        elif signature:
            attributes = {}
            parameters = [parse_parameter(p) for p in signature[2].split(",") if p]
            for name in signature[1].split(","):
                calls.append(Call("MPI_" + name.strip(), role, parameters, attributes))
        elif keyword in KEYWORDS:
            attributes.setdefault(keyword, []).append(code)
        else:
            raise SystemExit(f"{path}: cannot read this line: {line}")
    calls = [form for call in calls for form in with_request_forms(call)]
    return [form for call in calls for form in with_large_count_form(call)]
