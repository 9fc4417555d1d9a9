"""C, C++, Python and Julia lay out every struct of medvox.h alike."""

import re

import pytest
from languages import NEEDS_JULIA, SUFFIXES, command
from native import INCLUDE, run

import header_model

HEADER = INCLUDE / "medvox.h"
STRUCTS = header_model.read(HEADER).structs

# A program's frame, its statement that prints struct S's size, and the one that prints field F's offset and size.
C_STATEMENTS = r'printf("%zu\n", sizeof({S}));', r'printf("%zu %zu\n", offsetof({S}, {F}), sizeof((({S}*)0)->{F}));'
C_MAIN = "#include <stdio.h>\nint main(void) {{\n{}\n}}\n"
TEMPLATES = {
    "c": ("#include <medvox.h>\n" + C_MAIN, *C_STATEMENTS),
    "c++": ("#include <medvox.hpp>\n" + C_MAIN, *C_STATEMENTS),
    "python": (
        "from ctypes import sizeof\nfrom medvox._native import abi\n{}\n",
        "print(sizeof(abi.{S}))",
        "print(abi.{S}.{F}.offset, abi.{S}.{F}.size)",
    ),
    "julia": (
        "using Medvox: C\n"
        'field(T, name) = println(fieldoffset(T, Base.fieldindex(T, name)), " ", sizeof(fieldtype(T, name)))\n{}\n',
        "println(sizeof(C.{S}))",
        "field(C.{S}, :{F})",
    ),
}


def layouts(language, folder):
    """(size,) for each struct, and (offset, size) for each `struct.field`."""
    frame, struct_statement, field_statement = TEMPLATES[language]
    statements = {}
    for struct, fields in STRUCTS.items():
        statements[struct] = struct_statement.format(S=struct)
        statements |= {f"{struct}.{field}": field_statement.format(S=struct, F=field) for field in fields}
    source = folder / f"layouts{SUFFIXES[language]}"
    source.write_text(frame.format("\n".join(statements.values())))
    lines = run(*command(language, folder, source)).splitlines()
    return {name: tuple(map(int, line.split())) for name, line in zip(statements, lines, strict=True)}


@pytest.fixture(scope="module")
def in_c(tmp_path_factory):
    return layouts("c", tmp_path_factory.mktemp("layouts"))


def test_no_struct_is_missed():
    assert list(STRUCTS) == re.findall(r"\b(?:struct|union)\s*(\w*)\s*\{", re.sub(r"//.*", "", HEADER.read_text()))
    assert "medvox_tensor" in STRUCTS


@pytest.mark.parametrize("language", ["c++", "python", pytest.param("julia", marks=NEEDS_JULIA)])
def test_sizes_and_offsets_are_those_of_c(in_c, language, tmp_path):
    assert layouts(language, tmp_path) == in_c


@pytest.mark.parametrize("struct", STRUCTS)
def test_the_fields_fill_the_struct(in_c, struct):
    assert (sum(in_c[f"{struct}.{field}"][1] for field in STRUCTS[struct]),) == in_c[struct]
