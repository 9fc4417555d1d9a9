"""The declarations of medvox.h as plain data, for the programs that generate bindings from it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from pycparser import c_ast, c_parser

INTEGERS = [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)] + ["size_t"]


@dataclass(frozen=True)
class Type:
    name: str
    pointers: int = 0
    length: int | None = None


@dataclass(frozen=True)
class Function:
    result: Type
    parameters: dict[str, Type]


@dataclass
class Header:
    constants: dict[str, int] = field(default_factory=dict)
    aliases: dict[str, Type] = field(default_factory=dict)
    handles: list[str] = field(default_factory=list)
    structs: dict[str, dict[str, Type]] = field(default_factory=dict)
    callbacks: dict[str, Function] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    """Of each constant, and of each field as "struct.field"."""


def _type(node: c_ast.Node) -> Type:
    if isinstance(node, c_ast.PtrDecl):
        inner = _type(node.type)
        return Type(inner.name, inner.pointers + 1)
    if isinstance(node, c_ast.ArrayDecl):
        inner = _type(node.type)
        return Type(inner.name, inner.pointers, int(node.dim.value))
    return Type(node.type.name if isinstance(node.type, c_ast.Struct) else node.type.names[0])


def _function(node: c_ast.FuncDecl) -> Function:
    return Function(_type(node.type), {p.name: _type(p.type) for p in node.args.params if p.name})


def _comments(text: str) -> dict[str, str]:
    """The lines of comment that stand right above each constant and field, joined."""
    found, above, struct = {}, [], None
    for line in map(str.strip, text.splitlines()):
        if line.startswith("//"):
            above.append(line.removeprefix("//").strip())
            continue
        if opened := re.fullmatch(r"typedef struct (\w+) \{", line):
            struct = opened[1]
        elif line.startswith("}"):
            struct = None
        elif constant := re.match(r"#define (\w+)", line):
            found[constant[1]] = " ".join(above)
        elif struct and (member := re.search(r"(\w+)(\[\w+\])?;", line)):
            found[f"{struct}.{member[1]}"] = " ".join(above)
        above = []
    return found


def read(path: Path) -> Header:
    text = re.sub(r"//.*", "", path.read_text())
    header = Header({name: int(value) for name, value in re.findall(r"#define (MEDVOX_\w+) (-?\d+)", text)})
    header.comments = _comments(path.read_text())
    text = re.sub(r"#ifdef __cplusplus.*?#endif|#[^\n]*", "", text, flags=re.DOTALL)
    prelude = "".join(f"typedef int {name};" for name in INTEGERS)
    for node in c_parser.CParser().parse(prelude + text).ext[len(INTEGERS) :]:
        if isinstance(node.type, c_ast.FuncDecl):
            header.functions[node.name] = _function(node.type)
        elif isinstance(node.type.type, c_ast.FuncDecl):
            header.callbacks[node.name] = _function(node.type.type)
        elif not isinstance(node.type.type, c_ast.Struct):
            header.aliases[node.name] = _type(node.type)
        elif node.type.type.decls is None:
            header.handles.append(node.name)
        else:
            header.structs[node.name] = {member.name: _type(member.type) for member in node.type.type.decls}
    return header
