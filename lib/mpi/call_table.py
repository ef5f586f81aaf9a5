"""Reads calls.txt, whose first lines explain its format."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

HOOKS = ("before", "after")
MARKS = ("starts_mpi",)


@dataclass(frozen=True)
class Parameter:
    declaration: str
    name: str


@dataclass
class Call:
    name: str
    role: str
    parameters: list[Parameter]
    attributes: dict[str, list[str]] = field(default_factory=dict)

    def has(self, attribute: str) -> bool:
        return attribute in self.attributes

    def code(self, attribute: str) -> list[str]:
        return self.attributes.get(attribute, [])


def parse_parameter(declaration: str) -> Parameter:
    return Parameter(declaration.strip(), re.findall(r"[A-Za-z_]\w*", declaration)[-1])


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
        elif keyword in HOOKS + MARKS:
            attributes.setdefault(keyword, []).append(code)
        else:
            raise SystemExit(f"{path}: cannot read this line: {line}")
    return calls
