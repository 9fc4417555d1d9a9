"""Prints the C++ enums and options structs of a header, and the code that packs them: cpp_options.py medvox.h"""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

import header_model
import options_model
from options_model import Enum, Kind, Model, Option, Options
from released_options import CPP_ENUMERATORS, CPP_LEFT_OUT, CPP_MEMBERS, CPP_ONLY

OPENING = """\
// The options of each operation, and their choices. Generated from medvox.h by `make header`. Do not edit.
// SPDX-License-Identifier: Apache-2.0

#ifndef MEDVOX_OPTIONS_HPP
#define MEDVOX_OPTIONS_HPP

#include "option_values.hpp"
#include "tensor.hpp"

namespace medvox {
inline namespace MEDVOX_DETAIL_ABI {"""
CLOSING = "\n}  // namespace detail\n}  // namespace MEDVOX_DETAIL_ABI\n}  // namespace medvox\n\n#endif"


def comment(text: str) -> Iterator[str]:
    yield from (f"// {line}" for line in textwrap.wrap(text.replace("If absent:", "If empty:"), 115))


def enumerator(member: options_model.Member) -> str:
    return CPP_ENUMERATORS.get(member.constant, member.name)


def member_type(option: Option) -> str:
    number = {"double": "double", "int32_t": "int"}.get(option.type, f"std::{option.type}")
    match option.kind:
        case Kind.REGIONS:
            return "std::vector<Region>"
        case Kind.LIST | Kind.PER_AXIS:
            return f"std::vector<{number}>"
        case Kind.FLAG:
            return "bool"
        case Kind.FILL:
            return "Fill"
    value = option.choices.name if option.choices else number
    return f"std::optional<{value}>" if option.optional else value


def initialiser(option: Option) -> str:
    numbers = ", ".join(repr(number).removesuffix(".0") for number in option.default)
    if option.optional or option.kind is Kind.LIST:
        return f"{{{numbers}}}"
    if option.choices and option.choices.default:
        return f" = {option.choices.name}::{enumerator(option.choices.default)}"
    return " = false" if option.kind is Kind.FLAG else f" = {numbers or 0}"


def mirrored(struct: Options) -> dict[str, Option]:
    """The options that are members of the C++ struct."""
    return {option.name: option for option in struct.options if f"{struct.name}.{option.name}" not in CPP_LEFT_OUT}


def declare_enum(enum: Enum) -> Iterator[str]:
    yield f"\nenum class {enum.name} : std::int32_t {{"
    for member in enum.members:
        yield from comment(member.comment)
        yield f"{enumerator(member)} = {member.constant},"
    yield "};"


def declare_struct(struct: Options) -> Iterator[str]:
    options = mirrored(struct)
    yield f"\nstruct {struct.name} {{"
    for name in dict.fromkeys([*CPP_MEMBERS.get(struct.name, "").split(), *options]):
        if option := options.get(name):
            yield from comment(option.summary)
            yield f"{member_type(option)} {name}{initialiser(option)};"
        else:
            member = CPP_ONLY[f"{struct.name}.{name}"]
            yield from comment(member.comment)
            yield f"{member.type} {name}{{}};"
    yield "};"


def pack_list(struct: Options, option: Option) -> Iterator[str]:
    name, given = option.name, f"options.{option.name}"
    if next(other for other in struct.options if other.count == option.count) is option:
        yield f"raw.{option.count} = {given}.size(){f' / {option.width}' * (option.width > 1)};"
    length = f"raw.{option.count}{f' * {option.width}' * (option.width > 1)}"
    yield (
        f"raw.{name} = never_null({given});"
        if option.default
        else f'raw.{name} = null_or("{name}", {given}, {length});'
    )


def pack_option(struct: Options, option: Option) -> Iterator[str]:
    name, given = option.name, f"options.{option.name}"
    match option.kind:
        case Kind.CHOICE:
            yield f"raw.{name} = code({given});"
        case Kind.LIST:
            yield from pack_list(struct, option)
        case Kind.PER_AXIS:
            yield f'raw.{name} = null_or("{name}", {given}, axes);'
        case Kind.FILL:
            yield f"raw.fill = {given}.real();\nraw.fill_integer = {given}.integer();"
        case Kind.REGIONS:
            yield f"set_regions(packed, {given});"
        case Kind.NUMBER if option.presence:
            yield f"set(raw.{option.presence}, raw.{name}, {given});"
        case Kind.NUMBER if option.default:
            yield f'raw.{name} = not_zero("{name}", {given});'
        case _:
            yield f"raw.{name} = {given};"


def packer(struct: Options) -> Iterator[str]:
    axes = ", std::size_t axes" * any(option.kind is Kind.PER_AXIS for option in struct.options)
    yield f"\ninline Packed<{struct.struct}> pack(const {struct.name}& options{axes}) {{"
    yield f"Packed<{struct.struct}> packed;\nauto& raw = packed.raw;"
    for option in mirrored(struct).values():
        yield from pack_option(struct, option)
    yield from (own.packing for name, own in CPP_ONLY.items() if name.startswith(f"{struct.name}.") and own.packing)
    yield "return packed;\n}"


def lines(model: Model) -> Iterator[str]:
    yield OPENING
    for enum in model.enums.values():
        yield from declare_enum(enum)
    for struct in model.structs.values():
        yield from declare_struct(struct)
    yield "\nnamespace detail {"
    for struct in model.structs.values():
        yield from packer(struct)
    yield CLOSING


if __name__ == "__main__":
    print("\n".join(lines(options_model.read(header_model.read(Path(sys.argv[1]))))))
