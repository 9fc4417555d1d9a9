"""The layers in src/ import one way: {ffi, api} -> ops -> {cpu, gpu} -> model."""

import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2] / "src"
# A layer may use itself, and those that lie deeper.
DEPTHS = {"ffi": 0, "api": 0, "ops": 1, "cpu": 2, "gpu": 2, "model": 3}
COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|\'\\?"\'|"(?:\\.|[^"\\])*"', re.DOTALL)
TOKEN = re.compile(r"\w+|::|\S")


def first_names(tokens):
    """The first name of the path that starts the tokens, or of each path in a group such as `{a::{b, c}, d}`."""
    if tokens[0] != "{":
        return [tokens[0]]
    names, depth = [], 0
    for before, token in zip(["", *tokens], tokens, strict=False):
        if depth == 1 and before in ("{", ","):
            names.append(token)
        depth += (token == "{") - (token == "}")
        if depth == 0:
            break
    return names


def layers_used(code, depth):
    """The layers that a module names. It reaches the root of the crate by `depth` times `super`."""
    tokens = TOKEN.findall(COMMENT_OR_STRING.sub(" ", code))
    names = set()
    for root in ["crate", "::"], ["super", "::"] * depth:
        for start in range(len(tokens)):
            if tokens[start : start + len(root)] == root:
                names.update(first_names(tokens[start + len(root) :]))
    return names & DEPTHS.keys()


def wrong_imports(source):
    found = []
    for path in sorted(source.glob("*/**/*.rs")):
        parts = path.relative_to(source).parts
        layer, depth = parts[0], len(parts) - (path.name == "mod.rs")
        for used in sorted(layers_used(path.read_text(encoding="utf-8"), depth) - {layer}):
            if DEPTHS[used] <= DEPTHS[layer]:
                found.append(f"{'/'.join(parts)} uses {used}")
    return found


def test_the_layers_import_one_way():
    entries = {path.name for path in SOURCE.iterdir()}
    assert entries <= {"lib.rs", *DEPTHS}, "a new layer needs a place in DEPTHS"
    assert layers_used((SOURCE / "ops" / "context.rs").read_text(encoding="utf-8"), 2) >= {"cpu", "gpu", "model"}
    assert wrong_imports(SOURCE) == []


@pytest.mark.parametrize(
    ("file", "code", "used"),
    [
        ("cpu/a.rs", "use crate::gpu::Session;", "gpu"),
        ("gpu/a.rs", "fn f() { crate::cpu::run() }", "cpu"),
        ("model/a.rs", "use crate::{ensure, model::{a, b}, ops::Context};", "ops"),
        ("api/mod.rs", "use super::ffi;", "ffi"),
        ("ops/a.rs", "use super::super::{api, cpu};", "api"),
        ("model/a.rs", "use crate::{model::{cpu, gpu}}; use super::ops; // crate::ffi", None),
        ("ffi/a.rs", 'use crate::{model, ops}; const TEXT: &str = "crate::api";', None),
    ],
)
def test_a_planted_import_is_found(file, code, used, tmp_path):
    (tmp_path / file).parent.mkdir()
    (tmp_path / file).write_text(code)
    assert wrong_imports(tmp_path) == ([f"{file} uses {used}"] if used else [])
